import numpy as np
import pytest
from praatio.textgrid import IntervalTier, PointTier, Textgrid
from pympi.Elan import Eaf

from agent_nod import NodPlanner
from agent_nod.cli.rebuild import rebuild_models
from agent_nod.cli.train import train
from agent_nod.training.corpora.annotations import read_annotations
from agent_nod.training.corpora.corpus import HeadGesture
from agent_nod.training.corpora.roles import TierNames
from agent_nod.training.corpora.sources import read_corpus
from agent_nod.training.evaluation.measures import Tally, count_hits
from agent_nod.training.fitting import hmms
from agent_nod_bridge import InputError

LAYOUTS = {
    "plain": 'tier,start,end,text\nwords,1,1.5,"Yes,"\nwords,1.5,2,sure\nhead,1.1,1.7,nod\n',
    "spreadsheet": "\ufeffMy study\r\n\r\nTier;Start (s);End (s);Text\r\n"
    "Words;1;1,5;Yes,\r\nWords;1,5;2;sure\r\n;;;\r\nHead;1,1;1,7;NOD\r\n",
    "ELAN's default": "words\t\t00:00:01.000\t1.0\t00:00:01.500\t1.5\t00:00:00.500\t0.5\tYes,\n"
    "words\t\t00:00:01.500\t1.5\t00:00:02.000\t2.0\t00:00:00.500\t0.5\tsure\n"
    "gestures\t\t00:00:01.100\t1.1\t00:00:01.700\t1.7\t00:00:00.600\t0.6\tsmall nod\n",
    "ELAN in milliseconds": "words\t\t1000\t1500\tYes,\nwords\t\t1500\t2000\tsure\n"
    "nods\t\t1100\t1700\t\n",
    "ELAN in two formats": "words\t\t1.0\t1000\t1.5\t1500\tYes,\n"
    "words\t\t1.5\t1500\t2.0\t2000\tsure\n"
    "head\t\t1.1\t1100\t1.7\t1700\tnod\n",
    "milliseconds with fractions": 'tier,start_ms,end_ms,text\nwords,1000.0,1500,"Yes,"\n'
    "words,1500,2000,sure\nhead,1100,1700,nod\nnotes,0.5,1.5,early\n",
    "one speaker and tier spelt two ways": "tier,speaker,start,end,text\n"
    'Words,ANA,1,1.5,"Yes,"\nwords,Ana.,1.5,2,sure\nhead,Ana,1.1,1.7,nod\n',
    "a numbered participant": "words\t1\t1.0\t1.5\t0.5\tYes,\nwords\t1\t1.5\t2.0\t0.5\tsure\n"
    "head\t1\t1.1\t1.7\t0.6\tnod\nhead\t1\t3\t4\t1\tnot a nod\nnods\t1\t5\t6\t1\tno nod\n",
    "other tiers": 'tier,speaker,start,end,text\nutterance,A,1,2,Yes sure\nwords,A,1,1.5,"Yes,"\n'
    "words,A,1.5,2,sure\npart of speech,A,1,1.5,X\npart of speech,A,1.5,2,X\nhead,A,1.1,1.7,nod\n"
    "nods,A,1.15,1.7,\nhand gesture,A,5,6,nod\nTotal,,14,18,\n",
    "values repeated on each row": "Begin Time - msec\tEnd Time - msec\twords\thead\n"
    "1000\t1500\tYes,\t\n1100\t1700\t\tnod\n1200\t1300\tYes,\tnod\n1500\t2000\tsure\t\n",
    "ELAN by column": "Begin Time - ss.msec,End Time - ss.msec,Duration - ss.msec,words,head\n"
    '1,2,1,"Yes, sure",\n1.1,1.7,0.6,,nod\n',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reads_the_same(tmp_path, layout):
    path = tmp_path / "talk.csv"
    path.write_text(LAYOUTS[layout], encoding="utf-8", newline="")
    (recording,) = read_annotations(path).recordings
    assert [(w.text, w.start, w.end) for w in recording.words] == [
        ("Yes,", 1, 1.5),
        ("sure", 1.5, 2),
    ]
    assert recording.nods() == [HeadGesture(1.1, 1.7, "nod", "")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("tier,start,end,text\nwords,2,1,hi\n", "line 2"),
        ("tier,start,end,text\nwords,soon,1,hi\n", "'soon'"),
        ("tier,start,end,text\nwords,0,1,Yes, sure\n", "quote"),
        ("tier,start,end,text\nwords,0,1,hi\nhead,0,1,no nod\n", "--label from 'no nod'"),
        ("tier,start,end,text\nSP1,0,1,hi\nhead,0,1,nod\n", "--words; its tiers are 'SP1', 'head'"),
        ("tier,start,end,text\nwords,0.5,400,hi\nhead,0,300,nod\n", "start_ms"),
        ('tier,start,end,text\nwords,0,1,"hi\nwords,1,2,you"\n', "line 2: a quotation mark"),
        ("tier,start,end,text\nwords,0,1,hi\nwords,0.1,1,no\nhead,0,1,nod\n", "two recordings"),
        ("words\t\t0\t1\thi\nwords\t\tx\t2\tyou\nhead\t\t1\t2\tnod\n", "line 2"),
        ("just some notes\n", "header"),
    ],
)
def test_a_faulty_table_names_the_cause(tmp_path, content, cause):
    (tmp_path / "talk.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_annotations(tmp_path / "talk.csv")


def test_an_export_of_two_files_with_a_stray_quote(tmp_path):
    rows = ['words\tA\t1\t2\t"so', "words\tA\t2\t3\tthen", "head\tA\t1\t2\tnod"]
    (tmp_path / "all.txt").write_text("".join(f"{r}\t{f}.eaf\n" for f in "ab" for r in rows))
    found = [(r.name, len(r.words)) for r in read_annotations(tmp_path / "all.txt").recordings]
    assert found == [("a.a", 2), ("b.a", 2)]


@pytest.mark.parametrize("subdivision", ["Time_Subdivision", "Symbolic_Subdivision"])
def test_an_elan_file_whose_words_have_no_times(tmp_path, subdivision):
    eaf = Eaf()
    eaf.add_linguistic_type("part", subdivision, subdivision.startswith("Time"))
    for tier in ("ref", "kopf"):
        eaf.add_tier(tier, part="Ana")
    eaf.add_tier("wort", "part", "ref", part="Ana")
    eaf.add_annotation("ref", 1000, 2000, "sentence 1")
    eaf.add_annotation("kopf", 1100, 1700, "Nicken")
    if subdivision.startswith("Time"):
        ((start, end, *_),) = eaf.tiers["ref"][0].values()
        middle = eaf.generate_ts_id()
        eaf.tiers["wort"][0].update(
            a8=(start, middle, "Yes,", None), a9=(middle, end, "sure", None)
        )
    else:
        for word in ("Yes,", "sure"):
            eaf.add_ref_annotation("wort", "ref", 1500, word)
    eaf.to_file(str(tmp_path / "talk.eaf"))
    with pytest.raises(InputError, match="no tier 'word', only 'ref', 'kopf', 'wort'"):
        read_annotations(tmp_path, names=TierNames(["word"], ["kopf"]))
    names = TierNames(["wort"], ["Kopf"], ["nicken"])
    (recording,) = read_annotations(tmp_path, names=names).recordings
    assert [(w.text, w.start, w.end) for w in recording.words] == [
        ("Yes,", 1, 1.5),
        ("sure", 1.5, 2),
    ]
    assert (recording.speaker, recording.nods()) == ("ana", [HeadGesture(1.1, 1.7, "nod", "")])


@pytest.mark.parametrize("form", ["short_textgrid", "long_textgrid"])
@pytest.mark.parametrize(
    ("tiers", "names"),
    [
        (["A - words", "A - head", "B - words", "B - head"], TierNames()),
        (["one", "two", "three", "four"], TierNames(["one", "three"], ["two", "four"])),
    ],
)
def test_a_textgrid_of_two_speakers(tmp_path, form, tiers, names):
    grid, path = Textgrid(0, 9), tmp_path / "talk.TextGrid"
    grid.addTier(IntervalTier(tiers[0], [(0, 1, "sil"), (1, 2, "café")], 0, 9))
    grid.addTier(IntervalTier(tiers[1], [(1.1, 1.7, "nod")], 0, 9))
    grid.addTier(IntervalTier(tiers[2], [(5, 6, "yes")], 0, 9))
    grid.addTier(PointTier(tiers[3], [(5.5, "nod")], 0, 9))
    grid.save(str(path), form, includeBlankSpaces=True)
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-16")  # as Praat saves accents
    recordings = read_corpus(path, tiers=names).recordings
    found = [([w.text for w in r.words], [n[:2] for n in r.nods()]) for r in recordings]
    assert found == [(["café"], [(1.1, 1.7)]), (["yes"], [(5.5, 5.5)])]


@pytest.mark.parametrize("name", ["a.eaf", "a.TextGrid"])
@pytest.mark.parametrize("content", ["", "<a/>", "File type = item [1]"])
def test_a_damaged_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="is damaged"):
        read_corpus(tmp_path / name)


