import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_nod.audio import AudioAnalyser, SpeechDetector, WordAligner
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.audio import to_pcm

FIRST = "Yes, the table is booked for Tuesday evening."
SECOND = "Please bring the whole family along, and arrive a little early."
THIRD = "Parking is free behind the station."
TEXT = f"{FIRST} {SECOND} {THIRD}"


def marked(text):
    return [(word, word[-1] * (word[-1] in ".?!,")) for word in text.split()]


def aligner_for(text, language="en"):
    aligner = WordAligner(language)
    for word in marked(text):
        aligner.add_word(*word)
    aligner.end_text()
    return aligner


def hear(aligner, samples, rate):
    analyser = AudioAnalyser(rate)
    words = aligner.feed(analyser.feed(to_pcm(samples))) + aligner.feed(analyser.finish())
    return words + aligner.end_audio()


def align(text, samples, rate, language="en"):
    return hear(aligner_for(text, language), samples, rate)


def missed(words, spans):
    """The places of the words whose stressed vowel is not within 50 ms of their true span."""
    return [
        place
        for place, (word, span) in enumerate(zip(words, spans, strict=True))
        if span and not (word.spoken and span[0] - 0.05 <= word.vowel <= span[1] + 0.05)
    ]


@pytest.mark.parametrize("voice", ["flite:slt", "flite:kal", "espeak:en-gb-x-gbclan"])
def test_words_are_found(say, voice):
    samples, rate, spans = say(TEXT, voice)
    assert len(missed(align(TEXT, samples, rate), spans)) <= 1


def test_numbers_names_and_addresses_are_found(say):
    text = "Dr. Nkechi Zbigniewski owes $25.50 since 1995, see www.example.com before 3:05 today."
    samples, rate, spans = say(text)
    assert not missed(align(text, samples, rate), spans)


def test_the_stressed_vowel_is_the_dictionarys(say):
    samples, rate, _ = say("A guitar for Anthony.")
    _, guitar, _, anthony = align("A guitar for Anthony.", samples, rate)
    assert guitar.vowel > (guitar.start + guitar.end) / 2
    assert anthony.vowel < anthony.start + (anthony.end - anthony.start) / 3


@settings(max_examples=25)
@given(st.randoms(use_true_random=True), st.floats(0.05, 0.95), st.sampled_from([1, 4]))
def test_cuts_order_and_level_change_nothing(say, random, text_share, gain):
    samples, rate, _ = say(f"{FIRST} {THIRD}")  # a sentence is skipped, so the place gets lost
    samples = (samples * 2**13).astype("<i2")
    cuts = sorted(random.randrange(len(samples)) for _ in range(40))
    analyser, aligner = AudioAnalyser(rate), WordAligner()
    frames = [
        *(analyser.feed(part.tobytes()) for part in np.split(samples * gain, cuts)),
        analyser.finish(),
    ]
    audio = [*((aligner.feed, [part]) for part in frames), (aligner.end_audio, [])]
    text = [*((aligner.add_word, word) for word in marked(TEXT)), (aligner.end_text, [])]
    words = []
    while audio or text:
        method, given = (
            text if not audio or (text and random.random() < text_share) else audio
        ).pop(0)
        words += method(*given)
    np.testing.assert_allclose(words, align(TEXT, samples, rate), atol=1e-3)


