"""Running many jobs with progress, on this machine's cores or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from agent_nod_bridge import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

QUICK = 4.0  # seconds of work that are not worth starting processes for


def is_heavy(files: Sequence[Path]) -> bool:
    """Whether reading these is sure to be worth starting processes for."""
    return sum(file.stat().st_size for file in files if file.is_file()) > 30e6


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # processes; by default one a core
    scheduler: str | None = None  # a Dask scheduler's address, in their place

    def map(
        self, work: Callable[[Item], Result], items: Sequence[Item], label: str, slow: bool = False
    ) -> Iterator[Result]:
        """Yield `work(item)` for each item, in order. Unless `slow`, try the first few here."""
        console = Console(stderr=True)
        if not console.is_terminal:  # older versions of a disabled bar still print a line
            yield from self._run(work, items, slow)
            return
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
            yield from progress.track(self._run(work, items, slow), len(items), description=label)

    def _run(
        self, work: Callable[[Item], Result], items: Sequence[Item], slow: bool
    ) -> Iterator[Result]:
        done, began = 0, time.perf_counter()
        while not (slow or self.scheduler) and done < len(items):
            yield work(items[done])
            done += 1
            spent = time.perf_counter() - began
            slow = spent > QUICK / 8 and spent / done * (len(items) - done) > QUICK
        if done < len(items):
            yield from self._spread(work, items[done:])

    def _spread(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        from joblib import Parallel, cpu_count, delayed, parallel_config

        jobs = min(self.jobs or cpu_count(), len(items))
        with ExitStack() as stack:
            if self.scheduler:
                self._connect(stack)
                stack.enter_context(parallel_config(backend="dask"))
            parallel = Parallel(-1 if self.scheduler else jobs, return_as="generator")
            yield from parallel(delayed(work)(item) for item in items)

    def _connect(self, stack: ExitStack) -> None:
        from distributed import Client

        try:
            stack.enter_context(Client(self.scheduler, timeout=10))  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {self.scheduler}") from error