@pytest.mark.parametrize(("sentences", "gap"), [(30, 2), (15, 0)])
def test_people_who_nod_only_on_yes_give_a_model(tmp_path, monkeypatch, sentences, gap):
    monkeypatch.setattr(hmms, "choose_states", lambda *_: 2)  # which takes most of the time
    rows = ["tier,start,end,text"]
    for start in np.arange(sentences) * (2.4 + gap):
        words = enumerate("Yes that sounds fine to me.".split())
        rows += [f"words,{start + 0.4 * i},{start + 0.4 * i + 0.35},{word}" for i, word in words]
        rows.append(f"head,{start},{start + 0.3},nod")
    (tmp_path / "talk.csv").write_text("\n".join(rows))
    train(tmp_path / "talk.csv", tmp_path / "model")
    assert NodPlanner(tmp_path / "model").plan("Yes, that is fine.").gestures[0].word == 0


@pytest.fixture
def table(tmp_path, annotated):
    lines = ["tier,speaker,start,end,text", *(",".join(map(str, row)) for row in annotated)]
    (tmp_path / "talk.csv").write_text("\n".join(lines))
    return tmp_path / "talk.csv"


def test_training_learns_what_was_planted_and_is_seeded(cli, table, tmp_path):
    for out in ("a", "b"):
        result = cli("train", table, "--out", tmp_path / out)
        assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert (tmp_path / "a/model.json").read_bytes() == (tmp_path / "b/model.json").read_bytes()
    plan = NodPlanner(tmp_path / "a").plan("We like the design and the banana with a screen today.")
    assert [plan.words[gesture.word].text for gesture in plan.gestures] == ["banana"]


