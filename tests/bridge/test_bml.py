import re
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod_bridge import Gesture, InputError, Plan, Word
from agent_nod_bridge.bml import BML_NAMESPACE, to_bml, to_smartbody

BML = {"": BML_NAMESPACE}
PLAN = Plan(
    [Word("Yes,", 0.0, 0.4), Word("never", 1.0, 1.4), Word("again.", 2.0, 2.5)],
    [
        Gesture("nod", "agree", 0, 0.0, 0.2, 0.8, 6.0, 2, 0.5),
        Gesture("shake", "negate", 1, 0.9, 1.1, 1.9, 9.0, 1, 0.5),
        Gesture("nod", "emphasis", 2, 1.95, 2.15, 2.35, 45.0, 1, 0.5),
    ],
)


def seconds(reference):
    """Resolve `sp1:T4+0.1` as a realiser that speaks with the plan's own timing would."""
    mark, offset = re.fullmatch(r"sp1:T(\d+)([+-][\d.]+)?", reference).groups()
    word = PLAN.words[int(mark) // 2]
    return (word.end if int(mark) % 2 else word.start) + float(offset or 0)


def test_bml_times_each_gesture_from_its_word():
    heads = fromstring(to_bml(PLAN)).findall("head", BML)
    assert [(h.get("lexeme"), h.get("repetition"), h.get("amount")) for h in heads] == [
        ("NOD", "2", "0.3"),
        ("SHAKE", "1", "0.45"),
        ("NOD", "1", "1"),
    ]
    for head, gesture in zip(heads, PLAN.gestures, strict=True):
        for point in ("start", "stroke", "end"):
            assert head.get(point).startswith(f"sp1:T{2 * gesture.word}")
            assert seconds(head.get(point)) == pytest.approx(getattr(gesture, point))


def test_bml_ids_are_distinct_xml_names():
    root = fromstring(to_bml(PLAN))
    ids = [each.attrib["id"] for each in root.iter() if not each.tag.endswith("text")]
    assert len(set(ids)) == len(ids) == 11
    assert all(re.fullmatch(r"[A-Za-z]\w*", name) for name in ids)


def test_each_block_has_its_own_id_unless_one_is_given():
    assert len({fromstring(to_bml(PLAN)).get("id") for _ in range(3)}) == 3
    assert fromstring(to_bml(PLAN, "turn-7")).get("id") == "turn-7"
    with pytest.raises(InputError, match="XML name"):
        to_bml(PLAN, "7")


def test_smartbody_takes_its_own_units():
    heads = fromstring(to_smartbody(PLAN)).findall("bml/head")
    assert [list(head.attrib) for head in heads] == [
        ["type", "amount", "repeats", "velocity", "stroke"]
    ] * 3
    assert [list(head.attrib.values()) for head in heads] == [
        ["NOD", "0.2", "2", "2.5", "sp1:T0+0.2"],
        ["SHAKE", "0.2", "1", "1", "sp1:T2+0.1"],
        ["NOD", "1", "1", "2.5", "sp1:T4+0.15"],
    ]


def test_each_word_lies_between_its_marks():
    speech = fromstring(to_smartbody(PLAN)).find("bml/speech")
    assert [mark.get("name") for mark in speech] == ["T0", "T1", "T2", "T3", "T4", "T5"]
    assert [mark.tail for mark in speech[::2]] == ["Yes,", "never", "again."]


@pytest.mark.parametrize("write", [to_bml, to_smartbody])
@given(st.lists(st.sampled_from(["<head/>", "]]>", "&amp;", '"', "é😀", "a\x00\x1b\ud800"])))
def test_text_stays_text(write, texts):
    root = fromstring(write(Plan([Word(text, 0, 1) for text in texts], [])))
    assert "".join(root.itertext()).split() == [text.rstrip("\x00\x1b\ud800") for text in texts]
