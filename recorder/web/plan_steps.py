"""The lines of a report's plan, taken apart to be laid out."""

import re
from typing import NamedTuple

NUMBER = re.compile(r"\s*\d+\. ")
PHASE = re.compile(r"([^:`]{1,60}): ")
NOTE = re.compile(r" [—|] (?=(?:skills|decisions|outcome|errors): )")


class Step(NamedTuple):
    phase: str
    detail: str
    notes: list[str]


def plan_steps(plan: str) -> list[Step]:
    return [_step(line) for line in plan.splitlines() if line.strip()]


def _step(line: str) -> Step:
    number = NUMBER.match(line)
    detail, *notes = NOTE.split(line[number.end() :] if number else line)
    if phase := PHASE.match(detail):
        return Step(phase[1], detail[phase.end() :], notes)
    return Step("", detail, notes)
