"""Work in other processes: to use more cores, or to confine a template."""

import gc
import marshal
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from recorder.core.errors import RecorderError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Order = TypeVar("Order")
Result = TypeVar("Result")

MOST_WORKERS = 4
# Fewer events than this take less time than starting another process does.
SHARED_FROM = 3_000
# The events that a worker is given at a time, and how many such shares wait beyond those in work.
SHARE = 800
SHARES_AHEAD = 6
SAFE_PATH = "PYTHONSAFEPATH"


def side_by_side(
    ours: Callable[[], Result], theirs: Callable[[], Result], failure: str
) -> tuple[Result, Result]:
    """`theirs` runs in a child. It returns plain data, and flushes what it writes.

    Raises RecorderError with the child's message, or with `failure` if it left none.
    """
    reading, writing = os.pipe()
    with open(reading, "rb") as source, open(writing, "wb") as sink:
        if not (child := os.fork()):
            try:
                # Or the child of a killed parent would wait for ever for itself to read.
                source.close()
                sink.write(marshal.dumps(_attempt(theirs)))  # type: ignore[arg-type]
                sink.flush()
                os._exit(0)
            finally:
                os._exit(1)
        try:
            sink.close()
            own, sent = ours(), source.read()
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            status = os.waitpid(child, 0)[1]
    result, message = (None, failure) if status else marshal.loads(sent)
    if message:
        raise RecorderError(message)
    return own, result  # type: ignore[return-value]


def _attempt(work: Callable[[], Result]) -> tuple[Result | None, str]:
    try:
        return work(), ""
    except BrokenPipeError:
        return None, ""
    except (RecorderError, OSError) as error:
        return None, str(error)


def confined(work: Callable[[], None], seconds: int, memory: int, failure: str) -> None:
    """In a child that may spend so much CPU time, and so many more bytes."""
    import resource

    def limited() -> None:
        # CPU time, since a pager may keep us waiting. The signal's default action kills.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        # Only Linux tells the present size, and enforces the limit.
        with suppress(OSError, ValueError):
            pages = int(Path("/proc/self/statm").read_text().split()[0])
            most = pages * resource.getpagesize() + memory
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
        work()

    side_by_side(lambda: None, limited, failure)


def spread(
    work: Callable[[Sequence[Order]], Iterable[Result]],
    orders: Sequence[Order],
    sizes: Sequence[int],
) -> Iterator[Result]:
    """`work(orders)`, where each order is a session of so many events, and has one result."""
    workers = min(os.cpu_count() or 1, MOST_WORKERS, len(orders))
    if workers > 1 and sum(sizes) - max(sizes) >= SHARED_FROM:
        with _pool(workers) as pool:
            if pool:
                yield from _in_shares(pool, workers, work, orders, sizes)
                return
    yield from work(orders) if orders else ()


def _in_shares(
    pool: "Executor",
    workers: int,
    work: Callable[[Sequence[Order]], Iterable[Result]],
    orders: Sequence[Order],
    sizes: Sequence[int],
) -> Iterator[Result]:
    waiting: deque[Future[list[Result]]] = deque()
    start = size = 0
    for stop, its_size in enumerate(sizes, 1):
        if (size := size + its_size) >= SHARE or stop == len(sizes):
            waiting.append(pool.submit(_listed, work, orders[start:stop]))
            start, size = stop, 0
        # Or the results of quick workers would fill our memory.
        if len(waiting) > workers + SHARES_AHEAD:
            yield from waiting.popleft().result()
    while waiting:
        yield from waiting.popleft().result()


@contextmanager
def _pool(workers: int) -> Iterator["Executor | None"]:
    """None in a folder that is gone, such as a removed worktree, or without shared memory."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A worker starts by `python -c`, which would import a project's own signal.py.
    was_safe = os.environ.get(SAFE_PATH)
    os.environ[SAFE_PATH] = was_safe or "1"
    pool = None
    try:
        with suppress(OSError):
            os.getcwd()
            # Not forked: a child must not share our databases, or our locks.
            pool = ProcessPoolExecutor(workers, get_context("spawn"), _begin_worker)
        yield pool
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
        if not was_safe:
            os.environ.pop(SAFE_PATH, None)


def _listed(
    work: Callable[[Sequence[Order]], Iterable[Result]], orders: Sequence[Order]
) -> list[Result]:
    return list(work(orders))


def _begin_worker() -> None:
    """A pool's worker would otherwise wait for ever after its parent was killed."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(200_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
