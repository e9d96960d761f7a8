"""Run a stranger's template in a child process with limited time and memory.

Jinja's sandbox guards what a template can reach, not what it can spend.
"""

import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from recorder.core.errors import RecorderError


def confined(work: Callable[[], None], seconds: int, memory: int, culprit: str) -> None:
    """`work` must flush what it writes. Its failure is raised as a RecorderError."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        status = 1
        try:
            _limit(seconds, memory)
            work()
            status = 0
        except BrokenPipeError:
            status = 0
        except (RecorderError, OSError) as error:
            os.write(writing, str(error).encode(errors="replace"))
        finally:
            os._exit(status)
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
