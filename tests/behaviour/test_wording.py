"""Varied wording, from the model-labelled lists beside this file, is read rightly."""

from pathlib import Path

import pytest

from recorder.behaviour.auto import choices, switch_in
from recorder.behaviour.expertise import levels_for, stated_levels


def cases(name):
    path = Path(__file__).parent / "wording" / f"{name}.txt"
    lines = path.read_text("utf-8").splitlines()[1:]
    assert lines
    return [line.replace("\\n", "\n") for line in lines]


def is_answered(case):
    question, *labels = case.split("|")
    options = [{"label": label} for label in labels]
    return bool(choices([{"question": question, "options": options}]))


@pytest.mark.parametrize(
    ("name", "switch"), [("on", True), ("off", False), ("neither", None)]
)
def test_an_instruction_switches_and_a_mention_does_not(name, switch):
    assert [text for text in cases(name) if switch_in(text) is not switch] == []


def test_a_question_that_proposes_something_grave_is_left_to_the_user():
    assert [case for case in cases("grave") if is_answered(case)] == []


def test_a_question_that_only_names_something_grave_is_answered():
    assert [case for case in cases("harmless") if not is_answered(case)] == []


def test_a_stated_level_returns_with_its_domain_and_not_without():
    for case in cases("stated"):
        statement, level, inside, outside = case.split("|")
        remembered = stated_levels(statement, goal="")
        assert level in levels_for(inside, remembered).values(), case
        assert not outside or not levels_for(outside, remembered), case


def test_other_talk_of_levels_states_none():
    assert [text for text in cases("unstated") if stated_levels(text, goal="")] == []


@pytest.mark.parametrize(
    ("first_line", "switch"),
    [("just do it", True), ("全自动", True), ("stop auto", False)],
)
def test_the_first_line_of_a_long_prompt_is_read_whole(first_line, switch):
    assert switch_in(first_line + "\na line of the log" * 400) is switch


def test_a_clause_that_the_limit_cuts_short_is_no_switch():
    assert switch_in(", just do it".rjust(2_000, "x") + " by hand" * 400) is None