def test_words_come_out_soon_and_need_no_later_sentence(say):
    samples, rate, spans = say(FIRST)
    start = spans[0][0]
    samples = np.pad(samples[int(start * rate) :], (0, rate // 2))
    analyser, aligner, heard = AudioAnalyser(rate), WordAligner(), []
    for word in marked(FIRST):
        aligner.add_word(*word)
    for at in range(0, len(samples), rate // 10):
        words = aligner.feed(analyser.feed(to_pcm(samples[at : at + rate // 10])))
        heard += [analyser.seconds] * len(words)
    assert heard[0] <= 0.5
    assert max(at + start - end for at, (_, end) in zip(heard, spans, strict=True)) < 0.6


@pytest.mark.parametrize("said", [f"{FIRST} {THIRD}", TEXT.replace("family ", ""), FIRST])
def test_words_that_are_left_out_are_not_spoken(say, said):
    samples, rate, spans = say(said)
    words = align(TEXT, samples, rate)
    assert [w for w, word in zip(TEXT.split(), words, strict=True) if word.spoken] == said.split()
    assert not missed([word for word in words if word.spoken], spans)


def test_text_past_an_interruption_is_not_spoken(say):
    samples, rate, spans = say(TEXT)
    words = align(TEXT, samples[: int(spans[10][1] * rate)], rate)
    assert not missed(words[:11], spans[:11])
    assert not any(word.spoken for word in words[11:])


@pytest.mark.parametrize("extra", ["Ha ha ha ha ha!", "Hold on, let me check.", None])
@pytest.mark.parametrize("place", [4, 8])
def test_a_laugh_extra_words_or_a_long_pause_are_passed_over(say, extra, place):
    samples, rate, spans = say(TEXT)
    added = say(extra).samples if extra else np.zeros(25 * rate)
    samples = np.insert(samples, int(spans[place][0] * rate), added)
    spans = spans[:place] + [np.add(span, len(added) / rate).tolist() for span in spans[place:]]
    assert len(missed(align(TEXT, samples, rate), spans)) <= 1


def test_clipped_and_noisy_speech_is_aligned(say):
    samples, rate, spans = say(TEXT)
    hiss = np.random.default_rng(0).normal(0, samples.std() / 4, len(samples))
    for spoilt in np.clip(20 * samples, -1, 1), samples + hiss:
        assert len(missed(align(TEXT, spoilt, rate), spans)) <= 1


@pytest.mark.parametrize("seconds", [0, 3])
def test_in_silence_no_word_is_spoken(seconds):
    aligner = aligner_for(FIRST)
    words = hear(aligner, np.zeros(8_000 * seconds), 8_000)
    assert [word.spoken for word in words] == [False] * 8
    assert not aligner.mismatched


@pytest.mark.parametrize(("stated", "wrong"), [(8_000, True), (16_000, False), (48_000, False)])
def test_a_wrong_sample_rate_still_gives_times(say, stated, wrong):
    samples, rate, spans = say(TEXT)
    words = hear(aligner := aligner_for(TEXT), soxr.resample(samples, rate, 24_000), stated)
    assert aligner.mismatched == wrong
    assert sum(not word.spoken for word in words) <= 1
    middles = [word.vowel * stated / 24_000 for word in words]
    assert middles == pytest.approx(np.mean(spans, 1), abs=0.6)


def test_floats_sent_as_integers_show(say):
    samples, rate, _ = say(FIRST)
    hear(aligner := aligner_for(FIRST), (samples * 0.7).tobytes(), rate)
    assert aligner.mismatched


def test_an_opening_word_needs_no_more_text(say):
    samples, rate, spans = say(FIRST)
    aligner = WordAligner()
    aligner.add_word("Yes,", ",")
    start = spans[0][0]
    (word,) = aligner.feed(
        AudioAnalyser(rate).feed(to_pcm(samples[int(start * rate) :][: rate // 2]))
    )
    assert 0 < word.vowel < spans[0][1] - start


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.text(max_size=12) | st.sampled_from(TEXT.split()), st.sampled_from(".,"))
    ),
    st.sampled_from(["en", "de"]),
)
def test_any_text_gives_each_word_once_and_in_order(say, text, language):
    samples, rate, _ = say(FIRST)
    aligner = WordAligner(language)
    for word in text:
        aligner.add_word(*word)
    words = hear(aligner, samples, rate) + aligner.end_text()
    assert len(words) == len(text)
    assert all(a <= b for a, b in pairwise(t for w in words for t in (w.start, w.vowel, w.end)))
    assert all(np.isfinite(word.emphasis) for word in words)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Ja, das ist eine gute Idee. Wir treffen uns morgen vor dem Bahnhof."),
        ("ru", "Да, это хорошая идея. Мы встретимся завтра перед вокзалом."),
        ("hi", "मैं आपकी मदद कर सकता हूँ. आपका सामान कल सुबह पहुँच जाएगा."),
        ("ko", "네, 정말 좋은 생각입니다. 내일 역 앞에서 만나요."),
    ],
)
def test_other_languages_are_timed_from_their_spelling(say, language, text):
    samples, rate, spans = say(text, f"espeak:{language}")
    assert len(missed(align(text, samples, rate, language), spans)) <= 1


def test_another_languages_numbers_do_not_shift_the_next_sentence(say):
    text = "Salió en 1998 y dura 125 minutos. Nos vemos mañana en la estación."
    samples, rate, spans = say(text, "espeak:es")
    assert not missed(align(text, samples, rate, "es")[7:], spans[7:])


@pytest.mark.parametrize("place", [1, 2, 4])
def test_the_word_that_the_voice_stresses_has_the_emphasis(say, place):
    text = "I said Tuesday was better for them."
    samples, rate, spans = say(text)
    first, last = (int(time * rate) for time in spans[place])
    word = samples[first:last]
    # Played faster, a word is higher; it is louder too.
    stressed = 2.5 * soxr.resample(word, 1.25 * rate, rate)
    words = align(text, np.concatenate([samples[:first], stressed, samples[last:]]), rate)
    emphases = [word.emphasis for word in words]
    assert emphases.pop(place) > max(emphases) + 0.4
    assert abs(np.median([word.emphasis for word in align(text, samples, rate)])) < 0.3


def test_audio_too_far_ahead_of_its_text_is_refused():
    minute, aligner = AudioAnalyser(8_000).feed(bytes(61 * 16_000)), WordAligner()
    for _ in range(10):
        aligner.feed(minute)
    with pytest.raises(InputError, match="ahead of its text"):
        aligner.feed(minute)


def test_memory_stays_flat(say):
    samples, rate, _ = say(FIRST)
    analyser, aligner, detector, sizes = AudioAnalyser(rate), WordAligner(), SpeechDetector(), []
    tracemalloc.start()
    for _ in range(20):
        for word in marked(FIRST):
            aligner.add_word(*word)
        aligner.feed(frames := analyser.feed(to_pcm(samples)))
        detector.feed(frames)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(sizes[-5:]) - max(sizes[:5]) < 50_000
