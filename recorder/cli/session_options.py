"""The options that the commands of history share."""

import re
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from recorder.agents import registry
from recorder.core import clock

Command = TypeVar("Command", bound=Callable[..., Any])
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
UNIT_SECONDS = {"h": 3_600, "d": 86_400, "w": 7 * 86_400}
DAYS_AGO = {"today": 0, "yesterday": 1}
LIMIT = click.IntRange(min=1)


class Moment(click.ParamType):  # type: ignore[type-arg]
    """A date, a time or an age, in local time. As an `end`, a date includes its day."""

    name = "when"

    def __init__(self, *, end: bool) -> None:
        self._end = end

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> str:
        try:
            return clock.timestamp(self._seconds(value.strip()))
        except (ValueError, OverflowError, OSError):
            self.fail(
                "write a date (2026-12-01), a time (2026-12-01T09:30), "
                "an age (12h, 7d, 2w), today or yesterday.",
                param,
                ctx,
            )

    def _seconds(self, text: str) -> float:
        if age := re.fullmatch(r"(\d+)([hdw])", text.lower()):
            return time.time() - int(age[1]) * UNIT_SECONDS[age[2]]
        if text.lower() in DAYS_AGO:
            text = str(datetime.now().date() - timedelta(DAYS_AGO[text.lower()]))
        moment = datetime.fromisoformat(text.upper())
        if self._end and len(text) <= len("2026-12-01"):
            moment += timedelta(days=1)
        return moment.timestamp()


since_option = click.option(
    "--since", type=Moment(end=False), help="From this date, time or age (7d) on."
)
until_option = click.option(
    "--until", type=Moment(end=True), help="Up to this time, or through this date."
)


def source_options(command: Command) -> Command:
    """Adds each agent's --NAME-dir. `homes` tells which were given."""
    for name in reversed(registry.NAMES):
        command = click.option(
            f"--{name}-dir",
            type=FOLDER,
            expose_value=False,
            callback=partial(_choose_home, name),
            help=f"Read {registry.agent(name).title}'s sessions from here.",
        )(command)
    return command


def homes() -> dict[str, Path]:
    context = click.get_current_context(silent=True)
    return context.meta.setdefault("homes", {}) if context else {}


def _choose_home(
    name: str, context: click.Context, param: click.Parameter, folder: Path | None
) -> None:
    if folder:
        homes()[name] = folder


def period_options(command: Command) -> Command:
    """Gives `project`, `since` and `until`."""
    project = click.option(
        "--project", help="Only projects whose folder has this text.", callback=_folder
    )
    return project(since_option(until_option(command)))


def filter_options(command: Command) -> Command:
    """Gives `project`, `source`, `since` and `until`, as `Filters` takes them."""
    source = click.option(
        "--source",
        type=click.Choice(registry.NAMES, case_sensitive=False),
        help="Only this agent.",
    )
    return period_options(source(command))


def _folder(ctx: click.Context, param: click.Parameter, text: str | None) -> str | None:
    """`.` and `../shop` are meant as folders, not as text."""
    is_relative = text is not None and text.partition("/")[0] in (".", "..")
    return str(Path(text).resolve()) if text and is_relative else text
