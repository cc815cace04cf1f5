"""Finds the timed text in a message, by the table of formats, or says what it cannot read."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import msgspec

from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.utterance import validate
from agent_nod_bridge.timings import formats as table
from agent_nod_bridge.timings.formats import Format, Kind
from agent_nod_bridge.timings.fragments import PROGRESS, SPACE, UNTIMED_SPEECH, Fragment
from agent_nod_bridge.timings.subtitles import CLOCK, clock_seconds, read_subtitles

MAX_NESTING = 9
EARLIEST = -0.5  # seconds; an engine that trims silence may start a word just before 0

Message = dict[Any, Any]

_END_NAME = re.compile(r"end|stop|finish|dur", re.IGNORECASE)
_CLOCK = re.compile(CLOCK)


def read_fragments(message: Any, engine: str | None, depth: int = 0) -> Iterator[Fragment]:
    """Read a message, a list of them, JSON or JSON lines that hold them, or subtitles."""
    if depth > MAX_NESTING:
        raise InputError(f"`alignment` is nested more than {MAX_NESTING} deep")
    if type(message) in (str, bytes):
        yield from _read_text(message, engine, depth)
    elif isinstance(message, list | tuple | Iterator):
        for item in message:
            yield PROGRESS
            yield from read_fragments(item, engine, depth + 1)
    elif isinstance(message, dict):
        named = {table.SNAKE_CASE.get(name, name): value for name, value in message.items()}
        yield from _read_map(named, engine, depth)
    elif isinstance(message, int | float):
        raise InputError("`alignment` holds a number where a timing message should be")
    elif message is not None:
        yield from read_fragments(_plain(message), engine, depth)


def _read_text(source: str | bytes, engine: str | None, depth: int) -> Iterator[Fragment]:
    try:
        text = (source.decode() if isinstance(source, bytes) else source).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError("`alignment` holds bytes that are not UTF-8 text") from None
    if text.lstrip()[:1] not in '[{"' and ("-->" in text or text.startswith("WEBVTT")):
        return read_subtitles(text)
    for decode in (msgspec.json.decode, msgspec.json.Decoder().decode_lines):
        try:
            return read_fragments(decode(text), engine, depth)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            problem = error
    raise InputError(f"`alignment` is not JSON, JSON lines, SRT or WebVTT: {problem}")


def _read_map(message: Message, engine: str | None, depth: int) -> Iterator[Fragment]:
    fields = message.keys()
    if not fields.isdisjoint(table.ERRORS) or "type" in fields:
        _raise_reported_error(message)
    if engine is None and (signature := fields & table.SIGNATURES.keys()):
        engine = table.SIGNATURES[signature.pop()]
    if format := _recognise(message, engine):
        if format.text != "words" and _holds(message.get("words")):
            words = read_fragments(message["words"], engine, depth + 1)
            return _words_or_sentence(words, _read(message, format))
        return _read(message, format)
    for format in table.formats_of(engine):
        known = format.may_be_untimed and fields <= format.fields | table.ANNOTATIONS
        if known and _get(message, format.text):
            return _read(message, format)
    if wrapper := _wrapper(message):
        return read_fragments(_unwrap(message, wrapper), engine, depth + 1)
    return _read_wordless(message, engine)


def _raise_reported_error(message: Message) -> None:
    error = next(filter(None, map(message.get, table.ERRORS)), None)
    if error or message.get("type") in ("error", "Error"):
        report = error if isinstance(error, dict) else message
        said = report.get("message") or report.get("description") or error or "no reason given"
        raise InputError(f"`alignment` is the engine's error: {' '.join(str(said)[:200].split())}")


def _recognise(message: Message, engine: str | None) -> Format | None:
    fields = message.keys()
    for format in table.formats_with(engine, table.FIELDS.intersection(fields)):
        text, start = _get(message, format.text), message[format.start.partition(".")[0]]
        if text is None or (format.text == "words" and isinstance(start, int | float)):
            continue  # a segment, whose `words` have their own times
        if not format.fields <= fields:
            for name in filter(_END_NAME.match, map(str, fields)):
                raise InputError(f"`alignment`: beside `{format.start}`, `{name[:40]}` is unknown")
            if isinstance(text, str) and len(text.split(maxsplit=2)) > 1 and "words" not in fields:
                raise InputError("`alignment` has a sentence with no end; ask for word times")
        return format
    return None


def _wrapper(message: Message) -> str | None:
    filled = [name for name in table.WRAPPERS if name in message and _holds(message[name])]
    if isinstance(message.get("alignment"), str):
        return "alignment"
    # WhisperX leaves the sentences that it could not align out of `word_segments`.
    if "word_segments" in filled and _get(message, "segments.0.words") is not None:
        return "segments"
    return filled[0] if filled else None


def _holds(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return bool(value)
    return not (value is None or isinstance(value, str | bytes | int | float))


def _unwrap(message: Message, wrapper: str) -> Any:
    inner = message[wrapper]
    if wrapper in table.PROVISIONAL and message.get(table.PROVISIONAL[wrapper]) is False:
        return None
    if wrapper == "channels" and isinstance(inner, list) and len(inner) > 1:
        raise InputError(f"`alignment` has {len(inner)} `channels`; pass the agent's own")
    return inner[0] if wrapper in table.RANKED and isinstance(inner, list) else inner


def _words_or_sentence(
    words: Iterator[Fragment], sentence: Iterator[Fragment]
) -> Iterator[Fragment]:
    """A segment's words if any of them is timed, and otherwise the segment itself."""
    untimed = []
    for word in words:
        untimed.append(word)
        if word.start is not None:
            yield from untimed
            yield from words
            return
        yield PROGRESS
    yield from sentence


