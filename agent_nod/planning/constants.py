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
LONGEST_GAP: Final = 2.1
GAP_FILLED_WITHIN: Final[Range] = (1.6, 2.4)

# Which words give cues.
FEWEST_WORDS: Final = 3  # in a phrase that has a word to single out
LONGEST_STRESSED_WORD: Final = 1.4  # an address or a long number has no one stress
UNSPACED_WORD: Final = 3.0  # in a script that we cannot cut, such as Thai, a clause is one "word"
COURTESY_STRENGTH: Final = 0.3  # of a greeting or thanks, as a share of a stressed word's
SOMBRE_STRESS: Final = 0.6  # what grief and bad news leave of a word's beat

# Listening.
LISTENING_PER_MINUTE: Final = 10.0
SENTENCE_END_PRIORITY: Final = 2.0
COMMA_PRIORITY: Final = 0.2
RUN_ON: Final = 20  # words into a sentence, before which a nod waits for its end
FEWEST_HEARD: Final = 3  # words, from which an unfinished sentence can be judged
TILT_DEGREES: Final = 3.0  # of roll, at a question or distress
TILT_TIMES: Final = (0.001, 0.8, 3.3, 5.3)  # it starts, is reached, is left and is over
QUESTION_LINGERS: Final = 15  # words, within which a nod could still be read as its answer
LISTENING_DELAY: Final = 0.4  # from the end of the partner's sentence to the stroke
PARTNER_PAUSE: Final = 0.5  # of silence, which ends a sentence that has no punctuation
STALE_CUE: Final = 1.5  # after which a missed cue is let go, if the partner has said more
LISTENING_STRENGTH: Final = 0.5  # at most, as a share of the agent's own agreement

# Shapes, with no style.
AGREE_DEGREES: Final[Range] = (6.0, 8.3)
EMPHASIS_DEGREES: Final[Range] = (4.0, 6.5)
LISTEN_DEGREES: Final[Range] = (3.0, 4.6)
SHAKE_DEGREES: Final[Range] = (6.0, 8.3)
NOD_CYCLE: Final[Range] = (0.33, 0.39)  # of a nod that repeats
SHAKE_CYCLE: Final[Range] = (0.45, 0.55)
SHAKE_REPEATS: Final[Range] = (1.1, 2.2)
SHORTEST_CYCLE: Final = 0.26

# Shapes in a style, as multiples of the person's means.
STYLED_SIZE: Final[Range] = (0.75, 1.15)
STYLED_CYCLE: Final[Range] = (0.9, 1.1)
STYLED_LISTEN_SIZE: Final = 0.7
STYLED_AGREE_SIZE: Final = 1.25
STYLED_AGREE_REPEATS: Final = 0.4  # more, for a person who repeats at all

# Placing a gesture.
OVERHANG: Final = 0.42  # by which it may outlast its phrase
LONGEST_LEAD: Final = 0.3  # by which any motion may start before the last word has ended
SENTENCE_LEAD: Final = 0.1  # the same, after a sentence
NEXT_LEAD: Final = 0.2  # left for the next gesture to reach its stroke
LARGEST_ANGLE: Final = 25.0
QUICKEST_LEAD: Final = 0.1  # from rest to the stroke
FASTEST_LEAD: Final = 220.0  # mean degrees a second on the way there

# Postures. Holds are multiples of the style's, and sizes of its standard deviations.
LARGEST_POSTURE: Final = 8.0  # degrees of standard deviation, whatever `gain` and `ambient` ask
WIDEST_YAW: Final = 12.0  # the same, in a style whose own yaw is wider than that
EDGE_PAUSE: Final = 0.15  # which starts a phrase, even with no comma
SHORTEST_HOLD: Final = 0.6
LONGEST_HOLD: Final = 1.3  # after which it changes within a phrase
SHIFT_SECONDS: Final[Range] = (0.38, 0.62)
SHIFT_LEAD: Final = 0.22  # by which a change starts before its word
POSTURE_CONTRAST: Final = -0.2  # the share of a posture that stays in the next
TURN_KEPT: Final = 0.65  # the same, for yaw
TURN_ADDED: Final = 0.9
OPENING_LIFT: Final = 0.4
CADENCE_SHARE: Final = 0.55  # of statements, on whose last word the chin comes down
CADENCE_DROP: Final = 0.8
QUESTION_WORDS: Final = 3  # at its end, over which the head lifts and tilts
QUESTION_LIFT: Final = 1.5
QUESTION_TILT: Final = 2.0
QUESTION_HELD: Final = 0.5
RETURN_SECONDS: Final = 0.9  # to rest, after the last word
LARGEST_IDLE: Final = 4.0  # times the usual motion between utterances

# Beats, and the drift between them.
LARGEST_BEAT: Final = 6.0
LEAST_STRESS: Final = 0.3
BEAT_SECONDS: Final[Range] = (0.15, 0.24)
RECOVERY: Final = 2.2  # times as long as the beat
CLOSEST_BEATS: Final = 0.3
BEAT_SPACING: Final = 0.55  # within a very long word
MOST_BEATS: Final = 400  # in one word
RELAXED: Final = 0.96  # what is left of a posture after each beat or drift
WANDER: Final = (1.1, 2.6, 3.4)  # the width of a drift in pitch, yaw and roll, in beats
DRIFT_SECONDS: Final = 0.8
SHORTEST_DRIFT: Final = 0.25
DRIFT_OVERLAP: Final = 0.2  # with the move before, so that the head never quite stops
MOST_DRIFTS: Final = 60  # in one silence
QUIET_BEFORE: Final = 0.35  # a gesture's stroke: words that end within it get no beat or posture
GESTURE_OVERLAP: Final = 0.1  # by which a beat may start before a gesture is over

# The agent's voice. Its emphasis is about 0 for an ordinary word, and 1 for one clearly stressed.
VOWEL_LAG: Final = 0.03  # from the middle of the stressed vowel to the stroke
PRIORITY_BY_VOICE: Final = 1.5
MOST_VOICE_PRIORITY: Final = 2.1
TEXT_SAY: Final = 0.35  # how much the stress that the text predicts adds to the voice's
USUAL_STRESS: Final = 0.8  # of a content word, by the text
STRENGTH_BY_VOICE: Final = 0.7  # of a nod
STRESS_BY_VOICE: Final = 0.6  # of a beat
MOST_STRESS: Final = 1.4
SYLLABLE_STRESS: Final = 0.55  # of any accent that is heard with no text
AROUND_SYLLABLE: Final[Range] = (0.2, 0.3)  # how long before and after its peak it counts as speech

# The partner's voice.
SHORTEST_STRETCH: Final = 0.7  # of speech whose end gets a nod
PAUSE_PRIORITY: Final = 1.0
SLIGHT_DEGREES: Final = 2.0  # the words are unknown, so it must not read as a yes
SLIGHT_ROOM: Final = 0.22  # after its stroke, which leaves one cycle
