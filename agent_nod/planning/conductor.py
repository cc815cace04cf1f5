"""Passages to a plan's words and gestures.

A phrase's beats are chosen from its text, when its first word is timed. Each becomes a gesture as
soon as its own word is timed, so that no nod waits for the rest of its sentence to be synthesised.
"""

from collections.abc import Iterator
from typing import NamedTuple

from agent_nod.planning.manner import Manner
from agent_nod.planning.rhythm import USUAL_PAUSE, Beat, Rhythm
from agent_nod.planning.shaping import Shaper, variation
from agent_nod.scoring.features import word_features
from agent_nod.scoring.hmm import centred_trigrams, symbols
from agent_nod.scoring.model import NodModel
from agent_nod.scoring.scorer import Scorer, probability
from agent_nod.text.acts import parse_act
from agent_nod.text.analysis import Analysis, TextModels
from agent_nod.text.tokens import Passage, Phrase
from agent_nod_bridge import Gesture, Plan, Word
from agent_nod_bridge.utterance import Options

# In mean intervals between nods: at 9 nods a minute, a stressed word breaks 11 s of stillness
# and any word 13 s.
STILL_BEFORE_STRESS, STILL_BEFORE_ANY = 1.7, 2.0
LONGEST_PAUSE = 1.0  # seconds; a longer silence is not speech
LONG_WORD = 3.0  # seconds; in scripts without spaces, a whole sentence is one "word"
OVERHANG = 0.42  # seconds that a gesture may outlast its phrase
LONGEST_LEAD = 0.5  # seconds that a gesture may start before the word ahead of its own
NEXT_LEAD = 0.2  # seconds left for the next gesture to reach its stroke


class _Reading(NamedTuple):
    analysis: Analysis
    ratios: list[float]
    scores: list[float]
    beats: list[Beat]  # those still to be placed
    first_word: int  # in the utterance


class Conductor:
    def __init__(
        self, text: TextModels, model: NodModel, scorer: Scorer, manner: Manner, options: Options
    ) -> None:
        self._text, self._hmms, self._scorer = text, model.hmms, scorer
        self._act = None if options.act is None else parse_act(options.act)
        self._explain = options.explain
        per_minute = (manner.nods or scorer.calibration).per_minute
        self._rhythm = Rhythm(per_minute, options.rate, scorer.calibration)
        self._shaper = Shaper(model.durations, manner.nods, options.gain)
        self._reading: _Reading | None = None
        self._word_count = 0
        self._spoken_until = self._still_since = 0.0

    @property
    def settled_until(self) -> float:
        """No later gesture will start before this."""
        return self._shaper.free_from

    def add(self, passage: Passage, plan: Plan) -> None:
        reading = self._reading
        if reading is None or reading.analysis.phrase is not passage.phrase:
            reading = self._reading = self._read(passage.phrase)
        self._keep_time(passage)
        longest = STILL_BEFORE_STRESS * self._rhythm.interval
        for word, place in enumerate(passage.places):
            if reading.beats and reading.beats[0].word <= place:
                plan.gestures.append(
                    self._gesture(reading, reading.beats.pop(0), word, passage.stroke(word))
                )
            if passage.ends[word] - self._still_since > longest:
                plan.gestures += self._break_stillness(reading, passage, word)
        if self._explain:
            plan.words += self._explained(reading, passage)
        else:
            plan.words += map(Word, [t.text for t in passage.tokens], passage.starts, passage.ends)
        self._word_count += len(passage.tokens)
        self._shaper.free_from = max(self._shaper.free_from, passage.starts[-1] - LONGEST_LEAD)

    def _read(self, phrase: Phrase) -> _Reading:
        analysis = self._text.analyse(phrase, self._act)
        ratios = self._hmms.log_ratio(centred_trigrams(symbols(analysis))).tolist()
        scores = self._scorer.scores(*word_features(analysis, ratios), analysis.stance.agreeing)
        beats = self._rhythm.choose(phrase, analysis.stance, scores)
        return _Reading(analysis, ratios, scores, beats, self._word_count)

    def _keep_time(self, passage: Passage) -> None:
        gap = passage.starts[0] - self._spoken_until
        pause = min(gap, LONGEST_PAUSE) if self._word_count else USUAL_PAUSE
        self._still_since += max(gap - pause, 0)
        self._spoken_until = passage.ends[-1]
        self._rhythm.spoken += pause + passage.ends[-1] - passage.starts[0]

    def _break_stillness(self, reading: _Reading, passage: Passage, word: int) -> Iterator[Gesture]:
        place, interval = max(passage.places[word], 0), self._rhythm.interval
        lexeme, start = passage.tokens[word].lexeme, passage.starts[word]
        negative = place in reading.analysis.stance.negative
        stressed = reading.analysis.prominence[place] > 0 and not negative
        patience = (STILL_BEFORE_STRESS if stressed else STILL_BEFORE_ANY) * interval
        beat = Beat(passage.phrase.stroke(place), place, "negate" if negative else "emphasis")
        spoken = min(passage.ends[word] - start, 3 * lexeme.milliseconds / 1000)
        if spoken > LONG_WORD:
            while (stroke := max(self._still_since + interval, start + NEXT_LEAD)) < start + spoken:
                self._rhythm.credit -= not negative
                yield self._gesture(reading, beat, word, stroke)
        elif lexeme.norm and passage.ends[word] - self._still_since > patience:
            self._rhythm.credit -= not negative
            yield self._gesture(reading, beat, word, passage.stroke(word))

    def _gesture(self, reading: _Reading, beat: Beat, word: int, stroke: float) -> Gesture:
        phrase, stance = reading.analysis.phrase, reading.analysis.stance
        until = reading.beats[0].stroke - NEXT_LEAD if reading.beats else phrase.ends[-1] + OVERHANG
        if beat.function != "negate" and stance.negative:
            until = min([until, *(phrase.starts[i] for i in stance.negative if i > beat.word + 1)])
        token, index = phrase.tokens[beat.word], self._word_count + word
        # Longer, more stressed and exclaimed words get more, and no two get quite the same.
        weight = 0.3 * min(token.lexeme.milliseconds / 700, 1)
        weight += 0.2 * probability(reading.analysis.prominence[beat.word])
        weight += 0.25 * (token.emphasised or token.lexeme.key or token.lexeme.mark == "!")
        strength = 0.55 * variation(token.lexeme.norm, index + int(stroke)) + weight - 0.15
        certain = beat.word in (stance.yes, stance.refusal)
        self._still_since = stroke
        return self._shaper.gesture(
            beat.function,
            index,
            stroke,
            strength=min(max(strength, 0.0), 1.0),
            confidence=1.0 if certain else probability(reading.scores[beat.word]),
            until=stroke + until - beat.stroke,
        )

    def _explained(self, reading: _Reading, passage: Passage) -> Iterator[Word]:
        analysis = reading.analysis
        for word, token in enumerate(passage.tokens):
            place, first = (
                max(passage.places[word], 0),
                self._word_count + word == reading.first_word,
            )
            yield Word(
                token.text,
                passage.starts[word],
                passage.ends[word],
                *analysis.tags[place],
                sentence_start=first and passage.phrase.opens_sentence,
                key=token.lexeme.key,
                act=analysis.act,
                hmm=round(reading.ratios[place], 6),
                score=round(probability(reading.scores[place]), 4),
            )
