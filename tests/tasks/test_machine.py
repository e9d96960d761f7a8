"""The tables are the machines, and the manual's diagram."""

import subprocess
import sys

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from recorder.tasks.machine import DONE, TASK_STEPS, TURN_STEPS, BoundMachine
from recorder.tasks.state import TaskState
from tests.support.programs import REPOSITORY

MACHINES = pytest.mark.parametrize(
    ("attribute", "steps"), [("stage", TASK_STEPS), ("turn_stage", TURN_STEPS)]
)


@MACHINES
@seed(1)
@given(data=st.data())
def test_a_walk_takes_the_first_row_that_fits_and_logs_it(attribute, steps, data):
    triggers = st.sampled_from(sorted({step.trigger for step in steps}))
    guards = st.sets(st.sampled_from(sorted({step.guard for step in steps} - {""})))
    session, logged = TaskState("s", "/shop"), []
    stored_names = set(session.as_json())
    machine = BoundMachine(
        session, attribute, steps, lambda *taken, **facts: logged.append(taken)
    )
    for trigger, facts in data.draw(st.lists(st.tuples(triggers, guards), max_size=40)):
        stage = getattr(session, attribute)
        rows = [
            step
            for step in steps
            if step.trigger == trigger and stage in step.sources
            if step.guard in {"", *facts}
        ]
        logged.clear()
        assert machine.fire(trigger, **dict.fromkeys(facts, True)) == bool(rows)
        assert getattr(session, attribute) == (rows[0].destination if rows else stage)
        assert logged == [(step, stage) for step in rows[:1] if step.reason]
    assert set(session.as_json()) == stored_names


@MACHINES
def test_every_stage_can_be_reached_and_left(attribute, steps):
    start = getattr(TaskState("s", "/shop"), attribute)
    reached = {start, *(step.destination for step in steps)}
    assert reached == {stage for step in steps for stage in step.sources}


def diagram():
    """The task's table as Mermaid source, as the manual shows it."""
    lines = ["stateDiagram-v2", "[*] --> IDLE", "state DONE {"]
    lines += [f"    {stage}: {stage.removeprefix('DONE_')}" for stage in DONE]
    lines.append("}")
    for step in TASK_STEPS:
        label = step.reason or step.trigger
        guard = f" [{step.guard}]" if step.guard else ""
        sources = step.sources if len(step.sources) < 3 else ("DONE",)
        lines += [
            f"{source} --> {step.destination}: {label}{guard}" for source in sources
        ]
    return "\n    ".join(dict.fromkeys(lines))


def test_the_manual_shows_the_table():
    assert diagram() in (REPOSITORY / "docs/tasks.md").read_text("utf-8")


def test_the_library_is_imported_only_when_a_transition_fires():
    script = "import sys, recorder.tasks.tracker; print('transitions' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-I", "-c", script], text=True)
    assert printed.strip() == "False"
