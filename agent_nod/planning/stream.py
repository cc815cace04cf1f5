"""One utterance, fed in chunks. The library, the CLI, the server and the evaluation all run it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from agent_nod.planning.intake import Intake
from agent_nod.planning.manner import Manner
from agent_nod.planning.rhythm import Beat, Rhythm
from agent_nod.planning.shaping import Shaper, variation
from agent_nod.scoring.features import word_features
from agent_nod.scoring.hmm import centred_trigrams, symbols
from agent_nod.scoring.model import NodModel
from agent_nod.scoring.scorer import Scorer, probability
from agent_nod.text.acts import parse_act
from agent_nod.text.analysis import Analysis, TextModels
from agent_nod.text.tokens import Phrase
from agent_nod_bridge import Angles, Curve, Gesture, InputError, Plan, Word
from agent_nod_bridge.plan import Sway
from agent_nod_bridge.utterance import Options, Utterance, validate

MAX_FRAMES = 500_000  # of `angles`: over two hours at 60 a second
STEP_FRAMES = 256
OVERHANG = 0.42  # seconds that a gesture may outlast its phrase
NEXT_LEAD = 0.2  # seconds left for the next gesture to reach its stroke


class Stream:
    """However the utterance is cut, the plans of its chunks add up to the plan of the whole."""

    def __init__(
        self, text: TextModels, model: NodModel, scorer: Scorer, manner: Manner, options: Options
    ) -> None:
        self._text, self._hmms, self._scorer, self._manner = text, model.hmms, scorer, manner
        self._act = None if options.act is None else parse_act(options.act)
        self._explain, self._fps, self._timed = options.explain, options.fps, options.timed
        self._sway_gain = options.gain if options.rate else 0.0
        self._intake: Intake | None = None
        self._rhythm = Rhythm(manner.per_minute, options.rate, scorer.calibration)
        self._shaper = Shaper(model.durations, manner.nods, options.gain)
        self._sway: Sway | None = None
        self._curve = Curve() if options.fps else None
        self._frames_sent = 0
        self._finished = False

    @property
    def size(self) -> int:
        return self._intake.size if self._intake else 0

    def feed(
        self,
        text: str | None = None,
        *,
        words: Sequence[Any] | None = None,
        alignment: Any = None,
        flush: bool = False,
        final: bool = False,
    ) -> Plan:
        """Add a chunk, and return the words and gestures settled since the last."""
        fields = {"text": text, "words": words, "alignment": alignment}
        return self.take(validate(fields | {"flush": flush, "final": final}, Utterance))

    def take(self, chunk: Utterance) -> Plan:
        plan = Plan([], [])
        for _ in self.steps(chunk, plan):
            pass
        return plan

    def steps(self, chunk: Utterance, plan: Plan) -> Iterator[None]:
        """Add what `chunk` settles to `plan`, pausing after each short piece of work."""
        if self._finished:
            raise InputError("this utterance has had its final chunk; start a new stream")
        self._intake = self._intake or Intake(self._text.lexicon, chunk, timed=self._timed)
        for phrase in self._intake.read(chunk):
            if phrase:
                self._plan_phrase(phrase, plan)
            yield
        self._finished = chunk.final
        plan.sway = self._sway if plan.words else None
        if self._curve and self._fps:
            yield from self._sample(self._curve, self._fps, plan)

    def _plan_phrase(self, phrase: Phrase, plan: Plan) -> None:
        analysis = self._text.analyse(phrase, self._act)
        ratios = self._hmms.log_ratio(centred_trigrams(symbols(analysis))).tolist()
        scores = self._scorer.scores(*word_features(analysis, ratios), analysis.stance.agreeing)
        beats = self._rhythm.choose(phrase, analysis.stance, scores)
        plan.gestures += self._shape(beats, analysis, scores)
        self._shaper.free_from = max(self._shaper.free_from, phrase.starts[-1])
        if self._explain:
            plan.words += _explained(analysis, ratios, scores)
        else:
            plan.words += map(
                Word, [token.text for token in phrase.tokens], phrase.starts, phrase.ends
            )
        if self._manner.nods and not phrase.words_before:
            seed = int(2**31 * variation(phrase.lexemes[-1].norm, round(1000 * phrase.ends[-1])))
            self._sway = self._manner.sway(seed, self._sway_gain)

    def _shape(
        self, beats: list[Beat], analysis: Analysis, scores: list[float]
    ) -> Iterator[Gesture]:
        phrase, stance = analysis.phrase, analysis.stance
        for number, (stroke, word, function) in enumerate(beats, 1):
            until = (
                beats[number].stroke - NEXT_LEAD
                if number < len(beats)
                else phrase.ends[-1] + OVERHANG
            )
            if function != "negate" and stance.negative:
                until = min([until, *(phrase.starts[i] for i in stance.negative if i > word + 1)])
            token, index = phrase.tokens[word], phrase.words_before + word
            # Longer, more stressed and exclaimed words get more, and no two get quite the same.
            weight = 0.3 * min(token.lexeme.milliseconds / 700, 1)
            weight += 0.2 * probability(analysis.prominence[word])
            weight += 0.25 * (token.emphasised or token.lexeme.key or token.lexeme.mark == "!")
            strength = min(0.55 * variation(token.text, index) + weight - 0.15, 1.0)
            certain = word in (stance.yes, stance.refusal)
            yield self._shaper.gesture(
                function,
                index,
                stroke,
                strength=max(strength, 0.0),
                confidence=1.0 if certain else probability(scores[word]),
                until=until,
            )

    def _sample(self, curve: Curve, fps: float, plan: Plan) -> Iterator[None]:
        """Sample as far as no later gesture can reach back."""
        curve.extend(plan)
        first = self._frames_sent
        stop = curve.frame_count(fps)
        if stop > MAX_FRAMES:
            raise InputError(f"at this `fps`, `angles` is over {MAX_FRAMES:,} frames", "too_large")
        if not self._finished:
            stop = math.floor(self._shaper.free_from * fps)
        plan.angles = Angles(first / fps, fps, [], [], [])
        for start in range(first, stop, STEP_FRAMES):
            frames = range(start, min(start + STEP_FRAMES, stop))
            plan.extend(Plan([], [], curve.sample(fps, frames)))
            yield
        self._frames_sent = stop


def _explained(analysis: Analysis, ratios: list[float], scores: list[float]) -> Iterator[Word]:
    phrase = analysis.phrase
    for i, token in enumerate(phrase.tokens):
        yield Word(
            token.text,
            phrase.starts[i],
            phrase.ends[i],
            *analysis.tags[i],
            sentence_start=phrase.opens_sentence and i == 0,
            key=token.lexeme.key,
            act=analysis.act,
            hmm=round(ratios[i], 6),
            score=round(probability(scores[i]), 4),
        )
