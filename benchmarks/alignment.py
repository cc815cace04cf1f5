"""Our alignment beside PocketSphinx's, and our other uses of audio: `alignment.py [REPLIES]`.

It downloads Piper's `cori`, and needs Debian's `flite`.
"""

import json
import random
import sys
import time
from collections import defaultdict
from itertools import pairwise

import numpy as np
import soxr
from rig import data_folder

from agent_nod.audio import Accent, AudioAnalyser, SpeechDetector, WordAligner, read_audio
from agent_nod.languages.english import pronunciation
from agent_nod.languages.phones import decode
from agent_nod.perceptron import Perceptron
from agent_nod.training.audio.letters import is_held_out, read_cmudict
from agent_nod.training.audio.teacher import Teacher, teachers_pcm
from agent_nod.training.audio.voices import Speech, synthesise
from agent_nod_bridge.protocol.audio import to_pcm

TOLERANCE = 0.05
TUNING_TURNS = 4_000  # the assistant turns that training or tuning may have seen


def mark_of(word):
    last = word.rstrip("\"')")[-1:].replace(":", ",").replace(";", ",")
    return last if last in ".?!," else ""


def chunks_of(speech, seconds):
    pcm = to_pcm(speech.samples)
    size = 2 * round(seconds * speech.rate)
    return [pcm[at : at + size] for at in range(0, len(pcm), size)]


def align(text, chunks, rate, language="en"):
    """Each word, and the seconds of audio that had come when it was settled."""
    analyser, aligner, words = AudioAnalyser(rate), WordAligner(language), []
    for word in text.split():
        aligner.add_word(word, mark_of(word))
    aligner.end_text()
    for chunk in chunks:
        words += [(word, analyser.seconds) for word in aligner.feed(analyser.feed(chunk))]
    last = aligner.feed(analyser.finish()) + aligner.end_audio()
    return words + [(word, analyser.seconds) for word in last]


def is_on(moment, span):
    return span[0] - TOLERANCE <= moment <= span[1] + TOLERANCE


def on_their_words(words, spans):
    pairs = zip(words, spans, strict=True)
    return [word.spoken and is_on(word.vowel, span) for (word, _), span in pairs if span]


def is_in_time(word, heard):
    """Audio comes at three times real time and plays 0.2 s late; a gesture leads by 0.25 s."""
    return heard <= 3 * (max(word.vowel - 0.25, 0) + 0.2) + 0.1 + 1e-6


def compare(name, replies, teacher):
    seen, cpu = defaultdict(list), defaultdict(float)

    def timed(key, function, *arguments):
        started = time.process_time()
        result = function(*arguments)
        cpu[key] += time.process_time() - started
        return result

    for text, speech in replies:
        ours = timed("streamed", align, text, chunks_of(speech, 0.1), speech.rate)
        timed("whole", align, text, chunks_of(speech, 1e4), speech.rate)
        theirs = timed("theirs", teacher.words, text, teachers_pcm(speech.samples, speech.rate))
        seconds = len(speech.samples) / speech.rate
        seen["seconds"].append(seconds)
        seen["their seconds"].append(seconds * teacher.knows(text))
        seen["answered"].append(bool(theirs))
        for place, (written, span) in enumerate(zip(text.split(), speech.spans, strict=True)):
            if span is None:
                continue
            word, heard = ours[place]
            seen["on"].append(word.spoken and is_on(word.vowel, span))
            seen["in time"].append(seen["on"][-1] and is_in_time(word, heard))
            seen["first"] += seen["in time"][-1:] * (place == 0)
            seen["wait"].append(heard - span[1])
            if theirs:
                _, start, end = theirs[place]
                vowel = start + (end - start) * pronunciation.stress(written).position
                seen["theirs"].append(is_on(vowel, span))
        spelt = align(text, chunks_of(speech, 1e4), speech.rate, language="und")
        seen["spelt"] += on_their_words(spelt, speech.spans)
        seen["loud"] += accents_that_are_loud(speech)
    seconds, share = sum(seen["seconds"]), {key: np.mean(value) for key, value in seen.items()}
    print(
        f"{name}: {len(seen['on'])} words, {seconds:.0f} s\n"
        f"  on their word {share['on']:.1%}, and in time {share['in time']:.1%} "
        f"(first words {share['first']:.1%})\n"
        f"  settled after the word's end by {np.median(seen['wait']):.2f} s "
        f"(90th percentile {np.percentile(seen['wait'], 90):.2f} s)\n"
        f"  {seconds / cpu['whole']:.0f} times real time whole; "
        f"{1e5 * cpu['streamed'] / seconds:.0f} microseconds for each 0.1 s chunk\n"
        f"  PocketSphinx: answered {share['answered']:.0%} of replies, with "
        f"{share.get('theirs', 0):.1%} of those on their word, "
        f"at {sum(seen['their seconds']) / cpu['theirs']:.0f} times real time\n"
        f"  from spelling alone, as for other languages: {share['spelt']:.1%} on their word\n"
        f"  audio alone: {share['loud']:.1%} of accents are loud"
    )


