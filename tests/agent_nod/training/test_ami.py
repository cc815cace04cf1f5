import shutil

import pytest

from agent_nod.training.corpora.ami import read_ami
from agent_nod.training.corpora.corpus import Segment
from agent_nod_bridge import InputError

WORDS = """
<w nite:id="w0" starttime="1" endtime="1.5">Caf\xe9</w><w nite:id="w1" punc="true">,</w>
<vocalsound nite:id="w2"/><w nite:id="w3">lost</w>
<w nite:id="w4" starttime="1.5" endtime="2">T_V_</w>
<w nite:id="w5" starttime="11" endtime="12">hidden</w>
<w nite:id="w6" starttime="31" endtime="32">late</w>"""
HEAD = """
<head starttime="0" endtime="{0}" type="no_comm_head"/>
<head starttime="{0}" endtime="2" type="concord_signal" {1}/>
<head starttime="10" endtime="20" type="off_camera"/>
<head starttime="20" endtime="30" type="no_comm_head"/>"""
ACTS = """
<dact><nite:pointer href="t#id(ami_da_4)"/><nite:child href="w#id(w0)..id(w4)"/></dact>
<dact><nite:child href="w#id(w5)"/></dact>"""


@pytest.fixture
def release(tmp_path):
    files = {f"words/IS1000a.{speaker}.words.xml": WORDS for speaker in "ABCD"} | {
        "headGesture/IS1000a.A.head.xml": HEAD.format(1, ""),
        "headGesture/IS1000a.C.head.xml": HEAD.format(1.3, 'form="nod"'),
        "headGesture/IS1000a.D.head.xml": HEAD.format(1.4, 'form="nod"'),
        "dialogueActs/IS1000a.C.dialog-act.xml": ACTS,
        "ontologies/da-types.xml": '<da-type nite:id="ami_da_4" gloss="Inform"/>',
    }
    for name, body in files.items():
        path = tmp_path / "ami" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        root = f'<nite:root xmlns:nite="http://nite.sourceforge.net/">{body}</nite:root>'
        path.write_text(f'<?xml version="1.0" encoding="ISO-8859-1"?>{root}', encoding="latin-1")
    return tmp_path / "ami"


@pytest.mark.parametrize("zipped", [False, True])
def test_each_trap_is_handled_and_reported(release, zipped):
    if zipped:
        shutil.make_archive(release, "zip", release.parent, "ami")
    corpus = read_ami(release.with_suffix(".zip") if zipped else release)
    formless, *turns = corpus.turns()
    assert not formless.recording.shows_nods
    assert [(t.recording.name, t.nods[0].start) for t in turns] == [
        ("IS1000a.C", 1.4),
        ("IS1000a.D", 1.3),
    ]
    assert [word.text for word in turns[0].words] == ["Café,", "TV"]
    assert turns[0].nods[0].function == "agree"
    assert turns[0].recording.segments == [Segment("inform", 0, 2)]
    assert sorted(corpus.report()) == [
        "left out 1 dialog acts with no type",
        "left out 1 head files that never give a form, but for their emphasis signals",
        "left out 1 speakers with no head file",
        "left out 4 words with no time",
        "left out 6 turns not wholly observed",
    ]


def test_faults_are_named(release):
    with pytest.raises(InputError, match=r"no series ES2008.*IS1000"):
        read_ami(release, ["is1000", "ES2008"])
    damaged = release / "words/IS1000a.A.words.xml"
    damaged.write_text("<nite")
    with pytest.raises(InputError, match=r"IS1000a\.A\.words\.xml is damaged"):
        read_ami(release)
    with pytest.raises(InputError, match="not the AMI annotations"):
        read_ami(damaged)


def test_training_on_one_real_series(cli, data, tmp_path):
    trained = cli("train", data / "ami.zip", "--series", "ES2003", "--out", tmp_path)
    assert "nods of ES2003;" in trained.stderr
    assert "(agree)" in cli("plan", "Mm-hmm.", "--model", tmp_path, "--scorer", "hmm").stdout


def test_the_papers_tables_stand_beside_ours(cli, data):
    output = cli("evaluate", data / "ami.zip", "--paper", "--series", "ES2003").stdout
    assert all(part in output for part in ("Table 3", "2268", "Table 5", "0.859", "Table 6"))
