"""The cues in a phrase that the agent says.

They are ranked from the text alone, so that they can be chosen when the phrase's first word is
timed. Each is then timed with its own word, and no nod waits for the rest of its sentence.
"""

from collections.abc import Iterator
from itertools import groupby

from agent_nod.languages.language import Stance
from agent_nod.planning import constants as c
from agent_nod.planning.cues.cue import ALWAYS, LAST_RESORT, Accent, Cue, variation
from agent_nod.planning.cues.directions import follow_directions
from agent_nod.scoring.scorer import Scorer, probability
from agent_nod.text.analysis import Analysis
from agent_nod.text.tokens import TimedSpan
from agent_nod_bridge import Word
from agent_nod_bridge.protocol.plan import Function

_NEUTRAL = Stance()


class PhraseCues:
    def __init__(
        self, analysis: Analysis, scorer: Scorer, before: "PhraseCues | None", seed: int
    ) -> None:
        self._analysis: Analysis = analysis
        self.phrase, stance = analysis.phrase, analysis.stance
        # A cheerful nod would be as wrong in the phrase after doubt or grief as in it.
        earlier = before._analysis.stance if before else _NEUTRAL
        self._sombre = stance.sombre or earlier.sombre
        declined = before and len(earlier.negative) == len(before.phrase.tokens)
        if earlier.reserved or (declined and stance.courtesy is not None):  # "Not now. Thanks."
            stance = stance._replace(negative=frozenset(range(len(analysis.tags))))
        self._stance, self._directed = follow_directions(stance, self.phrase.tokens)
        self._scorer = scorer
        self._seed = seed
        self.variation = variation(
            self.phrase.lexemes[-1].norm, seed + round(1000 * self.phrase.ends[-1])
        )
        self._ratios, self._logits = scorer.score(analysis)
        answered = bool(before and before.answered and not self.phrase.opens_sentence)
        self._yes = None if answered else self._stance.yes
        self.answered: bool = answered or (self._yes, self._stance.refusal) != (None, None)

    def ranked(self, rate: float) -> Iterator[Cue]:
        """Yield the cues, the most deserving first. Most phrases need only the first few."""
        stance, logits, lexemes = self._stance, self._logits, self.phrase.lexemes
        for word, function in self._directed.items():
            yield self._cue(word, ALWAYS, function)
        if self._yes is not None:
            yield self._cue(self._yes, ALWAYS, "agree")
        if stance.refusal is not None:
            yield self._cue(stance.refusal, ALWAYS, "negate")
        for word in self._best_of_marked_runs():
            if word not in stance.negative:
                yield self._cue(word, c.MARKED_PRIORITY)
        for word in sorted(stance.agreeing - stance.negative):
            answering = word == 0 and lexemes[0].mark  # "Okay, ..."
            if answering or self._scorer.is_likely(logits[word]):
                yield self._cue(word, c.AGREEING_PRIORITY * min(rate, 1))
        if stance.courtesy is not None and stance.courtesy not in stance.negative:
            yield self._cue(stance.courtesy, c.AGREEING_PRIORITY * min(rate, 1), "emphasis")
        unfit = []
        for word in sorted(range(len(logits)), key=logits.__getitem__, reverse=True):
            if not self._may_nod(word):
                continue
            short = lexemes[word].milliseconds < 1000 * c.LONGEST_STRESSED_WORD
            if short and len(logits) >= c.FEWEST_WORDS:
                yield self._cue(word, self._priority(logits[word]))
            else:
                unfit.append(word)
        for word in unfit:
            yield from self._within_unspaced(word)
        for word in unfit:
            yield self._cue(word, LAST_RESORT)

    def unstated(self, word: int) -> Cue | None:
        """The nod that a word may get if the voice stresses it."""
        return self._cue(word, 0.0) if self._may_nod(word) else None

    def timed(self, cue: Cue, span: TimedSpan, first_word: int) -> Cue:
        """Move a cue to its word as spoken in `span`, which starts at `first_word` of the plan."""
        phrase, place = self.phrase, cue.word or 0
        word, token = max(place - span.places[0], 0), phrase.tokens[place]
        if token.lexeme.milliseconds > 1000 * c.UNSPACED_WORD and cue.priority <= 1:
            share = 1000 * (cue.time - phrase.starts[place]) / token.lexeme.milliseconds
            time = span.starts[word] + share * (span.ends[word] - span.starts[word])
        else:
            time = span.strokes[word]
        # Longer, more stressed and exclaimed words get more, and no two get quite the same.
        strength = (
            0.55 * variation(token.lexeme.norm, self._seed + first_word + word + int(time)) - 0.15
        )
        strength += 0.3 * min(token.lexeme.milliseconds / 700, 1)
        strength += 0.2 * probability(self._analysis.prominence[place])
        strength += 0.25 * (token.emphasised or token.lexeme.key or token.lexeme.mark == "!")
        if place == self._stance.courtesy and cue.priority != ALWAYS:
            strength *= c.COURTESY_STRENGTH
        confidence = 1.0 if cue.priority == ALWAYS else probability(self._logits[place])
        room = min(cue.room, self._deadline(place, cue.function) - cue.time)
        return Cue(time, cue.function, cue.priority, first_word + word, strength, confidence, room)

    def accents(self, span: TimedSpan) -> list[Accent]:
        tokens, prominence = self.phrase.tokens, self._analysis.prominence
        asks_from = len(tokens) - c.QUESTION_WORDS * self._stance.question
        mood, accents = c.SOMBRE_STRESS if self._sombre else 1.0, []
        words = zip(span.places, span.starts, span.strokes, span.ends, strict=True)
        for place, start, stroke, end in words:
            token = tokens[word := place if place > 0 else 0]
            stress = mood if token.emphasised else mood * probability(prominence[word])
            closes = token.lexeme.mark != ""
            accents.append(
                Accent(start, stroke, end, stress, closes, token.ends, place >= asks_from)
            )
        return accents

    def explained(self, span: TimedSpan, *, opens_phrase: bool) -> Iterator[Word]:
        for word, token in enumerate(span.tokens):
            place = max(span.places[word], 0)
            yield Word(
                token.text,
                span.starts[word],
                span.ends[word],
                *self._analysis.tags[place],
                sentence_start=opens_phrase and not word and self.phrase.opens_sentence,
                key=token.lexeme.key,
                act=self._analysis.act,
                hmm=round(self._ratios[place], 6),
                score=round(probability(self._logits[place]), 4),
            )

    def _deadline(self, word: int, function: Function) -> float:
        """A gesture is over before any word that is to be still, or that it would contradict."""
        phrase = self.phrase
        negative = () if function == "negate" or word in self._directed else self._stance.negative
        for ahead in range(word + 1, len(phrase.tokens)):
            contradicted = ahead in negative and ahead > word + 1
            if contradicted or phrase.tokens[ahead].direction == "still":
                return phrase.starts[ahead]
        return phrase.ends[-1] + c.OVERHANG

    def _may_nod(self, word: int) -> bool:
        lexeme = self.phrase.lexemes[word]
        return bool(lexeme.norm) and not lexeme.function_word and word not in self._stance.negative

    def _cue(self, word: int, priority: float, function: Function | None = None) -> Cue:
        function = function or ("agree" if word in self._stance.agreeing else "emphasis")
        return Cue(self.phrase.strokes[word], function, priority, word)

    def _priority(self, logit: float) -> float:
        """Spread evenly from 0 to 1 over sentences, so that a lone one nods in proportion too."""
        rank = self._scorer.rank(logit)
        return max(self.variation if rank is None else rank, probability(logit))

    def _within_unspaced(self, word: int) -> Iterator[Cue]:
        """A cue for each second, in an order that spreads the first few over the whole word."""
        start, end = self.phrase.starts[word], self.phrase.ends[word]
        if end - start > c.UNSPACED_WORD:
            for second in sorted(range(int(end - start)), key=lambda each: each * 0.618034 % 1):
                yield Cue(start + second + 0.5, "emphasis", 0.0, word)

    def _best_of_marked_runs(self) -> Iterator[int]:
        """One word for each stretch of bold or <emphasis>."""
        marked = [word for word, token in enumerate(self.phrase.tokens) if token.emphasised]
        for _, run in groupby(enumerate(marked), key=lambda pair: pair[1] - pair[0]):
            yield max((word for _, word in run), key=self._logits.__getitem__)
