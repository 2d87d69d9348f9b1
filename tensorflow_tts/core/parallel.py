"""An ordered map over worker processes, in memory that does not grow with the input."""

import collections
import contextlib
import itertools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

from tensorflow_tts.core.errors import RunError, SettingsError

T = TypeVar("T")
R = TypeVar("R")

# Starting a worker takes about as long as this many clips do.
_FEW_ITEMS = 64
_CHUNKS_AHEAD = 3
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

_function: Callable[[Any], Any]  # Set once in each worker.


def ordered_map(
    function: Callable[[T], R],
    items: Iterable[T],
    *,
    workers: int | None = None,
    chunk_size: int = 16,
) -> Generator[R, None, None]:
    """Yield `function(item)` for each item, in order.

    Workers are fresh interpreters that do not import the caller's script, so the caller may have
    TensorFlow loaded and needs no `__main__` guard. They end when the caller does, however it
    ends. One worker, or a few items, run in this process. BLAS has one thread either way, so
    that results do not depend on the number of workers.

    Args:
        function: Sent to each worker once, so it may carry settings as a `functools.partial`.
        items: Drawn lazily, a few chunks ahead of the results.
        workers: Number of processes. The default is the number of cores that we may use.
        chunk_size: Items sent to a worker at a time.
    """
    import loky
    from threadpoolctl import ThreadpoolController

    if workers is not None and workers < 1:
        raise SettingsError(f"--workers must be 1 or more, not {workers}.")
    workers = workers or loky.cpu_count()
    items = iter(items)
    head = list(itertools.islice(items, max(_FEW_ITEMS + 1, workers * chunk_size)))
    items = itertools.chain(head, items)
    # A daemon process, such as a worker of the caller's own pool, may not have children.
    if workers == 1 or len(head) <= _FEW_ITEMS or multiprocessing.current_process().daemon:
        pools = ThreadpoolController()
        for item in items:
            with pools.limit(limits=1, user_api="blas"):
                result = function(item)
            yield result
    else:
        chunks = iter(lambda: list(itertools.islice(items, chunk_size)), [])
        yield from _map_in_workers(function, chunks, min(workers, -(-len(head) // chunk_size)))


def _map_in_workers(
    function: Callable[[T], R], chunks: Iterator[list[T]], workers: int
) -> Iterator[R]:
    import loky

    lifeline, our_end = multiprocessing.Pipe(duplex=False)
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(function, lifeline), env=_ONE_THREAD
    )
    pending: collections.deque[Any] = collections.deque()
    try:
        futures = (pool.submit(_run_chunk, chunk) for chunk in chunks)
        pending.extend(itertools.islice(futures, _CHUNKS_AHEAD * workers))
        while pending:
            yield from pending[0].result()
            pending.popleft()
            pending.extend(itertools.islice(futures, 1))
    except loky.BrokenProcessPool as error:
        raise RunError(
            "A worker process died, perhaps for lack of memory. Try again with fewer workers."
        ) from error
    finally:
        pool.shutdown(kill_workers=bool(pending))
        our_end.close()
        lifeline.close()


def _start_worker(function: Callable[[Any], Any], lifeline: Any) -> None:
    global _function
    _function = function
    # Ctrl-C reaches the whole process group. The parent reports it and ends the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()


def _exit_with_parent(lifeline: Any) -> None:
    # Nothing is ever sent: the read ends when the system closes the dead parent's end.
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def _run_chunk(chunk: list[Any]) -> list[Any]:
    return [_function(item) for item in chunk]
