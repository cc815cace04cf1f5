"""The demo's voice. Piper is GPL, so nothing else in the service imports this."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from agent_nod_bridge import InputError

HUB = "rhasspy/piper-voices"
EXAMPLE = "en_US-ljspeech-medium"
MAX_CHARACTERS = 1000  # the page asks for a sentence at a time


def voice_files(voice: str) -> tuple[str, str]:
    """The model and its settings, for an `.onnx` file or a name from Piper's hub."""
    if voice.lower().endswith(".onnx"):
        for path in (voice, f"{voice}.json"):
            if not Path(path).is_file():
                raise InputError(f"{path} is missing; a Piper voice is an .onnx and its .onnx.json")
        return voice, f"{voice}.json"
    if not (named := re.fullmatch(r"([a-z]+)_[A-Z]+-\w+-\w+", voice)):
        raise InputError(f"{voice!r} is neither an .onnx file nor a name such as {EXAMPLE}")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    stem = f"{named[1]}/{voice.replace('-', '/')}/{voice}.onnx"
    try:
        return hf_hub_download(HUB, stem), hf_hub_download(HUB, f"{stem}.json")
    except (EntryNotFoundError, HfHubHTTPError):
        raise InputError(
            f"could not get {voice} from https://huggingface.co/{HUB}; check the name and network"
        ) from None


class Voice:
    """Answers the page's `voice` requests: with `text` its speech, and always the voice's name."""

    def __init__(self, voice: str | None) -> None:
        self._name = voice and Path(voice).name.removesuffix(".onnx")
        self._piper = None if voice is None else _load(voice)
        self._thread = ThreadPoolExecutor(1)  # Piper's phonemiser takes one text at a time

    async def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        reply, text = {"v": 1, "type": "voice", "name": self._name}, request.get("text")
        if text is None or not self._piper:
            return reply
        if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
            raise InputError(f"the voice takes a text of up to {MAX_CHARACTERS:,} characters")
        audio = await asyncio.wrap_future(self._thread.submit(_say, self._piper, text))
        return reply | {"audio": audio, "sample_rate": self._piper.config.sample_rate}


def _load(voice: str) -> Any:
    from piper import PiperVoice

    files = voice_files(voice)
    try:
        piper = PiperVoice.load(*files)
        _say(piper, "Hello.")  # the first speech is slow
    except Exception as error:  # ONNX Runtime's errors have no other base
        raise InputError(f"{voice} is not a Piper voice ({type(error).__name__})") from None
    return piper


def _say(piper: Any, text: str) -> bytes:
    return b"".join(chunk.audio_int16_bytes for chunk in piper.synthesize(text))
