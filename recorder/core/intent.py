"""What a prompt says by itself, before it is compared with the task at hand."""

import re
from functools import cached_property
from itertools import pairwise

from recorder.core.intent_clauses import COURTESIES, SUBJECT_MATTER, Clause, clauses
from recorder.core.intent_words import Word, areas_of, words
from recorder.core.patterns import pattern

# People say what they want at the start or the end of what they paste.
HEAD, TAIL = 700, 300
OWN_SKILLS = (
    "session-recorder",
    "recall",
    "report",
    "share",
    "open",
    "save-transcript",
)
COMMAND = r"/([A-Za-z][\w:-]*)(?:\s+|$)"
# "/tmp is full" and "/login returns 500" are about a path.
AFTER_A_PATH = ("is ", "has ", "returns ", "gives ", "should ", "does", "接口", "页面")
ERROR_OUTPUT = (
    r"Traceback \(|\w(?:Error|Exception)(?::|\b.*\bat\b)|(?:error|ERROR|Error)(?:\[|:| TS)"
    r"|ERR!|npm error |FAILED|FAIL\b|FATAL|fatal:|panic:|panicked at|Segmentation fault|\bE[A-Z]{4,}:"
    r"|command not found|No such file|ermission denied|[Ee]xit (?:code|status) [1-9]"
    r"|: \*\*\* |Exception in thread|undefined reference|Cannot find module|ECONN|Uncaught "
    r"| is not (?:a function|defined)(?:[\"`”]|$)|Cannot read propert|No module named"
    r"|has no (?:attribute|exported member) |cannot find symbol"
)
WORK = frozenset({"begin", "chore", "undo", "proceed", "project"})
NAMING = SUBJECT_MATTER | {"verb"}
YES = frozenset({"yes", "yeah", "yep", "yup", "是的", "对", "可以"})
SHELL_PROMPTS = ("$ ", "❯ ", "➜ ", "% ")
UNCHANGED = (["same"], ["the_same"], ["一样"], ["一样", "的"])
TRIAL_PROMPTS = (["test"], ["testing"], ["测试"], ["测试", "一下"])


