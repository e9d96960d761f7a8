"""Small reports for the library's tests."""

from recorder.library.matches import Solution

TITLES = {
    "cors": "Fix CORS errors when the React frontend calls the Express API",
    "paging": "Add cursor-based pagination to the orders API",
    "image": "Reduce the Docker image size with a multi-stage build",
    "deadlock": "Resolve a PostgreSQL deadlock between concurrent inventory updates",
    "garbled": "修复读取 CSV 文件时中文乱码",
}


def report(title, plan="", error="", outcome="verified", **context):
    return {
        "task_description": title,
        "skills": [],
        "execution_plan": plan,
        "is_successful": outcome in ("verified", "unverified"),
        "error_message": error,
        "report_version": "1.5.0",
        "context": {"outcome": outcome, **context},
    }


def put(library, id, report, **owners):
    library.put_many([Solution(id, report, **owners)])


def fill(library):
    library.put_many(Solution(id, report(title)) for id, title in TITLES.items())


def found(library, query, **options):
    return [match.solution.id for match in library.search(query, **options)]


def index_rows(library):
    tables = ("postings", "documents", "index_state", "votes")
    return [sorted(library.engine.rows(f"SELECT * FROM {table}")) for table in tables]
