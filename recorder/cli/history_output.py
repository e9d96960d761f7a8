"""How sessions, hits and totals are printed."""

import os
from typing import TYPE_CHECKING

import click

from recorder.cli.output import inert, print_json, print_table
from recorder.core import clock, places
from recorder.core.events import Json
from recorder.flows.indexing import Outcome
from recorder.history.sessions import Hit, SessionInfo
from recorder.store.known_secrets import redactor

if TYPE_CHECKING:
    from recorder.history.stats import Totals

TITLE_WIDTH = 60
FAILURES_SHOWN = 5


def print_failures(outcome: Outcome) -> None:
    for failure in outcome.failures[:FAILURES_SHOWN]:
        click.echo(inert(places.text("history-failure", failure=failure)), err=True)
    if len(outcome.failures) > FAILURES_SHOWN:
        count = len(outcome.failures) - FAILURES_SHOWN
        click.echo(places.text("history-more-failures", count=count), err=True)


def print_index(outcome: Outcome, overview: Json, as_json: bool) -> None:
    counts = {"indexed": outcome.indexed, "left_out": outcome.left_out, **overview}
    if as_json:
        print_json(counts | {"failures": outcome.failures})
        return
    click.echo(places.text("history-indexed", **counts))
    if outcome.left_out:
        click.echo(places.text("history-left-out", **counts))
    if overview["damaged_records"] or overview["unknown_records"]:
        click.echo(places.text("history-damage", **counts))


def print_sessions(sessions: list[SessionInfo], more: bool) -> None:
    if not sessions:
        click.echo(places.text("history-no-sessions"))
        return
    rows = [
        [
            _short(session.id),
            clock.local_time(session.ended_at),
            session.agent,
            _folder_name(session.project),
            session.prompts,
            f"{_cut(session.title)} {_remarks(session)}",
        ]
        for session in sessions
    ]
    print_table([["ID", "Last active", "Agent", "Project", "Prompts", "Title"], *rows])
    if more:
        click.echo(places.text("history-more"), err=True)


def _remarks(session: SessionInfo) -> str:
    remarks = []
    if session.parent_id:
        remarks.append(f"subagent of {_short(session.parent_id)}")
    elif session.forked_from:
        remarks.append(f"fork of {_short(session.forked_from)}")
    if session.damaged_records:
        remarks.append(f"damaged records: {session.damaged_records}")
    return f"({'; '.join(remarks)})" if remarks else ""


def print_hits(hits: list[Hit], more: bool) -> None:
    if not hits:
        click.echo(places.text("history-no-hits"))
        return
    click.echo("\n\n".join(f"{_heading(hit)}\n  {_highlighted(hit)}" for hit in hits))
    if more:
        click.echo("\n" + places.text("history-more"), err=True)


def _heading(hit: Hit) -> str:
    who = redactor().redact(hit.tool) or hit.role
    if hit.status != "live":
        who += f", {hit.status}"
    session = hit.session
    facts = [
        clock.local_time(hit.ts),
        _folder_name(session.project),
        who,
        _cut(session.title),
    ]
    name = click.style(inert(_short(session.id)), fg="cyan")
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
    by: str, groups: list["Totals"], total: "Totals", titles: dict[str, str]
) -> None:
    def name(key: str) -> str:
        if by == "session":
            return f"{_short(key)} {_cut(titles.get(key, ''))}"
        shown = redactor().redact(key) or "unknown"
        return shown if len(shown) <= TITLE_WIDTH else f"…{shown[1 - TITLE_WIDTH :]}"

    heading = [by.title(), "Input", "Output", "Cache read", "Cache write", "Cost"]
    rows = [[name(group.key), *_figures(group)] for group in groups]
    print_table([heading, *rows, ["Total", *_figures(total)]])
    if total.unpriced_models:
        models = redactor().redact(", ".join(sorted(total.unpriced_models)))
        click.echo(inert(places.text("history-unpriced", models=models)))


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


def _short(session_id: str) -> str:
    """Codex's ids (UUID version 7) begin with the time, and so need more."""
    if len(session_id) != 36:
        return session_id
    return session_id[:13] if session_id[14] == "7" else session_id[:8]


def _folder_name(project: str) -> str:
    return os.path.basename(redactor().redact(project)) or "-"


def _cut(title: str) -> str:
    return title if len(title) <= TITLE_WIDTH else f"{title[: TITLE_WIDTH - 1]}…"
