import subprocess
import sys

import numpy as np
import pytest
import spacy

from agent_nod import NodPlanner
from agent_nod.text.network import WindowNetwork, windows
from agent_nod.text.reader import read_phrases
from agent_nod.training.corpora.treebank import pos_accuracy, read_treebank
from agent_nod_bridge import InputError


def test_the_quick_window_pass_equals_the_networks_it_is_made_of(planner):
    networks = planner.text_models.tagger, planner.text_models.prominence
    (phrase,) = read_phrases(planner.text_models.lexicon, "The zyzzyva won't eat 3 pears.")
    words = [lexeme.features for lexeme in phrase.lexemes]
    plain = [[each.scores(window) for window in windows(words)] for each in networks]
    assert WindowNetwork(*networks).scores(words) == pytest.approx(np.hstack(plain), abs=1e-4)


def test_another_spacy_pipeline_supplies_the_tags(tmp_path):
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{"IS_ALPHA": True}]], {"POS": "NOUN"})
    ruler.add([[{"LOWER": "dogs"}]], {"POS": "VERB"})
    nlp.to_disk(tmp_path)
    words = NodPlanner(spacy_model=str(tmp_path)).plan('"Big" dogs', explain=True).words
    assert [(w.pos, w.np_start, w.vp_start) for w in words] == [
        ("NOUN", True, False),
        ("VERB", False, True),
    ]


def test_a_missing_pipeline_is_named():
    with pytest.raises(InputError, match="no_such_pipeline"):
        NodPlanner(spacy_model="no_such_pipeline")


def test_planning_imports_no_spacy():
    plans = "p = NodPlanner(); p.plan('Ask J. Lee. Yes.'); p.plan('Oui.', language='fr')"
    code = (
        f"import sys; from agent_nod import NodPlanner; {plans}; sys.exit('spacy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_accuracy_on_a_treebank(planner, data):
    sentences = list(read_treebank(data / "ud-ewt" / "en_ewt-ud-dev.conllu"))
    assert pos_accuracy(planner.text_models, sentences) > 0.9
