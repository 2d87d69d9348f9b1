"""Running a PyTorch model in a process of its own, since it can crash beside TensorFlow."""

import contextlib
import functools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from tqdm import tqdm

from tensorflow_tts.core.errors import InputError, RunError
from tensorflow_tts.core.quiet import silencing_enabled

_Model = TypeVar("_Model")


@contextlib.contextmanager
def torch_process(name: str, load: Callable[[], _Model]) -> Iterator[_Model]:
    """Call `load` in a new process, and yield a proxy whose methods are those of its result.

    Args:
        name: What begins a message about the model, such as "The recogniser".
        load: It is pickled, as are the methods' arguments and results.
    """
    # A daemon process, such as a worker of the caller's own pool, may not have children.
    if multiprocessing.current_process().daemon:
        yield load()
        return
    from loky.backend import get_context

    context = get_context("loky")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(name, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        _ask(name, ours, load)
        yield cast(_Model, _Proxy(functools.partial(_ask, name, ours)))
    finally:
        process.terminate()
        process.join()
        ours.close()


class _Proxy:
    def __init__(self, ask: Callable[..., Any]) -> None:
        self._ask = ask

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return functools.partial(self._ask, method)


def _ask(name: str, connection: Any, *request: object) -> Any:
    try:
        connection.send(request)
        answer = connection.recv()
    except (EOFError, ConnectionError):
        raise RunError(
            f"{name} died, perhaps for lack of memory. Close other programs and try again."
        ) from None
    if isinstance(answer, Exception):
        raise answer
    return answer


def _serve(name: str, connection: Any) -> None:
    """Answer requests until the parent closes its end, which also happens if it is killed."""
    # Ctrl-C reaches the whole process group. The parent reports it and ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The default lock of progress bars is a semaphore, which would leak when this process is ended.
    tqdm.set_lock(threading.RLock())
    # PyTorch would keep a convolution kernel for each length of audio, and so grow by gigabytes.
    os.environ.update(ONEDNN_PRIMITIVE_CACHE_CAPACITY="0", LRU_CACHE_CAPACITY="1")
    model: Any = None
    answer: object
    with contextlib.suppress(EOFError, ConnectionError), silencing_enabled():
        while True:
            method, *arguments = connection.recv()
            try:
                if model is None:  # The first request is the function that loads it.
                    model, answer = method(), None
                else:
                    answer = getattr(model, method)(*arguments)
            except InputError as error:
                answer = error
            except Exception as error:
                # Unpickling one of PyTorch's own errors would import it in the parent.
                answer = RunError(
                    f"{name} failed with {error!r}. Try another model, or reinstall its packages."
                )
            connection.send(answer)
