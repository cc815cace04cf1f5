"""The author's `[nod]`, `[shake]` and `[still]`, which overrule what we read in the words."""

from collections.abc import Sequence
from operator import attrgetter

from agent_nod.languages.language import Stance
from agent_nod.languages.lexeme import clauses
from agent_nod.text.tokens import Token
from agent_nod_bridge.protocol.plan import Function

_direction = attrgetter("direction")


def follow_directions(
    stance: Stance, tokens: Sequence[Token]
) -> tuple[Stance, dict[int, Function]]:
    """Return what is left of `stance`, and the gestures that the author put on words."""
    if not any(map(_direction, tokens)):
        return stance, {}
    directed: dict[int, Function] = {
        word: "agree" if token.direction == "nod" else "negate"
        for word, token in enumerate(tokens)
        if token.direction in ("nod", "shake")
    }
    still = {word for word, token in enumerate(tokens) if token.direction == "still"}
    # One yes or no is enough for a clause, and none of our nods goes beside the author's shake.
    taken = still | clauses([token.lexeme for token in tokens], directed)
    barred = range(len(tokens)) if "negate" in directed.values() else still
    left = stance._replace(
        yes=None if stance.yes in taken else stance.yes,
        refusal=None if stance.refusal in taken else stance.refusal,
        agreeing=stance.agreeing - taken,
        negative=stance.negative.union(barred),
    )
    return left, directed
