import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod.languages.english.pronunciation import pronounce, stress
from agent_nod.languages.english.spoken import spoken_words
from agent_nod.languages.phones import decode
from agent_nod.training.audio.letters import read_cmudict


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("1,204", "one thousand two hundred four"),
        ("$25.50", "twenty five dollars fifty cents"),
        ("$1.5", "one point five"),
        ("£1", "one pound"),
        ("3:05pm", "three oh five P M"),
        ("1995,", "nineteen ninety five"),
        ("1980s", "nineteen eighties"),
        ("21st", "twenty first"),
        ("-3.14%", "minus three point one four percent"),
        ("555-0123", "five five five zero one two three"),
        ("jo@example.com/help.", "jo at example dot com slash help"),
        ("U.S.", "U S"),
        ("Dr.", "doctor"),
        ("well-known", "well known"),
    ],
)
def test_spoken_forms(written, spoken):
    assert spoken_words(written) == spoken.split()


@pytest.mark.parametrize(
    ("written", "phones"),
    [
        ("“Guitar!”", "G IH0 T AA1 R"),
        ("DON’T", "D OW1 N T"),
        ("café", "K AH0 F EY1"),
        ("XQ", "EH2 K S K Y UW1"),
        ("blimp's", "B L IH1 M P Z"),
        ("snarbed", "S N AA1 R B D"),
        ("—", ""),
    ],
)
def test_phones(written, phones):
    assert decode(pronounce(written)) == phones


def test_stress_position_follows_the_stress():
    assert stress("Tuesday").position < 0.4 < 0.55 < stress("hotel").position
    assert stress("blorgification")[:2] == (3, 5)
    assert stress("blorginess").syllable == 0


@given(st.text() | st.text("aZq'1.0,$:-٣²İ", max_size=300))
def test_anything_has_a_stress_position(written):
    assert 0 < stress(written).position < 1


def test_the_stored_dictionary_is_cmudict(data):
    words = read_cmudict(data / "cmudict" / "cmudict.dict")
    wrong = {w for w, phones in words.items() if w.isalpha() and pronounce(w) != phones}
    assert wrong <= {"mr", "mrs", "dr", "vs", "etc", "ok", "km", "kg", "oz", "lbs"}
