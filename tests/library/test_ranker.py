import pytest

from benchmarks import search_quality
from benchmarks.search_data import request_trial
from benchmarks.search_library import Writer
from recorder.library.matches import Solution
from recorder.library.solutions import open_library
from tests.support.solutions import TITLES, fill, found, put, report

REWORDED = {
    "cors": "the browser blocks cross-origin requests to my express backend",
    "paging": "paginate the orders endpoint",
    "image": "make our docker image smaller",
    "deadlock": "postgres deadlocks when two requests change the stock at once",
    "garbled": "导入的 csv 里中文显示成乱码了",
}
VAGUE = [
    "fix the build",
    "fix the tests",
    "help me with the API",
    "修复错误",
    "",
    "the",
]


@pytest.fixture
def library():
    with open_library() as opened:
        yield opened


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    with open_library(f"sqlite:///{folder}/library.db") as opened:
        reports = enumerate(Writer().reports(3_000))
        opened.put_many(Solution(str(number), one) for number, one in reports)
        fill(opened)
        yield opened


@pytest.mark.parametrize("id", TITLES)
def test_the_only_report_is_offered_to_its_task_and_to_no_other(library, id):
    put(library, id, report(TITLES[id]))
    for asked, request in REWORDED.items():
        assert found(library, request) == ([id] if asked == id else [])
    assert found(library, f"please {TITLES[id].lower()}", min_similarity=0.5) == [id]


@pytest.mark.parametrize("id", TITLES)
def test_a_report_is_offered_among_thousands(large, id):
    closer = REWORDED | {"cors": "CORS error between React and the Express API"}
    assert found(large, closer[id]) == [id]
    assert found(large, f"please {TITLES[id].lower()}", min_similarity=0.5) == [id]


@pytest.mark.parametrize("request_text", VAGUE)
def test_a_vague_prompt_is_offered_nothing_even_if_it_is_a_title(library, request_text):
    fill(library)
    library.put_many(Solution(title, report(title)) for title in VAGUE)
    assert found(library, request_text) == []


@pytest.mark.parametrize(
    "request_text",
    ["run Docker without root", "upgrade PostgreSQL to 16", "合并多个 CSV"],
)
def test_other_work_in_the_same_technology_is_offered_nothing(library, request_text):
    fill(library)
    assert found(library, request_text) == []


@pytest.mark.parametrize(
    ("title", "symptom", "other_work"),
    [
        (
            "Rotate the nginx log files",
            "nginx logs are filling the disk",
            "show nginx logs on a dashboard",
        ),
        ("修复库存扣减的竞态", "同时扣减把库存变成负数", "库存导出成 Excel"),
    ],
)
def test_a_symptom_finds_its_remedy_and_other_work_does_not(
    library, title, symptom, other_work
):
    put(library, "remedy", report(title))
    assert found(library, symptom) == ["remedy"]
    assert found(library, other_work) == []


def test_keywords_find_a_report_by_its_title_plan_or_stack(library):
    fill(library)
    plan = "1. Implement: put pgbouncer in front"
    put(library, "tuned", report("Survive the sale", plan, tech_stack=["Elixir"]))
    assert found(library, "deadlock") == ["deadlock"]
    assert found(library, "乱码") == ["garbled"]
    assert found(library, "pgbouncer") == found(library, "elixir") == ["tuned"]


@pytest.mark.parametrize("place", ["error_message", "known_fixes"])
def test_a_pasted_error_finds_the_report_that_fixed_it(large, place):
    error = "ModuleNotFoundError: No module named 'yaml'"
    plan = "\n".join(Writer().words(20) for _ in range(30))
    fixed = report("Get the nightly job going", plan)
    if place == "known_fixes":
        fixed["context"][place] = [{"error": error, "command": "make", "fix": "pip"}]
    else:
        fixed[place] = f"[Turn 2] tool_failure: {error}"
    put(large, "fixed", fixed)
    pasted = f'Traceback (most recent call last):\n  File "run.py", line 3\n{error}'
    assert found(large, error) == found(large, pasted) == ["fixed"]


def test_the_same_task_done_in_many_ways_is_still_offered(library):
    writer = Writer()
    for number in range(25):
        put(library, str(number), report(TITLES["paging"], writer.words(30)))
    assert len(found(library, REWORDED["paging"])) == 3


def test_quality_on_requests_that_the_weights_were_not_fitted_on(tmp_path):
    trials = [request_trial(name, 40) for name in search_quality.TEST_SETS]
    results = search_quality.ask(trials, tmp_path)
    assert search_quality.offered(results) >= 0.8
    assert search_quality.false_offers(results) <= 0.07