def accents_that_are_loud(speech):
    """Whether each accent's 40 ms are louder than the median of those within words."""
    events = SpeechDetector().feed(AudioAnalyser(speech.rate).feed(to_pcm(speech.samples)))
    accents = [event for event in events if isinstance(event, Accent)]

    def level(moment):
        first = int(max(moment - 0.02, 0) * speech.rate)
        return np.square(speech.samples[first : first + speech.rate // 25]).sum()

    usual = np.median([level(t) for span in speech.spans if span for t in np.arange(*span, 0.02)])
    return [level(accent.time) > usual for accent in accents]


def mishaps(replies):
    """Spoil each reply in its middle, and score the words that are still spoken."""
    laugh, seen = synthesise("flite:slt", "Ha ha ha ha ha!"), defaultdict(list)
    for (text, (samples, rate, spans)), (other, _) in pairwise([*replies, replies[0]]):
        words = text.split()
        middle = next(place for place in range(len(words) // 2, len(words)) if spans[place])
        before, after, cut = spans[:middle], spans[middle:], int(spans[middle][0] * rate)
        unsaid = [None] * len(other.split())
        skipping = " ".join([*words[:middle], "really", *words[middle:]])
        cases = {
            "a skipped word": (skipping, samples, [*before, None, *after]),
            "a skipped reply before it": (f"{other} {text}", samples, unsaid + spans),
            "an interruption": (text, samples[:cut], before + [None] * len(after)),
        }
        sounds = {"a laugh": soxr.resample(laugh.samples, laugh.rate, rate)}
        for name, sound in (sounds | {"a 5 s pause": np.zeros(5 * rate)}).items():
            later = [span and tuple(np.add(span, len(sound) / rate)) for span in after]
            cases[name] = text, np.insert(samples, cut, sound), before + later
        for name, (written, heard, truth) in cases.items():
            seen[name] += on_their_words(align(written, [to_pcm(heard)], rate), truth)
    for name, right in seen.items():
        print(f"  with {name}: {np.mean(right):.1%} on their word")


def with_noise(speech, decibels=10):
    hiss = np.random.default_rng(0).normal(size=len(speech.samples))
    samples = speech.samples + hiss * speech.samples.std() * 10 ** (-decibels / 20)
    return speech._replace(samples=samples / np.abs(samples).max())


def people():
    for path in sorted((data_folder() / "speech").glob("*.flac")):
        words = json.loads(path.with_suffix(".words.json").read_text())
        spans = [(word["start"], word["end"]) for word in words]
        yield " ".join(word["text"] for word in words), Speech(*read_audio(path), spans)


def stress_of_unknown_words():
    def syllable(phones):
        stresses = "".join(filter(str.isdigit, decode(phones)))
        return stresses.find("1"), len(stresses)

    model = Perceptron.load(pronunciation.FOLDER / "letters.npz")
    dictionary = read_cmudict(data_folder() / "cmudict" / "cmudict.dict")
    right = [
        syllable(pronunciation.guess(model, word))[0] == syllable(phones)[0]
        for word, phones in dictionary.items()
        if word.isalpha() and is_held_out(word) and syllable(phones)[1] > 1
    ]
    print(f"stressed syllable of {len(right)} held-out longer words: {np.mean(right):.1%}")


def main(count="30"):
    turns = (data_folder() / "text" / "agent-utterances.txt").read_text().splitlines()
    longer = [turn for turn in turns[TUNING_TURNS:] if len(turn.split()) >= 8]
    texts, teacher = random.Random(0).sample(longer, int(count)), Teacher()
    pronunciation.pronounce("warming upp")
    AudioAnalyser(16_000)
    replies = [(text, synthesise("piper:en_GB-cori-high", text)) for text in texts]
    compare("Piper's cori", replies, teacher)
    mishaps(replies)
    compare("a person", list(people()), teacher)
    compare("a person, 10 dB over noise", [(t, with_noise(s)) for t, s in people()], teacher)
    stress_of_unknown_words()


if __name__ == "__main__":
    main(*sys.argv[1:])
