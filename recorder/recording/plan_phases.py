"""One phase of a plan, and its line."""

from dataclasses import dataclass, field

from recorder.core.entries import Entry
from recorder.recording.commands import read_command, shown
from recorder.recording.prose import clip, listing, unique
from recorder.recording.repairs import told_edit

DETAIL_LIMIT = 1_200
PART_LIMIT = 700
MOST_ACTIONS = 10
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
    # The words of the user or the model that open the detail.
    said: list[str] = field(default_factory=list)
    calls: list[Entry] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def absorb(self, later: "Phase") -> None:
        self.said += later.said
        self.calls += later.calls
        self.skills += later.skills
        self.decisions += later.decisions
        self.outcomes = later.outcomes or self.outcomes
        self.errors += later.errors

    def line(self, number: int) -> str:
        detail = "; ".join([*self.said[:2], *_actions(self.calls)])
        parts = {
            "skills": ", ".join(unique(self.skills)),
            "decisions": listing(unique(self.decisions), 4, "; "),
            "outcome": "; ".join(unique(self.outcomes)[-3:]),
            "errors": listing(unique(self.errors), 3, "; "),
        }
        if not detail:
            detail = parts.pop(next(filter(parts.get, parts), "outcome"))
        told = [
            f"{name}: {_safe(text, PART_LIMIT)}" for name, text in parts.items() if text
        ]
        title = _safe(self.title, 100).replace(": ", ", ")
        line = f"{number}. {title}: {_safe(detail, DETAIL_LIMIT)}"
        return f"{line} — {' | '.join(told)}" if told else line


def is_looking(call: Entry) -> bool:
    if command := call.detail.get("command"):
        return read_command(command).role == "look"
    return call.detail["kind"] == "read" or "agent" in call.detail


def _safe(text: str, limit: int) -> str:
    """Without the dash that ends a line's detail."""
    return clip(text, limit).replace(" — ", " - ")


def _actions(calls: list[Entry]) -> list[str]:
    """In order of first appearance. Looking around yields its room to the work."""
    edited = {call.fields["target"] for call in calls if call.detail["kind"] == "edit"}
    groups: dict[tuple[str, str], list[Entry]] = {}
    for call in calls:
        kind, target = call.detail["kind"], call.fields["target"]
        if kind != "read":
            groups.setdefault((kind, target or call.fields["tool"]), []).append(call)
        elif target not in edited:
            verb = READINGS.get(call.fields["tool"], "read")
            groups.setdefault((kind, verb), []).append(call)
    keys = list(groups)
    if len(keys) > MOST_ACTIONS:
        by_worth = sorted(
            keys, key=lambda key: (is_looking(groups[key][0]), key[0] != "edit")
        )
        kept = set(by_worth[:MOST_ACTIONS])
        keys = [key for key in keys if key in kept]
    for brevity in (False, True):
        told = unique(_action(*key, groups[key], brevity) for key in keys)
        if sum(map(len, told)) < DETAIL_LIMIT - 200:
            break
    return [*told, "and more"] if len(keys) < len(groups) else told


def _action(kind: str, name: str, calls: list[Entry], brief: bool) -> str:
    first = calls[0]
    if kind == "edit":
        return told_edit(name, calls, 0 if brief else 3)
    if kind == "read":
        targets = unique(call.fields["target"] for call in calls)
        if name not in ("read", "consult"):
            targets = [f"`{clip(target, 60)}`" for target in targets]
        return f"{name} {listing(targets, 3 if brief else 6)}"
    if kind == "command":
        command = shown(
            first.detail["command"], 70 if brief or is_looking(first) else 200
        )
        description = first.detail.get("description")
        return f"{description} ({command})" if description else f"run {command}"
    if "agent" in first.detail:
        return f"have a subagent do “{clip(name, 100)}”"
    return clip(f"call {first.fields['tool']} {first.fields['target']}", 160)
