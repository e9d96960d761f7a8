"""`index`, `list`, `search` and `stats`."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from recorder import texts
from recorder.agents.discovery import running_session_id
from recorder.cli.output import (
    inert,
    json_option,
    print_json,
    print_listing,
    print_table,
    progress_bar,
)
from recorder.cli.session_options import LIMIT, filter_options, homes, source_options
from recorder.core import clock, ids
from recorder.core.events import Json
from recorder.history.index import database as index
from recorder.history.indexing import catch_up, is_behind
from recorder.history.session_info import Outcome, SessionInfo, short_id
from recorder.history.sessions import Filters, History, Hit, Hits, open_history
from recorder.store.files import is_read_only
from recorder.store.known_secrets import redactor
from recorder.store.projects import current_project
from recorder.text.prose import cut

if TYPE_CHECKING:
    from recorder.history.stats import Totals

TITLE_WIDTH = 60
FAILURES_SHOWN = 5
ROWS_ON_A_TERMINAL = 30
MORE = "A higher --limit shows more."

Answer = TypeVar("Answer")


def print_failures(outcome: Outcome) -> None:
    for failure in outcome.failures[:FAILURES_SHOWN]:
        line = f"Not indexed: {failure}. `session-recorder index` tries it again."
        click.echo(inert(line), err=True)
    if (rest := len(outcome.failures) - FAILURES_SHOWN) > 0:
        advice = "`session-recorder index --json` names them all."
        click.echo(f"Nor were {rest:,} more. {advice}", err=True)


def _row(session: SessionInfo) -> list[object]:
    return [
        short_id(session.id),
        clock.local_time(session.ended_at),
        session.agent,
        _folder_name(session.project),
        session.prompts,
        f"{cut(session.title, TITLE_WIDTH)} {_remarks(session)}",
    ]


def _remarks(session: SessionInfo) -> str:
    remarks = []
    if session.parent_id:
        remarks.append(f"subagent of {short_id(session.parent_id)}")
    elif session.forked_from:
        remarks.append(f"fork of {short_id(session.forked_from)}")
    if session.damaged_records:
        remarks.append(f"damaged records: {session.damaged_records}")
    return f"({'; '.join(remarks)})" if remarks else ""


def print_hits(hits: Hits) -> None:
    if not hits:
        click.echo(
            "Nothing found. Try fewer words or filters, or the beginning of a word: conn*"
        )
        return
    if not hits[0].exact:
        click.echo(
            "The sessions that come closest, each with its best message:\n", err=True
        )
    click.echo("\n\n".join(f"{_heading(hit)}\n  {_highlighted(hit)}" for hit in hits))
    if hits.more:
        click.echo(f"\n{MORE}", err=True)


def _heading(hit: Hit) -> str:
    who = redactor().redact(hit.tool) or hit.role
    if hit.status != "live":
        who += f", {hit.status}"
    session = hit.session
    facts = [
        clock.local_time(hit.ts),
        _folder_name(session.project),
        who,
        cut(session.title, TITLE_WIDTH),
    ]
    name = click.style(inert(short_id(session.id)), fg="cyan")
    return f"{name}  {click.style(inert('  '.join(facts)), dim=True)}"


def _highlighted(hit: Hit) -> str:
    line = ""
    done = 0
    for start, stop in hit.spans:
        match = click.style(inert(hit.snippet[start:stop]), fg="yellow", bold=True)
        line += inert(hit.snippet[done:start]) + match
        done = stop
    return line + inert(hit.snippet[done:])


def group_json(by: str, group: "Totals", titles: dict[str, str]) -> Json:
    named = {"id": group.key, "title": titles.get(group.key)} if by == "session" else {}
    return {by: redactor().redact(group.key), **named, **group.as_json()}


def print_stats(
    by: str, groups: Sequence["Totals"], total: "Totals", titles: dict[str, str]
) -> None:
    def name(key: str) -> str:
        if by == "session":
            return f"{short_id(key)} {cut(titles.get(key, ''), TITLE_WIDTH)}"
        shown = redactor().redact(key) or "unknown"
        return shown if len(shown) <= TITLE_WIDTH else f"…{shown[1 - TITLE_WIDTH :]}"

    heading = [by.title(), "Input", "Output", "Cache read", "Cache write", "Cost"]
    rows = [[name(group.key), *_figures(group)] for group in groups]
    print_table([heading, *rows, ["Total", *_figures(total)]])
    if total.unpriced_models:
        models = redactor().redact(", ".join(sorted(total.unpriced_models)))
        click.echo(
            inert(
                f"No price is known for {models}, so the cost leaves those tokens out. "
                'The setting "prices" can give one.'
            )
        )


def _figures(totals: "Totals") -> list[str]:
    cost = f"${totals.known_cost_usd:,.2f}"
    if totals.unpriced_models:
        cost = f"over {cost}" if totals.known_cost_usd else "unknown"
    tokens = (
        totals.input_tokens,
        totals.output_tokens,
        totals.cache_read_tokens,
        totals.cache_write_tokens,
    )
    return [*(f"{count:,}" for count in tokens), cost]


def _folder_name(project: str) -> str:
    return os.path.basename(redactor().redact(project)) or "-"


@contextmanager
def caught_up() -> Iterator[History]:
    with progress_bar() as progress:
        outcome = catch_up(homes(), progress)
    print_failures(outcome)
    if is_read_only() and is_behind(homes(), but=running_session_id()):
        click.echo(
            f"The store is read-only. {texts.render('history-unread')}", err=True
        )
    with open_history() as history:
        yield history


def ask_history(question: Callable[[History], Answer]) -> Answer:
    """An index that turns out damaged is rebuilt, and asked again."""
    try:
        with caught_up() as history:
            return question(history)
    except Exception as error:
        if not index.shows_damage(error):
            raise
    with caught_up() as history:
        return question(history)


@click.command("index")
@click.option("--rebuild", is_flag=True, help="Build the index anew from the archive.")
@source_options
@json_option
def index_command(rebuild: bool, as_json: bool) -> None:
    """Archive and index new and changed sessions.

    Example: session-recorder index
    """
    from recorder.jobs import forgetting

    with progress_bar() as progress:
        outcome = catch_up(homes(), progress, thorough=True, rebuild=rebuild)
    forgetting.expire()
    kept = ask_history(History.overview)
    print_failures(outcome)
    if as_json:
        counts = {"indexed": outcome.indexed, "left_out": outcome.left_out, **kept}
        print_json(counts | {"failures": outcome.failures})
        return
    click.echo(
        f"Sessions indexed now: {outcome.indexed:,}. In the history: "
        f"{kept['sessions']:,}, and {kept['subagents']:,} subagents."
    )
    if outcome.left_out:
        reasons = "paused, excluded, forgotten, expired or empty"
        click.echo(f"Left out as {reasons}: {outcome.left_out:,}.")
    damaged, unknown = kept["damaged_records"], kept["unknown_records"]
    if damaged or unknown:
        click.echo(
            f"Records skipped: {damaged:,} damaged, {unknown:,} of an unknown type. "
            "`session-recorder list --json` counts them for each session."
        )


@click.command("list")
@filter_options
@click.option("--subagents", is_flag=True, help="List subagents too.")
@click.option(
    "--limit", "-n", type=LIMIT, metavar="N", help="At most N; 30 on a terminal."
)
@source_options
@json_option
def list_command(
    subagents: bool, limit: int | None, as_json: bool, **chosen: Any
) -> None:
    """List past sessions, the latest first.

    Example: session-recorder list --project shop --since 7d
    """
    abridged = not limit and not as_json and sys.stdout.isatty()
    limit = ROWS_ON_A_TERMINAL + 1 if abridged else limit
    sessions = ask_history(
        lambda history: history.list(
            Filters(**chosen), limit=limit, subagents=subagents
        )
    )
    print_listing(
        as_json,
        [session.as_json() for session in sessions] if as_json else None,
        ["ID", "Last active", "Agent", "Project", "Prompts", "Title"],
        map(_row, sessions[:ROWS_ON_A_TERMINAL] if abridged else sessions),
        "No sessions found. If an agent keeps them in another folder, name it "
        "with an option such as --claude-dir.",
    )
    if abridged and len(sessions) > ROWS_ON_A_TERMINAL:
        click.echo(MORE, err=True)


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
def search_command(
    query: tuple[str, ...],
    session: str | None,
    limit: int,
    as_json: bool,
    **filters: Any,
) -> None:
    """Search prompts, answers, commands and their output.

    Ask a question, or give words that a message must have. "Quotes" make a phrase, and
    a closing * the beginning of a word. Nothing else is syntax.

    Example: session-recorder search why did we stop caching the token
    """
    if not as_json and query in ((), ("-h",)):
        click.echo(click.get_current_context().get_help())
        return

    def hits(history: History) -> Hits:
        chosen = Filters(**filters, session_id=_id_of(history, session))
        return history.search(" ".join(query), chosen, limit)

    found = ask_history(hits)
    if as_json:
        print_json([hit.as_json() for hit in found])
    else:
        print_hits(found)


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
    session: str | None, by: str | None, as_json: bool, **filters: Any
) -> None:
    """Show tokens and their cost at list prices.

    A session's figures include its subagents', and leave out what a fork inherited.

    Example: session-recorder stats --by day --since 2w
    """

    def figures(
        history: History,
    ) -> tuple["Totals", Sequence["Totals"], dict[str, str]]:
        chosen = Filters(**filters, session_id=_id_of(history, session))
        sessions = history.list(subagents=True) if by == "session" else []
        titles = {info.id: info.title for info in sessions}
        groups = history.stats_by(by or "model", chosen)
        return history.stats(None, chosen), groups, titles

    total, groups, titles = ask_history(figures)
    if not as_json:
        print_stats(by or "model", groups, total, titles)
    elif by:
        print_json([group_json(by, group, titles) for group in groups])
    else:
        print_json(({"id": total.key} if session else {}) | total.as_json())


def _id_of(history: History, name: str | None) -> str | None:
    return None if name is None else session_named(history, name).id


def session_named(history: History, name: str) -> SessionInfo:
    """A report's id stands for its session."""
    try:
        return history.resolve(name, str(current_project()))
    except ids.NoMatch:
        from recorder.live.journal import open_journal

        with open_journal() as journal:
            return history.resolve(journal.session_named(name, ()))
