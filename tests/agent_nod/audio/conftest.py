from functools import cache

import pytest

from agent_nod.training.audio.voices import synthesise


@pytest.fixture(scope="session")
def say():
    """`say(text, voice)` gives samples, their rate and each word's true span."""
    return cache(lambda text, voice="flite:rms": synthesise(voice, text))
