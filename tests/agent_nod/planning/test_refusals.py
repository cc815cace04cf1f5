import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_nod_bridge import InputError


@st.composite
def chunks(draw):
    """Mostly sound chunks, on a clock that now and then goes back, or counts milliseconds."""
    clock, result = 0, []
    for _ in range(draw(st.integers(1, 8))):
        words = []
        for text in draw(
            st.lists(st.sampled_from(["one", "two.", "Yes,", "[a", "b]"]), max_size=4)
        ):
            clock += 2
            start = clock + draw(st.sampled_from([0] * 8 + [-3, 86_400 - clock - 400]))
            end = max(start, 0) + draw(st.sampled_from([1] * 9 + [400]))
            words.append({"text": text, "start": max(start, 0), "end": end})
        huge = [{"text": "x" * 100_001, "start": clock + 1}]
        odd = st.sampled_from([[]] * 6 + [huge, [{"colour": 1}], [{"audio": "AA=="}]])
        timing = [{}, {"words": words}, *[{"alignment": words + draw(odd)}] * 3]
        timing += [{"words": words + huge}, {"words": words, "alignment": words}]
        text = st.sampled_from([None, None, "", "one two. ", "Yes,\ud83d", "x" * 100_001])
        ending = st.sampled_from([{}, {}, {}, {"flush": True}, {"final": True}])
        result.append({"text": draw(text), **draw(st.sampled_from(timing)), **draw(ending)})
    return [*result, {"text": "\ude00 one", "final": True}]


def answer(stream, chunk):
    try:
        return stream.feed(**chunk)
    except InputError as error:
        return str(error)


@settings(max_examples=300)
@given(chunks(), st.booleans())
def test_a_stream_answers_as_if_its_refused_chunks_had_never_come(planner, chunks, timed):
    stream, accepted = planner.stream(timed=timed), []
    for chunk in chunks:
        clean = planner.stream(timed=timed)
        for earlier in accepted:
            clean.feed(**earlier)
        result = answer(stream, chunk)
        assert result == answer(clean, chunk)
        assert stream.size == clean.size
        if not isinstance(result, str):
            accepted.append(chunk)


def test_a_refused_first_chunk_does_not_make_its_stream_timed(planner):
    stream = planner.stream()
    with pytest.raises(InputError, match="colour"):
        stream.feed(alignment={"colour": 1})
    assert stream.feed("Yes, it is. ").words


def test_audio_with_no_word_times_is_refused_but_its_text_can_still_end(planner):
    stream = planner.stream(timed=True)
    stream.feed("Yes, it is.", alignment={"audio": "AA==", "alignment": None})
    with pytest.raises(InputError, match="no word times"):
        stream.feed(alignment={"isFinal": True}, final=True)
    assert stream.feed(final=True) == planner.plan("Yes, it is.")
