import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from typer.testing import CliRunner

from agent_nod.cli import app
from agent_nod.files import decode_text
from agent_nod.planning.style import DEFAULT_NODS, Style, load_style
from agent_nod_bridge import InputError

ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]
WORDS = "Yes, café Zoë “no” it’s €5 déjà Größe ¿qué? ° – … 0,5 BMI ID3".split()


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(words=st.lists(st.sampled_from(WORDS), min_size=3, max_size=12))
@example(words=["We", "met", "at", "the", "café"])
@example(words=["0.1,2,3\n" * 140_000, "é"])
def test_text_reads_as_its_utf8_twin(encoding, words):
    text = " ".join(words)
    assert decode_text(text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize("encoding", ENCODINGS[:4])
@pytest.mark.parametrize("text", ["", "é", "’", "ÉÉÉ", "é…é", "déjà vu\nété\n"])
def test_the_shortest_files(encoding, text):
    assert decode_text(text.encode(encoding)) == text


@given(st.text(st.characters(exclude_categories=["C"])), st.sampled_from(["utf-8", "utf-16"]))
def test_any_language_is_read(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_what_is_not_text_is_named():
    with pytest.raises(InputError, match=r"x\.png is not text"):
        decode_text(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "x.png")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_style_saved_on_windows(tmp_path, encoding):
    style = Style(source="Zoë", nods=DEFAULT_NODS)
    (tmp_path / "style.json").write_text(style.to_json(), encoding)
    assert load_style(tmp_path / "style.json") == style


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_timings_and_key_words_saved_on_windows(tmp_path, encoding):
    def plan(encoding):
        marks = '{"time": 200, "type": "word", "start": 0, "end": 5, "value": "Café"}\n'
        (tmp_path / "marks").write_text(marks, encoding)
        (tmp_path / "keys").write_text("café\n", encoding)
        files = [f"--timings={tmp_path / 'marks'}", f"--key-words={tmp_path / 'keys'}"]
        return CliRunner().invoke(app, ["plan", "--explain", *files], catch_exceptions=False).stdout

    assert "Café" in (twin := plan("utf-8")) and plan(encoding) == twin
