"""Run a stranger's template in a child process with limited time, memory and output.

Jinja's sandbox guards what a template can reach, not what it can spend.
"""

import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from recorder.core.errors import RecorderError

SECONDS = 5
EVENTS_A_SECOND = 1_000
EXTRA_MEMORY = 150_000_000


def confined(work: Callable[[], None], events: int, size: int, culprit: str) -> None:
    """`work` must flush what it writes. `size` is about that of the text it handles."""
    seconds = SECONDS + events // EVENTS_A_SECOND
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            _limit(seconds, EXTRA_MEMORY + 8 * size)
            work()
        except BrokenPipeError:
            os._exit(0)
        except BaseException as error:
            known = isinstance(error, RecorderError | OSError)
            os.write(writing, str(error).encode(errors="replace") if known else b"")
        else:
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading, "rb") as pipe:
        message = pipe.read().decode()
    if os.waitpid(child, 0)[1]:
        raise RecorderError(
            message
            or f"{culprit} took more than {seconds} seconds, or too much memory. "
            "Simplify the template."
        )


def _limit(seconds: int, memory: int) -> None:
    # CPU time, since a pager may keep us waiting. The signal's default action kills.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    # Only Linux tells the present size, and enforces the limit.
    with suppress(OSError, ValueError):
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        most = pages * resource.getpagesize() + memory
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
