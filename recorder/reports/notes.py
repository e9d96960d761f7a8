"""The notes that the user or the model adds to a task, as they must be."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from recorder.core.errors import RecorderError
from recorder.core.events import Json

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Closed(BaseModel):
    """Refuses a key that it does not know."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class Alternative(Closed):
    option: Words
    rejected_reason: str = ""


class Decision(Closed):
    content: Words
    reason: str = ""
    alternatives: list[Alternative] = []


class ExecutionStep(Closed):
    phase: Words
    detail: str = ""
    tools_used: list[str] = []
    skills_used: list[str] = []
    key_decisions: list[str] = []
    outcome: str = ""
    errors: list[str] = []


class ReviewFinding(Closed):
    severity: str = ""
    finding: Words
    resolution: str = ""


class Remark(Closed):
    content: Words


NOTES: dict[str, type[Closed]] = {
    "decision": Decision,
    "execution_step": ExecutionStep,
    "review_finding": ReviewFinding,
    "goal_updated": Remark,
}


def note_fields(type: str, fields: Json) -> Json:
    """All the keys of a note's log line. Raises RecorderError."""
    try:
        return NOTES[type].model_validate(fields).model_dump()
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))[:80]
        raise RecorderError(
            f"The {type} note is not valid at {where!r}: {first['msg']}. "
            f"Its fields are {', '.join(NOTES[type].model_fields)}."
        ) from None