def _read_wordless(message: Message, engine: str | None) -> Iterator[Fragment]:
    """Pass over audio and news of the stream, unless something in it might be timing."""
    fields = message.keys()
    speech = any(message[name] is not None for name in fields & table.SPEECH)
    unread = [name for name in fields - table.SPEECH - table.STATUS if _holds(message[name])]
    kind = message.get("type")
    if isinstance(kind, str) and kind in table.STATUS_TYPES:
        return iter(())
    if speech and not unread:
        return iter([UNTIMED_SPEECH])
    empty = fields & {*table.SPEECH, *table.STATUS, *table.WRAPPERS}
    if empty and not (unread or message.get("text") or message.get("transcript")):
        return iter(())
    whose = "any engine that we know" if engine is None else "that `engine`"
    seen = " ".join(", ".join(map(str, message))[:120].split()) or "none"
    raise InputError(f"`alignment` has no word times of {whose}; its fields are: {seen}")


def _read(message: Message, format: Format) -> Iterator[Fragment]:
    kind = _kind(message, format)
    if kind == "other":
        yield UNTIMED_SPEECH
        return
    names = format.text, format.start, format.end or format.duration
    text, start, end = [_plain(_get(message, name), name) for name in names]
    rows = _rows(names, [text, start, end]) if isinstance(text, list) else [(text, start, end)]
    for index, (text, start, end) in enumerate(rows):
        if not isinstance(text, str):
            raise InputError(f"`alignment`, field `{format.text}`: expected text")
        start, end = _seconds(start, format.start, format), _seconds(end, names[2], format)
        if end is not None and (start is None or format.duration):
            end = None if start is None else start + end
        fragment = Fragment(text, start, end, wall_clock=format.wall_clock)
        if format.unit == "character":
            fragment.continues, fragment.restart = True, "never" if index else "chunk"
        elif format.unit == "token":
            fragment.continues, fragment.restart = "whitespace" in message, "token"
        else:  # Whisper opens each word with a space, and cuts "well-known" and "3.50" at the mark
            fragment.continues = format.text == "word" and len(text) > 1 and text[0] in "-.,"
        fragment.spare = kind == "sentence"
        yield fragment
    if message.get("whitespace"):
        yield SPACE


def _rows(names: tuple[str, ...], columns: list[Any]) -> Iterator[tuple[Any, ...]]:
    for name, column in zip(names, columns, strict=True):
        if not isinstance(column, list):
            raise InputError(f"`alignment`, field `{name}`: expected a list")
    if len(set(map(len, columns))) > 1:
        raise InputError(f"`alignment`: the lists {', '.join(names)} differ in length")
    return zip(*columns, strict=True)


def _kind(message: Message, format: Format) -> Kind:
    field = format.kind or "type"
    if (value := message.get(field)) is None:
        return "word"
    # Azure's is an enum, its number, or a name: "WordBoundary", "SpeechSynthesisBoundaryType.Word".
    name = str(_plain(value, field))
    kind = table.KINDS.get(name.rpartition(".")[2].strip().lower().removesuffix("boundary"))
    if kind is None and format.kind:
        raise InputError(f"`alignment`, field `{field}`: there is no mark {name[:40]!r}")
    return kind or "word"


def _seconds(value: Any, name: str, format: Format) -> float | None:
    if value is None:
        return None
    try:
        if type(value) not in (int, float):
            value = validate(value, str | float)  # type: ignore[arg-type]
            if isinstance(value, str) and (spelt := _spelt_seconds(value)) is not None:
                value = spelt * format.per_second
        seconds = float(value) / format.per_second
    except (ValueError, OverflowError):
        seconds = float("nan")
    if not EARLIEST <= seconds < 1e10:
        raise InputError(f"`alignment`, field `{name}`: {str(value)[:40]!r} is not a time")
    if 0 < seconds < 0.001 and format.per_second > 1 and format.unit == "word":
        raise InputError(
            f"`alignment`, field `{name}`: {value} is too small for a unit of "
            f"1/{format.per_second:,.0f} s; pass the engine's times as they come"
        )
    return max(seconds, 0.0)


def _spelt_seconds(text: str) -> float | None:
    """A time that says its unit: a `timedelta` as it is sent or printed, or protobuf's "1.5s"."""
    if text.startswith("P"):
        return msgspec.convert(text, timedelta).total_seconds()
    if _CLOCK.fullmatch(text):
        return clock_seconds(text)
    return float(text[:-1]) if text.endswith("s") else None


def _get(message: Message, path: str) -> Any:
    if "." not in path:
        return message.get(path)
    root, *steps = path.split(".")
    value = message.get(root)
    for step in steps:
        value = _plain(value, root)
        if isinstance(value, list | tuple) and step.isdigit() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _plain(value: Any, field: str = "") -> Any:
    """An SDK's object as it would arrive over the wire."""
    if value is None or type(value) in (str, int, float, list, dict):
        return value
    try:
        plain = validate(value, object)
    except InputError as error:
        where = f"`alignment`, field `{field}`" if field else "`alignment`"
        raise InputError(f"{where}: {error}") from None
    return list(plain) if isinstance(plain, tuple) else plain
