"""A plan: the spoken words and the head's gestures.

Times are seconds from the start of the utterance's audio. Angles are degrees: positive pitch is
chin down, and positive yaw and roll go toward the agent's own left.
"""

from typing import Literal

from msgspec import Struct, field

Kind = Literal["nod", "shake"]
Function = Literal["agree", "emphasis", "negate", "listen"]
StateName = Literal["idle", "listening", "thinking"]
Move = tuple[float, float, float, float, float]  # start, end, and the turn in pitch, yaw and roll
Size = tuple[float, float, float]  # for pitch, yaw and roll

USUAL_SIZE: Size = (1.0, 1.0, 1.0)


class Word(Struct, omit_defaults=True, repr_omit_defaults=True, gc=False):
    """A spoken word. The fields after `end` are filled by `explain`."""

    text: str
    start: float
    end: float
    pos: str | None = None
    np_start: bool | None = None
    vp_start: bool | None = None
    sentence_start: bool | None = None
    key: bool | None = None
    act: str | None = None
    hmm: float | None = None
    score: float | None = None


class Gesture(Struct, gc=False):
    """`repeats` cycles on `words[word]`; the first and largest peak is at `stroke`."""

    kind: Kind
    function: Function
    word: int | None  # None if there was audio and no text
    start: float
    stroke: float
    end: float
    amplitude: float
    repeats: int
    confidence: float


class Angles(Struct):
    """Head angles; sample i is at `start + i / fps`."""

    start: float
    fps: float
    pitch: list[float]
    yaw: list[float]
    roll: list[float]

    def extend(self, later: "Angles") -> None:
        self.pitch += later.pitch
        self.yaw += later.yaw
        self.roll += later.roll


class Plan(Struct, omit_defaults=True, repr_omit_defaults=True):
    words: list[Word]
    gestures: list[Gesture]
    angles: Angles | None = None
    moves: list[Move] = field(default_factory=list)  # the ambient motion
    idle: Size = USUAL_SIZE  # multiplies the motion between utterances
    heard: tuple[float, float] | None = None  # with no words, the start and end of its speech

    @property
    def speech(self) -> tuple[float, float] | None:
        """When the speech that this plan covers starts and ends."""
        return (self.words[0].start, self.words[-1].end) if self.words else self.heard

    def extend(self, later: "Plan") -> None:
        """Append the next part of a streamed utterance."""
        self.words += later.words
        self.gestures += later.gestures
        self.moves += later.moves
        self.idle = later.idle
        if later.heard:
            self.heard = (self.heard or later.heard)[0], later.heard[1]
        if later.angles:
            self.angles = self.angles or Angles(later.angles.start, later.angles.fps, [], [], [])
            self.angles.extend(later.angles)
