"""One phase of a plan, and its line."""

import re
from dataclasses import dataclass, field

from recorder.core.entries import Entry
from recorder.recording.commands import read_command, shown
from recorder.recording.prose import clip, listing, unique
from recorder.recording.repairs import told_edit
from recorder.recording.tool_summaries import CHANGING_TOOL

DETAIL_LIMIT = 1_200
PART_LIMIT = 600
MOST_ACTIONS = 14
WORTH = ("words", "edit", "act", "read", "look")
# How the targets of each reading tool are told.
READINGS = {
    "Grep": "search for",
    "Glob": "look for",
    "WebSearch": "search the web for",
    "WebFetch": "consult",
}


@dataclass(kw_only=True, eq=False, repr=False)
class Phase:
    activity: str
    title: str
    # Calls, and the words of the user or the model, in order.
    steps: list[Entry | str] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def absorb(self, later: "Phase") -> None:
        self.steps += later.steps
        self.skills += later.skills
        self.decisions += later.decisions
        self.outcomes = later.outcomes
        self.errors += later.errors

    def line(self, number: int) -> str:
        detail = _detail(self.steps)
        parts = {
            "skills": ", ".join(unique(self.skills)),
            "decisions": listing(unique(self.decisions), 4, "; "),
            "outcome": "; ".join(unique(self.outcomes)[-3:]),
            "errors": listing(unique(self.errors), 3, "; "),
        }
        if not detail and self.skills:
            detail = f"load {parts['skills']}"
        elif not detail:
            detail = parts.pop(next(filter(parts.get, parts), "outcome"))
        told = [
            f"{name}: {_safe(text, PART_LIMIT)}" for name, text in parts.items() if text
        ]
        title = _safe(self.title, 100).replace(": ", ", ")
        line = f"{number}. {title}: {_safe(detail, DETAIL_LIMIT)}"
        return f"{line} — {' | '.join(told)}" if told else line

    def has_content(self) -> bool:
        return any(
            [*self.steps, *self.skills, *self.decisions, *self.outcomes, *self.errors]
        )


def is_looking(call: Entry) -> bool:
    if command := call.detail.get("command"):
        return read_command(command).role == "look"
    if call.detail["kind"] == "other":
        return not re.search(CHANGING_TOOL, call.fields["tool"].rpartition("__")[2])
    return bool(call.detail["kind"] == "read")


def _safe(text: str, limit: int) -> str:
    """Without the dash that ends a line's detail."""
    return clip(text, limit).replace(" — ", " - ")


def _detail(steps: list[Entry | str]) -> str:
    """In order of first appearance. Looking around yields its room to the work."""
    groups: dict[tuple[str, str], list[Entry]] = {}
    for step in steps:
        if isinstance(step, str):
            groups[("words", step)] = []
        else:
            groups.setdefault(_group(step), []).append(step)
    keys = list(groups)
    if len(keys) > MOST_ACTIONS:
        by_worth = sorted(keys, key=lambda key: WORTH.index(key[0]))
        keys.sort(key=lambda key: key not in by_worth[:MOST_ACTIONS])
        del keys[MOST_ACTIONS:]
    edited = {name for kind, name in keys if kind == "edit"}
    for gists in (3, 1, 0):
        told = unique(_action(*key, groups[key], gists, edited) for key in keys)
        if sum(map(len, told)) < DETAIL_LIMIT - 100:
            break
    return "; ".join([*told, "and more"] if len(keys) < len(groups) else told)


def _group(call: Entry) -> tuple[str, str]:
    kind, tool, target = call.detail["kind"], call.fields["tool"], call.fields["target"]
    if kind == "read":
        return kind, READINGS.get(tool, "read")
    if kind == "edit":
        return kind, target
    if not is_looking(call):
        return "act", f"{tool} {target}"
    if kind == "command" and read_command(call.detail["command"]).reads:
        return "read", "read"
    return "look", f"{tool} {target}"


def _action(
    kind: str, name: str, calls: list[Entry], gists: int, edited: set[str]
) -> str:
    if kind == "words":
        return name
    if kind == "edit":
        return told_edit(name, calls, gists)
    if kind == "read":
        targets = unique(
            path for call in calls for path in _read(call) if path not in edited
        )
        if name not in ("read", "consult"):
            targets = [f"`{clip(target, 60)}`" for target in targets[:3]]
        return f"{name} {listing(targets, 3 + gists)}" if targets else ""
    detail = calls[0].detail
    if "command" in detail:
        command = shown(detail["command"], 200 if gists and kind == "act" else 80)
        description = detail.get("description")
        return f"{description} ({command})" if description else f"run {command}"
    if "agent" in detail:
        return f"delegate “{clip(calls[0].fields['target'], 100)}”"
    return clip(f"call {name}", 160 if kind == "act" else 100)


def _read(call: Entry) -> tuple[str, ...]:
    command = call.detail.get("command")
    return read_command(command).reads if command else (call.fields["target"],)
