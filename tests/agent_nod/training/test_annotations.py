import pytest

from agent_nod import NodPlanner
from agent_nod.cli.rebuild import rebuild_models
from agent_nod.cli.train import train
from agent_nod.training.corpora.annotations import read_annotations
from agent_nod.training.corpora.corpus import HeadGesture
from agent_nod.training.evaluation.measures import Tally, count_hits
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
        ("tier,start,end,text\nwords,0,1,hi\nhead,0,1,no nod\n", "both words and nods"),
        ("words\t\t0\t1\thi\nwords\t\tx\t2\tyou\nhead\t\t1\t2\tnod\n", "line 2"),
        ("just some notes\n", "header"),
    ],
)
def test_a_faulty_table_names_the_cause(tmp_path, content, cause):
    (tmp_path / "talk.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_annotations(tmp_path / "talk.csv")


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
