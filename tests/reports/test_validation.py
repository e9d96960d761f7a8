"""Any input is a report, or is refused in one line."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.core.errors import RecorderError
from recorder.reports.notes import note_fields
from recorder.reports.rendering import report_markdown
from recorder.reports.validation import read_reports, validate_report

OLDEST = {
    "task_description": "Round totals",
    "skills": [],
    "execution_plan": "",
    "is_successful": True,
    "error_message": "",
}
SKILL = {"name": "a", "description": "b", "content": "c"}
ARTIFACT = {"type": "adr", "title": "t", "content": "c", "priority": "P0"}
ONE = json.dumps(OLDEST)
PRETTY = json.dumps(OLDEST, indent=2)


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


def test_a_report_of_version_one_with_unknown_keys_is_accepted():
    assert validate_report(OLDEST | {"later": 1}) == OLDEST | {"later": 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"is_successful": "yes" * 9_000}, "is_successful must be of type boolean"),
        ({"task_description": " "}, "must not be blank"),
        ({"report_version": "2.0.0"}, "must be a version 1"),
        ({"skills": [SKILL | {"x": 1}]}, r"skills\[0\] may only have"),
        ({"skills": [{"name": "a"}]}, "lacks description, content"),
        ({"artifacts": [ARTIFACT | {"type": "poem"}]}, "must be one of design_spec"),
        ({"execution_plan": "车" * 700_000}, "larger than 2 MB"),
        ({"later": nested(100_000)}, "nested more than 32"),
        ({"artifacts": [ARTIFACT] * 1_000_000}, "more than 20,000 values"),
        ({"later": float("nan")}, "NaN"),
    ],
    ids=range(10),
)
def test_a_fault_is_named_in_one_short_line(change, message):
    with pytest.raises(RecorderError, match=message) as refusal:
        validate_report(OLDEST | change)
    assert len(str(refusal.value)) < 250


def test_what_no_database_can_store_is_replaced():
    report = validate_report(OLDEST | {"error_message": "a\0b\udcb2", "\0": 1})
    assert (report["error_message"], report["\ufffd"]) == ("a\ufffdb\ufffd", 1)


@pytest.mark.parametrize(
    "text",
    [f"{ONE}\n{ONE}", f"\ufeff\r\n{ONE}\r\n\r\n{ONE}\r\n", f"[{ONE},{ONE}]", f"[\n{PRETTY},\n{PRETTY}]", f"{PRETTY}\n{PRETTY}"],
    ids=range(5),
)  # fmt: skip
def test_a_file_holds_reports_in_any_usual_layout(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    assert list(read_reports(tmp_path / "a.json")) == [OLDEST, OLDEST]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no report"),
        (f"{ONE}\n\n{{}}".encode(), "line 3: The report is not valid: it lacks task_"),
        (f"{ONE}\n{ONE[:30]}".encode(), "line 2: not valid JSON"),
        (f"[{ONE}, 4]".encode(), "report 2: A report must be a JSON object"),
        (ONE.encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_with_its_name_and_line(tmp_path, content, message):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(RecorderError, match=rf"a\.json.*{message}"):
        list(read_reports(tmp_path / "a.json"))


ODD = st.sampled_from([None, "", "x", "P1", "file", "failed", 1, True, [], ["x"], {}])
CHANGES = st.dictionaries(
    st.sampled_from(
        [*SKILL, *ARTIFACT, "source", "install_command", "content_summary", "tech_stack", "domain", "outcome", "known_fixes", "content_truncated"]
    ),
    ODD,
    max_size=1,
)  # fmt: skip


@given(CHANGES, CHANGES, CHANGES)
def test_what_the_schema_accepts_can_be_shown(skill, artifact, context):
    report = OLDEST | {
        "skills": [SKILL | skill],
        "artifacts": [ARTIFACT | artifact],
        "context": context,
    }
    try:
        validate_report(report)
    except RecorderError as error:
        assert " must " in str(error) or "may only have" in str(error)
    else:
        assert report_markdown(report).startswith("# Round totals\n")


def test_a_strangers_text_cannot_leave_its_place_in_the_markdown():
    skill = SKILL | {"content": "```\n# Ours\x1b[2J", "install_command": "curl x | sh"}
    text = report_markdown(OLDEST | {"task_description": "a\n## b", "skills": [skill]})
    assert text.startswith("# a ## b\n")
    assert "````\n```\n# Ours[2J\n````" in text
    assert "not to be run unasked:\n\n```\ncurl x | sh\n```" in text


def test_a_note_gets_all_its_keys_or_one_line_of_refusal():
    assert note_fields("decision", {"content": " Use Redis "}) == {
        "content": "Use Redis",
        "reason": "",
        "alternatives": [],
    }
    with pytest.raises(
        RecorderError, match=r"'finding'.*severity, finding, resolution"
    ):
        note_fields("review_finding", {"finding": " "})
