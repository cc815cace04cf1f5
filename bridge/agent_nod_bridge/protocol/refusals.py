"""Counts and logs refused requests. Only the code is logged, since a message may quote the text."""

import logging
import math
from collections import Counter
from time import monotonic

log = logging.getLogger(__name__)

QUIET_SECONDS = 1.0  # between lines about one code, so that a flood cannot fill the log


class RefusalLog:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._logged: dict[str, float] = {}

    def add(self, code: str) -> None:
        self.counts[code] += 1
        if (now := monotonic()) - self._logged.get(code, -math.inf) >= QUIET_SECONDS:
            self._logged[code] = now
            log.warning("refused a request: %s (%d so far)", code, self.counts[code])
