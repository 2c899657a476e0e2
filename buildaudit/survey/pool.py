"""Runs one job over many items on any `Executor`, and survives workers that die."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")

Pool = Callable[[], contextlib.AbstractContextManager[tuple[Executor, int]]]
"""Opens an executor, and says how many jobs it runs at once. It is opened anew after a worker's death."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def local_pool(workers: int) -> Iterator[tuple[Executor, int]]:
    # Forking is unsafe beside the progress bar's thread.
    executor = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_prepare)
    try:
        yield executor, workers
    finally:
        executor.shutdown(cancel_futures=True)


def _prepare() -> None:
    """The terminal is the parent's, for progress and for Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for work forever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def run_all(pool: Pool, job: Callable[[str], T], items: Sequence[str]) -> Iterator[tuple[str, T | None]]:
    """Each item with its result, as they finish. The result is None for an item that kills its worker.

    A death fails every job in flight, so those are run again one at a time to find the one to blame.
    """
    waiting = deque(items)
    suspects: deque[str] = deque()
    while waiting or suspects:
        with pool() as (executor, width):
            if blamed := (yield from _until_a_death(executor, 1, job, suspects)):
                yield blamed[0], None
            else:
                suspects.extend((yield from _until_a_death(executor, 3 * width, job, waiting)))


def _until_a_death(
    executor: Executor, width: int, job: Callable[[str], T], waiting: deque[str]
) -> Generator[tuple[str, T], None, list[str]]:
    """Returns the items that were lost."""
    running: dict[Future[T], str] = {}
    lost: list[str] = []
    while running or (waiting and not lost):
        while waiting and not lost and len(running) < width:
            item = waiting.popleft()
            try:
                running[executor.submit(job, item)] = item
            except BrokenExecutor:
                lost.append(item)
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            item = running.pop(future)
            if future.cancelled() or future.exception():
                lost.append(item)
            else:
                yield item, future.result()
    return lost