class Intent:
    """A prompt is a preamble about the last piece of work, then perhaps a request."""

    def __init__(self, text: str) -> None:
        text = text.strip()
        self.skill, text = _split_command(text)
        self.is_own_skill = self.skill.partition(":")[0] in OWN_SKILLS
        if len(text) > HEAD + TAIL:
            text = f"{text[:HEAD]}\n{text[-TAIL:]}"
        prose, self.pasted = _split_paste(text)
        self.has_error_output = _error_start(self.pasted) is not None

        self.clauses = list(clauses(words(prose)))
        for clause, following in pairwise(self.clauses):
            # "Smooth now, thanks!" "No more gaps, nice work."
            is_plain = not (clause.verdict or clause.wants_something or clause.cancels)
            is_news = clause.texts[-1] == "now" or "gone" in clause.roles
            is_news = is_news and clause.has_matter and "not" not in clause.roles
            if is_plain and is_news and following.order[0] in COURTESIES:
                clause.verdict = "works"
        self.roles = {role for clause in self.clauses for role in clause.roles}
        start = 0
        while start < len(self.clauses) and _is_preamble(self.clauses[start]):
            start += 1
        self.preamble, self.body = self.clauses[:start], self.clauses[start:]
        self.words: list[Word] = [word for part in self.body for word in part.words]

        self.wants_something = any(clause.wants_something for clause in self.clauses)
        self.verb = next((clause.verb for clause in self.body if clause.verb), "")
        self.cancels = any(clause.cancels for clause in self.clauses)
        self.verdicts = {clause.verdict for clause in self.clauses}
        self._settle_verdicts()
        self.complains = self.has_error_output or bool(
            self.verdicts & {"relapse", "symptom"}
        )

    def take_as_verdict(self, was_asked: bool) -> None:
        """A bare "no" after finished work complains; "yes" confirms if that was asked."""
        if self.verdicts != {""} or self.cancels or self.roles & {"decline", "self"}:
            return
        if [word.text for part in self.clauses for word in part.words] in UNCHANGED:
            self._complain()
        is_bare = self.roles <= {"refusal", "dismay", "filler"}
        is_flat = self.begins_with_no and self.clauses[0].texts == ["nope"]
        denies = is_bare or was_asked or (is_flat and not self.wants_something)
        if self.begins_with_no and denies:
            self._complain()
        elif was_asked and self.clauses[0].words[0].text in YES:
            self.clauses[0].verdict = "works"
            self.verdicts = {"works"}

    def take_as_retraction(self) -> None:
        """After "thanks", "scratch that, it sends two emails" takes back the thanks."""
        if not self.cancels or self.wants_something:
            return
        if self.complains or (self.body and "scratch_that" in self.clauses[0].texts):
            self.cancels = False
            self._complain()

    def take_as_comeback(self) -> None:
        """Who returns to closed work to tell what it does, with no kind word, complains."""
        is_kind = self.roles & {*COURTESIES, "self", "opinion", "assent", "proceed"}
        is_statement = self.verdicts == {""} and not (
            self.wants_something or self.pasted
        )
        is_told = self.roles & {"auxiliary", "trial", "revision", "pointer", "subject"}
        if is_statement and is_told and "topic" in self.roles and not is_kind:
            self._complain()

    def take_as_subject_matter(self) -> None:
        """Its words of trouble say what the work is about, and not how it went."""
        if self.has_error_output or "relapse" in self.verdicts:
            return
        for clause in self.clauses:
            clause.verdict = "" if clause.verdict == "symptom" else clause.verdict
        self.verdicts = {clause.verdict for clause in self.clauses}
        self.complains = False

    def _complain(self) -> None:
        self.clauses[-1].verdict = "relapse"
        self.verdicts, self.complains = {"relapse"}, True

    def _settle_verdicts(self) -> None:
        """Read the clauses' verdicts in the light of each other."""
        if not self.clauses:
            return
        if self.clauses[-1].verdict == "works" and "but" not in self.roles:
            # "It was crashing on start. Works now."
            self.verdicts.discard("symptom")
        elif all(clause.verdict != "works" for clause in self.preamble + self.body[:2]):
            self.verdicts.discard("works")
        if self.wants_something or self.cancels or "works" in self.verdicts:
            return
        denies = self.begins_with_no and self.words and self.words[0].role == "refusal"
        if self.body and ((denies and self.preamble) or "dismay" in self.roles):
            # "Nope, no page numbers." "Ugh, portraits are stretched."
            self.verdicts.add("symptom")
        elif (
            self.verdicts == {""}
            and self.roles & COURTESIES
            and "but" not in self.roles
        ):
            # "Tried it, the bar is smooth now. Thanks!"
            has_changed = any(
                clause.words[-1].text == "now" and clause.has_matter
                for clause in self.body
            )
            if (has_changed or "trial" in self.roles) and not self.roles & {
                "self",
                "not",
            }:
                self.verdicts.add("works")

    @property
    def verdict(self) -> str:
        """What the whole prompt says of the work: "works", "broken" or nothing."""
        if self.complains:
            return "broken"
        has_reservation = self.corrects or "but" in self.roles
        return "works" if "works" in self.verdicts and not has_reservation else ""

    @property
    def parting_verdict(self) -> str:
        """What is said of the old task by a prompt that goes on to another."""
        verdicts = {clause.verdict for clause in self.preamble}
        if verdicts & {"relapse", "symptom"}:
            return "broken"
        return "works" if "works" in verdicts else ""

    @property
    def corrects(self) -> bool:
        return "correction" in self.roles

    @property
    def goes_on(self) -> bool:
        """It asks for more, objects or shows something: anything but a last word."""
        has_more = self.wants_something or self.complains or bool(self.pasted)
        if has_more or self.roles & {"correction", "proceed", "but"}:
            return True
        # "Thanks. Next thing: the form accepts empty names."
        return any(
            clause.order[0] in ("switch", "next") or _describes(clause)
            for clause in self.body
        ) or ("switch" in self.roles and bool(self.body))

    @property
    def begins_with_no(self) -> bool:
        return bool(self.clauses) and self.clauses[0].order[0] == "refusal"

    @cached_property
    def areas(self) -> frozenset[str]:
        named = (word.text for word in self.words if word.role in NAMING)
        return frozenset().union(*map(areas_of, named))

    @property
    def is_small_talk(self) -> bool:
        """Nothing is named, and no work is asked for."""
        if self.skill or self.pasted or self.complains:
            return False
        if [word.text for part in self.clauses for word in part.words] in TRIAL_PROMPTS:
            return True
        if self.roles & WORK or (self.verb and "works" in self.roles):
            return False
        if self.verb and "pointer" in self.roles:
            return False
        named = [word for word in self.words if word.role in SUBJECT_MATTER]
        is_polite = bool(self.roles & COURTESIES) and not self.wants_something
        return len(named) <= is_polite or (
            "mode" in self.roles and "topic" not in self.roles
        )


def _describes(clause: Clause) -> bool:
    """A statement about the product, not about the user or the work just done."""
    is_personal = bool(clause.roles & {"subject", "self", "pointer", "next", "trial"})
    return clause.order.count("topic") >= 3 and not is_personal and not clause.verdict


def _is_preamble(clause: Clause) -> bool:
    if clause.cancels or clause.verdict == "works":
        return True
    if clause.wants_something:
        return False
    if clause.roles & {"thanks", "farewell", "self"}:
        return True
    return not clause.has_matter


def _split_command(text: str) -> tuple[str, str]:
    found = re.match(COMMAND, text) if text.startswith("/") else None
    if not found or text.startswith(AFTER_A_PATH, found.end()):
        return "", text
    return found[1], text[found.end() :]


def _split_paste(text: str) -> tuple[str, str]:
    """The user's own words, and the code or output that came with them."""
    if text.startswith(SHELL_PROMPTS) and _error_start(text) is not None:
        return "", text
    parts = text.split("```")
    prose, pasted = "\n".join(parts[::2]), "\n".join(parts[1::2])
    start = _error_start(prose)
    if start is None:
        return prose, pasted
    line_start = prose.rfind("\n", 0, start) + 1
    introduction = max(prose.rfind(mark, line_start, start) for mark in (": ", "："))
    if introduction >= 0 or line_start or "\n" in prose:
        start = max(line_start, introduction + 1)
    output, _, afterword = prose[start:].rpartition("\n\n")
    if not output or _error_start(afterword) is not None:
        output, afterword = prose[start:], ""
    return f"{prose[:start]}\n{afterword}", f"{pasted}\n{output}"


def _error_start(text: str) -> int | None:
    found = pattern(ERROR_OUTPUT).search(text) if text else None
    if not found:
        return None
    return max(text.rfind(gap, 0, found.start() + 1) for gap in " \n") + 1
