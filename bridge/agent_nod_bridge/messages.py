"""The wire protocol, version 1, as docs/protocol.md describes it."""

from typing import Annotated, Any, TypeVar, cast

import msgspec
from msgspec import Meta, Struct

from agent_nod_bridge.protocol.audio import with_pcm
from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.plan import Angles, Plan, Size, StateName
from agent_nod_bridge.protocol.utterance import (
    Label,
    MotionOptions,
    Options,
    Seconds,
    TimedWord,
    Utterance,
    to_plain,
    validate,
)

VERSION = 1
DEFAULT_SERVER = "tcp://127.0.0.1:5870"
DEFAULT_EVENTS = "tcp://127.0.0.1:5871"
MAX_MESSAGE_BYTES = 8 * 2**20
# An empty list is one byte on the wire and sixty in memory, so the bytes that could open a map or
# a list are counted before decoding. The longest real utterance has about half this many.
MAX_CONTAINERS = 1_000_000
_NOT_CONTAINERS = bytes(set(range(256)) - {*range(0x80, 0xA0), *range(0xDC, 0xE0)})
_STRING_HEADER_BYTES, _LONG_STRING = {0xD9: 2, 0xDA: 3, 0xDB: 5}, b"\xdb"

# No "/", or one agent's topic could be a prefix of another's.
Agent = Annotated[str, Meta(max_length=256, pattern="^[^/]+$")]

T = TypeVar("T")


class Message(Struct, kw_only=True, omit_defaults=True, repr_omit_defaults=True, tag_field="type"):
    v: int


class Speak(Utterance, kw_only=True, tag_field="type", tag="speak"):
    v: int
    agent: Agent = "default"
    id: Label | None = None
    hold: bool = False


class Addressed(Message, kw_only=True):
    agent: Agent = "default"
    id: Label | None = None


class Listen(Options, kw_only=True, tag_field="type", tag="listen"):
    v: int
    agent: Agent = "default"
    id: Label | None = None
    words: list[TimedWord] = msgspec.field(default_factory=list)
    audio: bytes | None = None
    now: Seconds | None = None
    final: bool = True

    def __post_init__(self) -> None:
        for name in ("act", "scorer", "fps", "explain", "timed", "engine"):
            if getattr(self, name):
                raise InputError(f"`{name}` has no meaning for `listen`")


class State(MotionOptions, kw_only=True, tag_field="type", tag="state"):
    v: int
    agent: Agent = "default"
    id: Label | None = None
    state: StateName


class Play(Addressed, kw_only=True, tag="play"):
    at: Seconds = 0.0


class Pause(Addressed, kw_only=True, tag="pause"):
    pass


class Cancel(Addressed, kw_only=True, tag="cancel"):
    pass


class Ping(Addressed, kw_only=True, tag="ping"):
    pass


class Answer(Message, kw_only=True):
    agent: str
    id: str | None


class PlanMessage(Plan, kw_only=True, tag_field="type", tag="plan"):
    """The reply to `speak` and `listen` and, with `seq`, their event. Only `listen` sets `now`."""

    v: int
    agent: str
    id: str | None
    final: bool
    hold: bool = False
    now: float | None = None
    seq: int | None = None


class Ok(Answer, kw_only=True, tag="ok"):
    idle: Size | None = None  # these two answer `state`, as in its event
    angles: Angles | None = None


class Pong(Answer, kw_only=True, tag="pong"):
    run: str
    versions: dict[str, str]
    styles: list[str]
    counts: dict[str, int]
    latency_ms: dict[str, float]
    refusals: dict[str, int] = msgspec.field(default_factory=dict)  # by code


class Error(Answer, kw_only=True, tag="error"):
    code: str
    message: str


class StateEvent(Answer, kw_only=True, tag="state"):
    state: StateName
    idle: Size
    angles: Angles | None = None  # a loop, if the request had `fps`
    seq: int


class PlayEvent(Answer, kw_only=True, tag="play"):
    at: float
    seq: int


class PauseEvent(Answer, kw_only=True, tag="pause"):
    seq: int


class CancelEvent(Answer, kw_only=True, tag="cancel"):
    seq: int


class Welcome(Message, kw_only=True, tag="welcome"):
    run: str


AgentRequest = Speak | Listen | State | Play | Pause | Cancel
Request = AgentRequest | Ping
Reply = PlanMessage | Ok | Pong | Error
AgentEvent = PlanMessage | StateEvent | PlayEvent | PauseEvent | CancelEvent
Event = AgentEvent | Welcome

