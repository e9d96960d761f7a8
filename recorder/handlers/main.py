"""Where hooks/record.sh enters Python. Nothing here may disturb the user's session."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from recorder.store import error_log
from recorder.store.known_secrets import remember_environment

# The moments that have a module of their name here.
HANDLED = ("start", "question", "failure")
# Under the client's own timeout, which it would show as an error.
PATIENCE_SECONDS = 5
# Any status but 0 has hooks/record.sh start the worker, so a crash or a kill does too.
START_WORKER = 3
# But for this one: the call did not fail after all, and may carry mail.
CARRY_ON = 4


def answer() -> None:
    """Run the handler of the inbox file on standard input, and print its output."""
    signal.alarm(PATIENCE_SECONDS)
    status = START_WORKER
    with error_log.contained("answering a hook"):
        status = _answer()
    sys.stdout.flush()
    # Everything is committed; tearing down the interpreter would only keep the user waiting.
    os._exit(status)


def _answer() -> int:
    from recorder.agents import registry
    from recorder.live.inbox import Delivery

    remember_environment()
    try:
        delivery = Delivery(sys.stdin.buffer, Path("stdin"))
        hook = delivery.hook(delivery.read(sys.stdin.buffer))
    except ValueError:
        # The drain refuses it, and says why.
        return START_WORKER
    if hook and hook.moment == "tool":
        return CARRY_ON
    if not hook or hook.moment not in HANDLED:
        return START_WORKER
    response = import_module(f"recorder.handlers.{hook.moment}").handle(hook)
    if output := registry.live(hook.agent).reply(hook.moment, response):
        print(output)
    return START_WORKER if response.leaves_work else 0


@contextmanager
def _detached(doing: str) -> Iterator[None]:
    # We make few cycles. Looking for them, and tearing down, is a sixth of a worker.
    gc.set_threshold(200_000)
    with suppress(OSError):
        os.setsid()
    with error_log.contained("remembering the environment's secrets"):
        remember_environment()
    with error_log.contained(doing):
        yield
    os._exit(0)


def listen() -> None:
    """The worker of a task's first calls, which does no more than it must."""
    with _detached("answering a task"):
        from recorder.jobs import syncing

        syncing.answer()


def work() -> None:
    """The worker, which ends when nothing is owed."""
    with _detached("following the plugin"):
        # A release whose worker is broken must still take the next one.
        with error_log.contained("starting the worker"):
            from recorder.jobs import upkeep

            upkeep.in_background()
        if plugin := os.environ.get("CLAUDE_PLUGIN_ROOT"):
            from recorder.installing.environment import follow_plugin

            follow_plugin(Path(plugin))