def test_a_model_from_other_input_is_kept(table, tmp_path):
    train(table, tmp_path / "model", ["Ana"])
    model = (tmp_path / "model" / "model.json").read_bytes()
    with pytest.raises(InputError, match=r"other input.*--force"):
        train(table, tmp_path / "model", ["Bo"])
    assert (tmp_path / "model" / "model.json").read_bytes() == model


def test_rebuilding_refuses_before_it_starts(table, tmp_path):
    (tmp_path / "nods").mkdir()
    (tmp_path / "nods" / "model.json").write_text("mine")
    with pytest.raises(InputError, match=r"model\.json exists.*--force"):
        rebuild_models(table, table, table, table, [table], out=tmp_path)


def test_strays_in_a_folder_are_passed_over(tmp_path):
    (tmp_path / "talk.csv").write_text(LAYOUTS["plain"])
    (tmp_path / "~$talk.xlsx").write_bytes(b"\x03Ana")
    (tmp_path / "README.txt").write_text("tier,start,end,text\nare,the,four,columns")
    (tmp_path / "notes.txt").write_text("Ana was tired.")
    assert [len(each.words) for each in read_annotations(tmp_path).recordings] == [2]


def test_evaluation_finds_it_in_people_it_did_not_train_on(cli, table):
    lines = cli("evaluate", table).stdout.splitlines()
    f1 = {line[:25].strip(): float(line[25:].split()[0]) for line in lines[1:6]}
    assert f1["default"] > 0.8
    assert f1["random words"] < 0.4


def test_too_few_nods_are_refused(cli, tmp_path):
    (tmp_path / "talk.csv").write_text(LAYOUTS["plain"])
    result = cli("train", tmp_path / "talk.csv", "--out", tmp_path / "model")
    assert "too little to train on" in result.stderr
    assert not (tmp_path / "model").exists()


def test_f1_by_a_worked_example():
    nods = [HeadGesture(1, 2, "nod", ""), HeadGesture(5, 5.2, "nod", "")]
    assert count_hits([0.85, 1.5, 5.45], nods) == 1  # the second stroke finds the nod claimed
    tally = Tally()
    tally.add("Ana", [0.85, 1.5, 5.45], nods, seconds=30)
    assert tally.score() == (0.4, 0.4, 0.4, 6)
