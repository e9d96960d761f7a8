"""Many reports as one text to paste: for a stand-up, or for a pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from recorder.core import clock
from recorder.core.events import Json
from recorder.reports.reading import gist, steps_of
from recorder.text.escaping import code, inline
from recorder.text.prose import listing, unique

MOST_FILES = 15
RUNNING = "in progress"
UNFINISHED = ("failed", "abandoned", RUNNING)


class Item(NamedTuple):
    """One task. A task that is still running has the outcome RUNNING."""

    id: str
    repository: str
    finished_at: str
    outcome: str
    report: Json

    @property
    def title(self) -> str:
        return inline(self.report["task_description"])

    @property
    def context(self) -> Json:
        return self.report.get("context") or {}

    @property
    def kind(self) -> str:
        return str(self.context.get("kind", "change"))

    @property
    def day(self) -> str:
        return clock.local_time(self.finished_at)[:10]

    @property
    def is_news(self) -> bool:
        """Of chores, only those that shipped something."""
        return self.kind != "chore" or bool(self.shipped)

    @property
    def shipped(self) -> str:
        if opened := self.context.get("pull_request"):
            return inline(opened.get("url") or "pull request")
        hashes = [code(each["sha"]) for each in self.context.get("commits", ())]
        return listing(unique(hashes), 3) or "committed" * bool(hashes)

    def told(self, *phases: str) -> list[str]:
        return list(map(inline, steps_of(self.report, *phases)))


def stand_up(items: Sequence[Item]) -> str:
    """By day, the latest first, and by repository."""
    parts = []
    done = [item for item in items if item.is_news and item.outcome not in UNFINISHED]
    done.sort(key=lambda item: (item.repository, item.finished_at))
    done.sort(key=lambda item: item.day, reverse=True)
    for day, of_day in groupby(done, lambda item: item.day):
        parts.append(f"## {day}")
        for repository, tasks in groupby(of_day, lambda item: item.repository):
            parts += [f"### {inline(repository)}", "\n".join(map(_news, tasks))]
    return "\n\n".join(
        parts + _sections({"Unfinished": _unfinished(items, placed=True)})
    )


def _news(item: Item) -> str:
    state = {"investigation": "looked into", "chore": ""}.get(item.kind, item.outcome)
    is_answer = item.kind == "investigation"
    facts = ", ".join(filter(None, [state, item.shipped]))
    finding = gist(item.report, 160) if is_answer or item.told("Cause") else ""
    return f"- {item.title} ({facts})" + (f": {inline(finding)}" if finding else "")


def branch_story(items: Sequence[Item]) -> str:
    """What, why, proof and dead ends. `items` are in the order of their work."""
    standing = [item for item in items if item.is_news and item.outcome != "abandoned"]
    work = [item for item in standing if item.kind != "investigation"]
    work = [item for item in work if item.kind != "chore"] or work
    what = [": ".join([item.title, *item.told("Result")]) for item in work]
    if files := unique(path for item in work for path in item.context.get("files", ())):
        what.append(f"Files: {listing(list(map(code, files)), MOST_FILES)}")
    why = [text for item in work for text in item.told("Problem", "Cause", "Decision")]
    sections: dict[str, Iterable[str]] = {
        "What": what,
        "Why": why + [text for item in standing for text in item.told("Cause")],
        "Proof": [f"{item.title}: " * (len(work) > 1) + _proof(item) for item in work],
        "Dead ends": [text for item in items for text in item.told("Dead end")],
        "Unfinished": _unfinished(items, placed=False),
    }
    return "\n\n".join(_sections(sections))


def _proof(item: Item) -> str:
    proof = re.search(r"(?m)^\d+\. Proof: (.+)", item.report["execution_plan"])
    # The user may have amended the outcome.
    if (
        proof
        and item.context["outcome"] == "verified"
        and "amended" not in item.context
    ):
        return inline(proof[1].replace(" — outcome: ", ": "))
    return item.outcome


def _unfinished(items: Sequence[Item], placed: bool) -> Iterator[str]:
    for item in items:
        left = "; ".join(item.told("Open"))
        if item.outcome in UNFINISHED or (left and item.kind != "chore"):
            facts = ", ".join([inline(item.repository)] * placed + [item.outcome])
            yield f"{item.title} ({facts})" + (f": {left}" if left else "")


def _sections(sections: dict[str, Iterable[str]]) -> list[str]:
    bullets = {
        heading: "\n- ".join(unique(lines)) for heading, lines in sections.items()
    }
    return [f"## {heading}\n\n- {text}" for heading, text in bullets.items() if text]
