"""`index`, `list`, `search` and `stats`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from recorder.cli import history_output
from recorder.cli.history_options import LIMIT, filter_options, source_options
from recorder.cli.output import json_option, print_json
from recorder.flows.indexing import Progress, catch_up
from recorder.history import index
from recorder.history.sessions import Filters, History, Hit, open_history
from recorder.store.projects import current_project

if TYPE_CHECKING:
    from recorder.history.stats import Totals

__all__ = ["caught_up", "source_options"]

Answer = TypeVar("Answer")
# A quick catch-up shows no bar.
QUIET_SECONDS = 0.4
ROWS_ON_A_TERMINAL = 30


@contextmanager
def caught_up(
    claude_dir: Path | None = None, codex_dir: Path | None = None
) -> Iterator[History]:
    with progress_bar() as progress:
        outcome = catch_up(claude_dir, codex_dir, progress)
    history_output.print_failures(outcome)
    with open_history() as history:
        yield history


def _ask(
    claude_dir: Path | None,
    codex_dir: Path | None,
    question: Callable[[History], Answer],
) -> Answer:
    """An index that turns out damaged is rebuilt, and asked again."""
    try:
        with caught_up(claude_dir, codex_dir) as history:
            return question(history)
    except Exception as error:
        if not index.shows_damage(error):
            raise
    with caught_up(claude_dir, codex_dir) as history:
        return question(history)


@contextmanager
def progress_bar(label: str = "Indexing") -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    quiet_until = time.monotonic() + QUIET_SECONDS
    bar: Any = None

    def show(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() >= quiet_until:
            bar = stack.enter_context(
                click.progressbar(
                    length=total, label=label, show_pos=True, file=sys.stderr
                )
            )
        if bar is not None:
            bar.length = total
            bar.update(done - bar.pos)

    with ExitStack() as stack:
        yield show


@click.command("index")
@click.option("--rebuild", is_flag=True, help="Build the index anew from the archive.")
@source_options
@json_option
def index_command(
    rebuild: bool, claude_dir: Path | None, codex_dir: Path | None, as_json: bool
) -> None:
    """Archive and index new and changed sessions.

    Example: session-recorder index
    """
    from recorder.flows import forgetting

    with progress_bar() as progress:
        outcome = catch_up(
            claude_dir, codex_dir, progress, thorough=True, rebuild=rebuild
        )
    forgetting.expire()
    sessions = _ask(claude_dir, codex_dir, lambda history: history.overview())
    history_output.print_failures(outcome)
    history_output.print_index(outcome, sessions, as_json)


@click.command("list")
@filter_options
@click.option("--subagents", is_flag=True, help="List subagents too.")
@click.option(
    "--limit", "-n", type=LIMIT, metavar="N", help="At most N; 30 on a terminal."
)
@source_options
@json_option
def list_command(
    subagents: bool,
    limit: int | None,
    claude_dir: Path | None,
    codex_dir: Path | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """List past sessions, the latest first.

    Example: session-recorder list --project shop --since 7d
    """
    abridged = not limit and not as_json and sys.stdout.isatty()
    limit = ROWS_ON_A_TERMINAL + 1 if abridged else limit
    chosen = Filters(**filters)
    sessions = _ask(
        claude_dir,
        codex_dir,
        lambda history: history.list(chosen, limit=limit, subagents=subagents),
    )
    if as_json:
        print_json([session.as_json() for session in sessions])
    else:
        shown = sessions[:ROWS_ON_A_TERMINAL] if abridged else sessions
        history_output.print_sessions(shown, more=len(shown) < len(sessions))


# A query may begin with a dash. A short option would pick its letter out of one.
@click.command(
    "search",
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("query", nargs=-1)
@filter_options
@click.option(
    "--role",
    type=click.Choice(["user", "assistant", "tool", "summary"], case_sensitive=False),
    help="Only prompts, answers, commands with their output, or summaries.",
)
@click.option(
    "--status",
    type=click.Choice(["live", "compacted", "rewound"], case_sensitive=False),
    help="Only messages that the model still has, lost to a summary, or taken back.",
)
@click.option("--session", metavar="ID", help="Only this session and its subagents.")
@click.option(
    "--limit", type=LIMIT, metavar="N", default=20, help="At most N hits (20)."
)
@source_options
@json_option
@click.pass_context
def search_command(
    context: click.Context,
    /,
    query: tuple[str, ...],
    session: str | None,
    limit: int,
    claude_dir: Path | None,
    codex_dir: Path | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Search prompts, answers, commands and their output.

    A message must have every word. "Quotes" make a phrase, and a closing * the
    beginning of a word. Nothing else is syntax.

    Example: session-recorder search '"connection refused"' redis --since 2w
    """
    if not as_json and query in ((), ("-h",)):
        click.echo(context.get_help())
        return

    def hits(history: History) -> list[Hit]:
        chosen = Filters(**filters, session_id=_id_of(history, session))
        return history.search(" ".join(query), chosen, limit)

    found = _ask(claude_dir, codex_dir, hits)
    if as_json:
        print_json([hit.as_json() for hit in found])
    else:
        history_output.print_hits(found, more=len(found) == limit)


@click.command("stats")
@click.argument("session", metavar="[ID]", required=False)
@click.option(
    "--by",
    type=click.Choice(["session", "project", "model", "day"], case_sensitive=False),
    help="One row for each.",
)
@filter_options
@source_options
@json_option
def stats_command(
    session: str | None,
    by: str | None,
    claude_dir: Path | None,
    codex_dir: Path | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Show tokens and their cost at list prices.

    A session's figures include its subagents', and leave out what a fork inherited.

    Example: session-recorder stats --by day --since 2w
    """

    def figures(history: History) -> tuple["Totals", list["Totals"], dict[str, str]]:
        chosen = Filters(**filters, session_id=_id_of(history, session))
        sessions = history.list(subagents=True) if by == "session" else []
        titles = {info.id: info.title for info in sessions}
        return (
            history.stats(filters=chosen),
            history.stats_by(by or "model", chosen),
            titles,
        )

    total, groups, titles = _ask(claude_dir, codex_dir, figures)
    if not as_json:
        history_output.print_stats(by or "model", groups, total, titles)
    elif by:
        print_json([history_output.group_json(by, group, titles) for group in groups])
    else:
        print_json(({"id": total.key} if session else {}) | total.as_json())


def _id_of(history: History, name: str | None) -> str | None:
    return None if name is None else history.resolve(name, str(current_project())).id
