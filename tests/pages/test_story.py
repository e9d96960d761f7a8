from hypothesis import given
from hypothesis import strategies as st

from recorder.pages import story

DIFF = """--- a/cart.py
+++ b/cart.py
@@ -7,2 +9,2 @@
 a
-b
+c
@@
+d
--- /dev/null
+++ b/new.py
@@ -0,0 +1 @@
+e
--- a/old.py
+++ /dev/null
--- a/one.py
+++ b/two.py
"""


def test_a_diff_is_parted_by_file_with_true_line_numbers_or_none():
    files = story.diff_files(DIFF)
    assert [(file.path, file.change) for file in files] == [
        ("cart.py", ""),
        ("new.py", "new"),
        ("old.py", "deleted"),
        ("two.py", "renamed from one.py"),
    ]
    assert [[line[:2] for line in files[0].lines(hunk)] for hunk in files[0].hunks] == [
        [("same", 9), ("removed", 8), ("added", 10)],
        [("added", None)],
    ]


@given(st.lists(st.sampled_from([*DIFF.splitlines(True), "<b>", "\n", "@@ -"])))
def test_any_text_can_be_shown_as_a_diff(pieces):
    files = story.diff_files("".join(pieces))
    lines = [line for file in files for hunk in file.hunks for line in file.lines(hunk)]
    assert not any("<b>" in line.html for line in lines)


def test_labels_become_names():
    plan = "1. Change: a\n2. Change: b — outcome: passes | errors: none\nfree text"
    assert story.chapters(plan) == [
        (
            "Change",
            [
                ("Change", "a", []),
                ("Change", "b", [("Result", "passes"), ("Error", "none")]),
            ],
        ),
        ("", [("", "free text", [])]),
    ]
    message = "[Turn 1] tool_failure: a: b\n[Turn 2] user_correction: c\nd"
    assert story.errors(message) == [(False, "a: b"), (True, "c"), (False, "d")]
