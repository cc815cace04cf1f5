"""Every number of planning that was set by hand. Times are seconds and angles are degrees."""

from typing import Final

Range = tuple[float, float]  # from the faintest gesture to the firmest

# The budget. Speech earns nods at the rate, each costs 1, and a cue's priority is a discount.
MOST_BUDGET: Final = 1.0
MOST_DEBT: Final = -1.5
YES_COST: Final = 0.5  # at the full price, a reply that opens with "Yes," would then be still long
MARKED_PRIORITY: Final = 2.2  # of bold or <emphasis>
AGREEING_PRIORITY: Final = 1.5  # of an "okay"
USUAL_PAUSE: Final = 0.4  # before a phrase; the first gets it too, as if it followed another
LONGEST_PAUSE: Final = 1.0  # a longer silence is not speech
PACE_INERTIA: Final = 3.0  # how much real speech it takes to outweigh the estimated pace

# Gaps between strokes.
CLOSEST_STROKES: Final = 0.55
AFTER_REFUSAL: Final = 3.0  # in which a mere emphasis could be read as taking the refusal back
# These are in mean intervals between nods.
SHORTEST_GAP: Final = 0.25
LONGEST_GAP: Final = 1.7
GAP_FILLED_WITHIN: Final[Range] = (1.4, 2.0)

# Which words give cues.
FEWEST_WORDS: Final = 3  # in a phrase that has a word to single out
LONGEST_STRESSED_WORD: Final = 1.4  # an address or a long number has no one stress
UNSPACED_WORD: Final = 3.0  # in scripts without spaces, a whole sentence is one "word"

# Listening.
LISTENING_PER_MINUTE: Final = 10.0
SENTENCE_END_PRIORITY: Final = 2.0
COMMA_PRIORITY: Final = 0.2
LISTENING_DELAY: Final = 0.4  # from the end of the partner's sentence to the stroke
PARTNER_PAUSE: Final = 0.5  # of silence, which ends a sentence that has no punctuation
STALE_CUE: Final = 1.5  # after which a missed cue is let go, if the partner has said more
LISTENING_STRENGTH: Final = 0.5  # at most, as a share of the agent's own agreement

# Shapes, with no style.
AGREE_DEGREES: Final[Range] = (6.0, 8.3)
EMPHASIS_DEGREES: Final[Range] = (3.2, 6.2)
LISTEN_DEGREES: Final[Range] = (3.5, 6.0)
SHAKE_DEGREES: Final[Range] = (6.0, 8.3)
NOD_CYCLE: Final[Range] = (0.33, 0.39)  # of a nod that repeats
SHAKE_CYCLE: Final[Range] = (0.45, 0.55)
SHAKE_REPEATS: Final[Range] = (1.1, 2.2)
SHORTEST_CYCLE: Final = 0.26

# Shapes in a style, as multiples of the person's means.
STYLED_SIZE: Final[Range] = (0.75, 1.15)
STYLED_CYCLE: Final[Range] = (0.9, 1.1)
STYLED_AGREE_SIZE: Final = 1.25
STYLED_AGREE_REPEATS: Final = 0.4  # more, for a person who repeats at all

# Placing a gesture.
OVERHANG: Final = 0.42  # by which it may outlast its phrase
LONGEST_LEAD: Final = 0.5  # by which it may start before the word ahead of its own
NEXT_LEAD: Final = 0.2  # left for the next gesture to reach its stroke
LARGEST_ANGLE: Final = 25.0
QUICKEST_LEAD: Final = 0.1  # from rest to the stroke
FASTEST_LEAD: Final = 220.0  # mean degrees a second on the way there