encode = msgspec.msgpack.Encoder(enc_hook=to_plain).encode
decode_reply = msgspec.msgpack.Decoder[Reply](Reply).decode
decode_event = msgspec.msgpack.Decoder[Event](Event).decode
_decode_request = msgspec.msgpack.Decoder[Request](Request).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError, OverflowError)


class _Envelope(Struct):
    """The fields that are read even from a request that cannot be, left undecoded."""

    v: msgspec.Raw = msgspec.Raw()
    agent: msgspec.Raw = msgspec.Raw()
    id: msgspec.Raw = msgspec.Raw()
    audio: msgspec.Raw = msgspec.Raw()


def as_request(fields: dict[str, Any]) -> AgentRequest:
    request: AgentRequest = validate({"v": VERSION, **fields}, cast(Any, AgentRequest))
    return request


def event_for(request: AgentRequest, reply: PlanMessage | Ok) -> AgentEvent | None:
    """The event that follows a request and its reply, if any. It has yet to get its `seq`."""
    if isinstance(reply, PlanMessage):
        return reply if reply.final or reply.speech or reply.gestures or reply.moves else None
    fields: dict[str, Any] = {"v": VERSION, "agent": reply.agent, "id": reply.id, "seq": 0}
    match request:
        case State(state=state) if reply.idle:
            return StateEvent(**fields, state=state, idle=reply.idle, angles=reply.angles)
        case Play(at=at):
            return PlayEvent(**fields, at=at)
        case Pause():
            return PauseEvent(**fields)
    return CancelEvent(**fields)


def encode_request(fields: dict[str, Any]) -> bytes:
    """`text` may begin or end with half of a surrogate pair, as JavaScript cuts an emoji."""
    if isinstance(text := fields.get("text"), str) and not text.isascii():
        data = text.encode(errors="surrogatepass")
        fields = fields | {"text": msgspec.Raw(_LONG_STRING + len(data).to_bytes(4) + data)}
    try:
        return encode(with_pcm(fields))
    except (TypeError, UnicodeError, RecursionError, OverflowError) as error:
        raise InputError(f"this request cannot be sent: {error}") from None


def decode_request(data: bytes) -> Request:
    """Decode a request, or raise an InputError whose `code` and message are fit for the reply."""
    if len(data) > MAX_MESSAGE_BYTES:
        raise InputError(f"a message may have {MAX_MESSAGE_BYTES:,} bytes at most", "too_large")
    if len(data) > MAX_CONTAINERS and _count_containers(data) > MAX_CONTAINERS:
        raise InputError(
            f"a message may hold {MAX_CONTAINERS:,} maps and lists at most", "too_large"
        )
    try:
        try:
            request = _decode_request(data)
        except msgspec.ValidationError:
            raise
        except (UnicodeError, msgspec.DecodeError):  # which one depends on msgspec's version
            request = _decode_cut_text(data)
    except _UNREADABLE as error:
        _check_version(_salvage(data, "v", int, VERSION))
        raise InputError(str(error)[:300]) from None
    _check_version(request.v)
    return request


def refusal(data: bytes, code: str, message: str) -> Error:
    """The reply to a request that failed, addressed as far as the request can be read."""
    agent, name = _salvage(data, "agent", Label, "default"), _salvage(data, "id", Label, None)
    return Error(v=VERSION, agent=agent, id=name, code=code, message=message)


def topic(agent: str) -> bytes:
    return f"{agent}/".encode()


def _count_containers(data: bytes) -> int:
    audio = _salvage(data, "audio", bytes, b"")
    return len(data.translate(None, _NOT_CONTAINERS)) - len(audio.translate(None, _NOT_CONTAINERS))


def _decode_cut_text(data: bytes) -> Request:
    fields = msgspec.msgpack.decode(data, type=dict[str, msgspec.Raw])
    text = bytes(fields.pop("text", b"\xa0"))
    request = _decode_request(encode(fields))
    if isinstance(request, Speak):
        header = _STRING_HEADER_BYTES.get(text[0], 1)
        request.text = text[header:].decode(errors="surrogatepass")
    return request


def _check_version(version: int) -> None:
    if version != VERSION:
        raise InputError(f"`v` is {version}; this server speaks {VERSION}", "unsupported_version")


def _salvage(data: bytes, field: str, kind: Any, default: T) -> T:
    try:
        raw = getattr(msgspec.msgpack.decode(data, type=_Envelope), field)
        value: T = msgspec.msgpack.decode(raw, type=kind)
    except _UNREADABLE:
        return default
    return value
