"""What each speech engine's timing message looks like, recognised by its fields."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import msgspec

from agent_nod_bridge.errors import InputError
from agent_nod_bridge.utterance import validate

MAX_NESTING = 4

Message = dict[str, Any]
_Time = Annotated[float, msgspec.Meta(ge=0, le=1e19)] | None  # in any unit, but finite


class Piece(NamedTuple):
    """A word, or part of one, with times in seconds. Blank text separates words."""

    text: str
    start: float | None = None
    end: float | None = None
    continues: bool = False  # it extends the piece before, unless a blank came between
    chunk_start: bool = False  # times may count from here
    wall_clock: bool = False  # times count from some moment before the utterance


NOTHING = Piece("", continues=True)  # marks progress through a list whose items may hold no word


def elevenlabs(message: Message) -> Iterator[Piece]:
    names = "characters", "character_start_times_seconds", "character_end_times_seconds"
    for index, (text, start, end) in enumerate(_columns(message, names)):
        yield Piece(text, start, end, continues=True, chunk_start=index == 0)


def elevenlabs_websocket(message: Message) -> Iterator[Piece]:
    names = "chars", "charStartTimesMs", "charDurationsMs"
    if "char_start_times_ms" in message:
        names = "chars", "char_start_times_ms", "char_durations_ms"
    for index, (text, start, length) in enumerate(_columns(message, names)):
        yield Piece(text, *_span(start, length, 1e3), continues=True, chunk_start=index == 0)


def polly(mark: Message) -> Iterator[Piece]:
    kind = _text(mark, "type").strip().lower()
    if kind not in ("word", "sentence", "viseme", "ssml"):
        raise InputError(f"`alignment`, field `type`: Polly has no mark {kind[:40]!r}")
    if kind == "word":  # its `start` and `end` are byte offsets
        yield Piece(_text(mark, "value"), *_span(_time(mark, "time"), None, 1e3))


def azure(event: Message) -> Iterator[Piece]:
    if "sentence" not in str(event.get("boundaryType", "")).lower():
        ticks = _time(event, "audioOffset"), _time(event, "duration")
        yield Piece(_text(event, "text"), *_span(*ticks, 1e7))


def cartesia(message: Message) -> Iterator[Piece]:
    for text, start, end in _columns(message, ("words", "start", "end")):
        yield Piece(text, start, end)


def whisper(word: Message) -> Iterator[Piece]:
    text = _text(word, "word")
    # Whisper opens each word with a space, and cuts "well-known" and "3.50" before the mark.
    continues = len(text) > 1 and text[0] in "-.,"
    yield Piece(text, _time(word, "start"), _time(word, "end"), continues)


def kokoro(token: Message) -> Iterator[Piece]:
    spaced = "whitespace" in token
    yield Piece(_text(token, "text"), _time(token, "start_ts"), _time(token, "end_ts"), spaced)
    if token.get("whitespace"):
        yield Piece(" ")


def pipecat(frame: Message) -> Iterator[Piece]:
    yield Piece(_text(frame, "text"), *_span(_time(frame, "pts"), None, 1e9), wall_clock=True)


def plain(word: Message) -> Iterator[Piece]:
    yield Piece(_text(word, "text"), _time(word, "start"), _time(word, "end"))


# The first entry whose fields are all present wins.
_READERS = [
    ({"characters"}, elevenlabs),
    ({"chars"}, elevenlabs_websocket),
    ({"time", "value"}, polly),
    ({"audioOffset"}, azure),
    ({"word"}, whisper),
    ({"text", "start_ts"}, kokoro),
    ({"text", "pts"}, pipecat),
]
_WRAPPERS = "alignment", "word_timestamps", "word_segments", "segments", "words", "tokens"
_AUDIO_ONLY = {"audio", "audio_base64", "isFinal", "done"}


def read_pieces(message: Any, depth: int = 0) -> Iterator[Piece]:
    """Read a message, a list of them, or JSON or JSON lines that hold them."""
    if depth > 2 * MAX_NESTING:
        raise InputError(f"`alignment` is nested more than {MAX_NESTING} deep")
    if isinstance(message, str | bytes):
        message = _parse(message)
    if isinstance(message, list | tuple):
        for item in message:
            yield NOTHING
            yield from read_pieces(item, depth + 1)
    elif isinstance(message, dict):
        yield from _read_map(message, depth)
    elif message is not None:
        raise InputError(f"`alignment` holds a {type(message).__name__}, not a timing message")


def _read_map(message: Message, depth: int) -> Iterator[Piece]:
    for fields, reader in _READERS:
        if fields <= message.keys():
            return reader(message)
    if "words" in message and isinstance(message.get("start"), list):
        return cartesia(message)
    for name in _WRAPPERS:
        if name == "tokens" and "seek" in message:
            raise InputError("`alignment` has segments but no words; ask Whisper for word times")
        if name in message:
            return read_pieces(message[name], depth + 1)
    if "text" in message and "start" in message:
        return plain(message)
    if _AUDIO_ONLY & message.keys():
        return iter(())
    fields_seen = ", ".join(map(str, message))[:120]
    raise InputError(f"`alignment` is from no engine that we know; its fields are: {fields_seen}")


def _parse(text: str | bytes) -> Any:
    for decode in (msgspec.json.decode, msgspec.json.Decoder().decode_lines):
        try:
            return decode(text)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            problem = error
    raise InputError(f"`alignment` is neither JSON nor JSON lines: {problem}")


def _field(message: Message, name: str, kind: Any) -> Any:
    try:
        return validate(message.get(name), kind)
    except InputError as error:
        raise InputError(f"`alignment`, field `{name}`: {error}") from None


def _text(message: Message, name: str) -> str:
    return str(_field(message, name, str))


def _time(message: Message, name: str) -> float | None:
    time: float | None = _field(message, name, _Time)
    return time


def _columns(
    message: Message, names: tuple[str, str, str]
) -> Iterator[tuple[str, float | None, float | None]]:
    kinds = list[str], list[_Time], list[_Time]
    columns = [_field(message, name, kind) for name, kind in zip(names, kinds, strict=True)]
    if len(set(map(len, columns))) > 1:
        raise InputError(f"`alignment`: the lists {', '.join(names)} differ in length")
    return zip(*columns, strict=True)


def _span(
    start: float | None, length: float | None, per_second: float
) -> tuple[float | None, float | None]:
    if start is None:
        return None, None
    return start / per_second, None if length is None else (start + length) / per_second
