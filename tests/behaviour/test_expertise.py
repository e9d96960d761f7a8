import pytest

from recorder.behaviour.expertise import levels_for, stated_levels


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("I'm new to Kubernetes, how do I deploy?", {"kubernetes": "beginner"}),
        ("i am a total rust newbie", {"rust": "beginner"}),
        ("I've never used Terraform before", {"terraform": "beginner"}),
        ("I'm new to Elixir", {"elixir": "beginner"}),
        ("I'm not technical", {"technology": "beginner"}),
        (
            "I'm a senior Go developer but I'm new to React",
            {"go": "expert", "react": "beginner"},
        ),
        ("I know Postgres well", {"postgresql": "expert"}),
        (
            "I'm a Python expert but new to Django",
            {"python": "expert", "django": "beginner"},
        ),
        ("I have 10 years of experience with Java", {"java": "expert"}),
        ("Tune this Dockerfile, skip the basics", {"docker": "expert"}),
        ("skip the basics", {"git": "expert"}),
        ("I know a bit of CSS", {"css": "intermediate"}),
        ("我不懂技术，帮我做个网站", {"technology": "beginner"}),
        ("我是 Python 新手", {"python": "beginner"}),
        ("我对k8s不太熟", {"kubernetes": "beginner"}),
        ("我精通数据库", {"sql": "expert"}),
        ("I'm new to this codebase", {}),
        ("My colleague is new to Rust", {}),
        ('Translate "I am new to Python"', {}),
        ("Write a tutorial for people new to Docker", {}),
        ("I'm not new to Docker", {}),
        ("Don't skip the basics", {}),
        ("我不懂为什么会报错", {}),
    ],
)
def test_what_users_state_of_themselves(prompt, expected):
    assert stated_levels(prompt, goal="Rebase the branch") == expected


def test_a_level_bears_only_on_its_own_domain():
    remembered = {"go": "expert", "technology": "beginner"}
    assert levels_for("Why does this goroutine leak?", remembered) == {"go": "expert"}
    assert levels_for("go on with the page", remembered) == {"technology": "beginner"}
    assert levels_for("go on with the page", {"go": "expert"}) == {}
