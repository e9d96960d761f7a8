"""A report has each skill's real description, content and source."""

import json

import pytest

from recorder.core.events import SkillLoaded
from tests.support.secrets import github_token
from tests.support.work import Work

TEXT = "---\nname: ship\ndescription: >\n  Release the\n  shop: safely\n---\nTag, then push.\n"


def put(path, text=TEXT):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def skills(project, name="ship"):
    return Work(project=project).call("Skill", skill=name).report()["skills"]


@pytest.mark.parametrize("file", ["skills/ship/SKILL.md", "commands/ship.md"])
@pytest.mark.parametrize("source", ["project", "user"])
def test_a_skill_is_found_on_disk(home, project, source, file):
    root = project if source == "project" else home
    put(root / ".claude" / file, "\ufeff" + TEXT.replace("\n", "\r\n"))
    assert skills(project) == [
        {
            "name": "ship",
            "description": "Release the shop: safely",
            "content": "Tag, then push.",
            "install_command": None,
            "source": source,
        }
    ]


def test_a_plugins_skill_says_how_to_install_it(home, project):
    folder = home / ".claude/plugins/cache/acme/tools/1.0"
    put(folder / "skills/ship/SKILL.md")
    installed = {"plugins": {"tools@acme": [{"installPath": str(folder)}]}}
    put(home / ".claude/plugins/installed_plugins.json", json.dumps(installed))
    (skill,) = skills(project, "tools:ship")
    assert skill["source"] == "plugin tools@acme"
    assert skill["install_command"] == "claude plugin install tools@acme"


def test_the_text_that_was_loaded_wins_and_is_redacted(home, project):
    folder = put(home / "elsewhere/ship/SKILL.md").parent
    work = Work("/ship the cart service today", project)
    work.happen(
        SkillLoaded(name="ship", directory=str(folder), content=f"Use {github_token()}")
    )
    (skill,) = work.report()["skills"]
    assert (skill["content"], skill["source"]) == ("Use [REDACTED]", "~/elsewhere/ship")
    assert skill["description"] == "Release the shop: safely"


@pytest.mark.parametrize("link", ["skills/ship/SKILL.md", "skills/ship", "skills"])
def test_a_repositorys_link_to_outside_files_is_not_followed(home, project, link):
    put(home / "private/skills/ship/SKILL.md")
    path = project / ".claude" / link
    path.parent.mkdir(parents=True)
    path.symlink_to(home / "private" / link)
    work = Work(project=project).call("Skill", skill="ship")
    work.happen(
        SkillLoaded(
            name="ship", directory=str(project / ".claude/skills/ship"), content="Tag"
        )
    )
    assert [(s["description"], s["content"]) for s in work.report()["skills"]] == [
        ("", "")
    ]


def test_a_name_is_no_path(home, project):
    put(home / "notes/SKILL.md")
    (home / ".claude/skills").mkdir(parents=True)
    assert skills(project, "../../notes")[0]["content"] == ""


@pytest.mark.parametrize(
    "name", ["session-recorder:report", "session-recorder", "report"]
)
def test_our_own_skills_are_not_listed(project, name):
    report = Work(project=project).call("Skill", skill=name).edit().report()
    assert report["skills"] == []
    assert "skills:" not in report["execution_plan"]
