"""The stack, type and domain come from manifests and touched files."""

import pytest

from tests.support.work import Work


def context(work):
    found = work.report()["context"]
    return found["tech_stack"], found["project_type"], found["domain"]


@pytest.mark.parametrize(
    ("manifest", "text", "touched", "expected"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["FastAPI>=1", "stripe"]', "billing/refund.py", (["python", "fastapi", "stripe"], "web service", "payments")),
        ("web/package.json", '{"scripts": {"a": "vite"}, "dependencies": {"next": "1", "react": "1"}}', "web/app/a.tsx", (["typescript", "node", "next.js", "react"], "web application", None)),
        ("go.mod", "require (\n github.com/spf13/cobra v1\n github.com/gin-gonic/gin v1 // indirect\n)", "main.go", (["go", "cobra"], "command-line tool", None)),
        ("Cargo.toml", '[package]\ndescription = "The next react"\n[lib]', "a.txt", (["rust"], "library", None)),
        ("package.json", "{broken", "a.txt", (["node"], None, None)),
    ],
)  # fmt: skip
def test_a_manifest_tells_the_stack(project, manifest, text, touched, expected):
    (project / manifest).parent.mkdir(exist_ok=True)
    (project / manifest).write_text(text)
    assert context(Work(project=project).edit(touched)) == expected


def test_what_is_unknown_is_null(project):
    assert context(Work(project=project)) == ([], None, None)
    assert context(Work(project=project / "gone").edit("a.rb")) == (
        ["ruby"],
        None,
        None,
    )


def test_a_manifest_linked_from_outside_is_not_read(home, project):
    (home / "other.txt").write_text("django")
    (project / "requirements.txt").symlink_to(home / "other.txt")
    assert context(Work(project=project)) == ([], None, None)
