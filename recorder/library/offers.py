"""Which solution a task is offered, in what words, and whether the task then used it."""

import json
import re
from collections.abc import Collection
from typing import NamedTuple

from recorder import texts
from recorder.core import clock
from recorder.core.events import Json
from recorder.library import index
from recorder.library.matches import Match, Solution
from recorder.library.ranking import earlier_work
from recorder.library.ranking.documents import changed_lines
from recorder.library.ranking.earlier_work import Work
from recorder.library.ranking.terms import kind_of, terms
from recorder.library.solutions import Library
from recorder.redaction.redactor import Redactor
from recorder.reports.reading import gist
from recorder.text.prose import counted, one_line
from recorder.text.terminal import inert

TITLE_LIMIT = 160
GIST_LIMIT = 240
# The repository's latest reports, from which its words get their weights.
RECENT_REPORTS = 300
OLDER_REPORTS = 8
# A request this similar asks for the same task again, however long ago that was.
SAME_TASK = 0.6
# So few reports say little of which words are rare, and wording counts as it does for
# imported reports.
FEW_REPORTS, SAME_AMONG_FEW = 12, 0.3
CHORE_LIMIT = 500
SHIPPING = set(terms("commit push rebase merge git PR 提交"))
AROUND_SHIPPING = set(
    terms("open request pull draft stage force branch remote origin conflict status")
)
# In minutes.
AGES = {"year": 525_600, "month": 43_200, "day": 1_440, "hour": 60, "minute": 1}
# Of what is a solution's own, a task that used it has this share, and this many terms.
USED_SHARE, USED_TERMS = 0.4, 2


def is_chore(request: str) -> bool:
    """It asks to commit, push or open a pull request, and names no work."""
    asked = set(terms(request[:CHORE_LIMIT]))
    named = {term for term in asked if kind_of(term) != "generic" or term == "check"}
    return bool(named & SHIPPING) and named <= SHIPPING | AROUND_SHIPPING


class OwnReports(NamedTuple):
    """Those of other sessions in these projects, but for what the session was `told`."""

    library: Library
    projects: Collection[str]
    session_id: str
    told: Collection[str] = ()

    def likeliest(self, work: Work) -> Solution | None:
        """The earlier task that most likely helps, if that is likely enough."""
        likely = earlier_work.likely(self.candidates(work), len(work.touched))
        return self.library.get(likely[0]) if likely else self.same_task(work)

    def candidates(self, work: Work) -> dict[str, dict[str, float]]:
        """The features, by id, of those that may bear on the work."""
        engine = self.library.engine
        with engine.reading():
            rows = engine.rows(
                "SELECT number, id, session_id FROM solutions WHERE project IN [?]"
                " AND session_id <> ? AND NOT id IN [?] AND downvotes <= upvotes"
                " AND retired = 0 ORDER BY date DESC, number DESC",
                *(list(self.projects), self.session_id, list(self.told)),
            )
            ids = {number: id for number, id, _ in rows}
            documents = index.documents(engine, list(ids)[:RECENT_REPORTS])
            if older := ids.keys() - documents.keys():
                query = index.weigh(engine, "\n".join([work.request, *work.touched]))
                for found in index.short_list(engine, query, OLDER_REPORTS, older):
                    documents[found.number] = found.document
        sessions = {number: name for number, _, name in rows if number in documents}
        measured = earlier_work.features(work, documents, sessions)
        return {ids[number]: features for number, features in measured}

    def same_task(self, work: Work) -> Solution | None:
        """One that the request alone asks for again, in whatever words."""
        library, projects, session_id, told = self
        is_young = len(library.numbers("project", projects)) <= FEW_REPORTS
        if not is_young and len(work.touched) < earlier_work.TELLING_CALLS:
            return None
        least = SAME_AMONG_FEW if is_young else SAME_TASK
        alike = library.search(
            work.request, min_similarity=least, exclude=told, projects=projects
        )
        solutions = (match.solution for match in alike)
        return next((each for each in solutions if each.session_id != session_id), None)


def title_of(solution: Solution, redactor: Redactor) -> str:
    return _one_line(solution.report["task_description"], TITLE_LIMIT, redactor)


def pointer(solution: Solution, files: str, redactor: Redactor) -> tuple[str, str]:
    """For the model, and for the screen. `files` says whether they have changed."""
    title = _in_quotes(title_of(solution, redactor))
    facts = ", ".join(filter(None, [_age(solution.date), solution.outcome, files]))
    told = _one_line(gist(solution.report, GIST_LIMIT), GIST_LIMIT, redactor)
    told = told and f": {_in_quotes(told.rstrip('.'))}"
    text = texts.render(
        "offer-own", title=title, facts=facts, gist=told, id=solution.id
    )
    return text, f"session-recorder recalled earlier work: {title} ({facts})"


def mention(match: Match, adopted: bool, redactor: Redactor) -> tuple[str, str]:
    """Of a community's or an imported solution: for the model, and for the screen."""
    solution = match.solution
    kind = "a failed attempt" if solution.failed else "a solution"
    source = "from the community" if match.server else "among imported reports"
    byline = _one_line(solution.byline, TITLE_LIMIT, redactor)
    found = f"{kind} {source}: {_in_quotes(title_of(solution, redactor))} ({byline})"
    step = "warn" if solution.failed else "adopt" if adopted else "ask"
    id = _one_line(solution.id, TITLE_LIMIT, redactor)
    text = texts.render(
        "offer-other", found=found, step=texts.render(f"offer-{step}", id=id)
    )
    return text, f"session-recorder {'adopted' if adopted else 'found'} {found}"


def was_used(solution: Json, request: str, done: str) -> bool:
    """Whether what a task did holds much of what only the solution could have told it."""
    plan = solution["execution_plan"]
    commands = "\n".join(re.findall("`([^`]+)`", plan))
    told = changed_lines(solution, "+") or commands or plan
    own = {term for term in terms(told) if kind_of(term) not in ("generic", "common")}
    own -= set(terms(request))
    least = max(1, min(USED_TERMS, len(own)), USED_SHARE * len(own))
    return len(own.intersection(terms(done))) >= least


def _age(date: str) -> str:
    if not date:
        return ""
    minutes = (clock.seconds(clock.now()) - clock.seconds(date)) / 60
    for unit, length in AGES.items():
        if (count := int(minutes // length)) > 0:
            return f"{counted(count, unit)} ago"
    return "just now"


def _one_line(text: str, limit: int, redactor: Redactor) -> str:
    return inert(one_line(redactor.shorten(text, limit)))


def _in_quotes(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
