"""Known fixes as a model is told them: a hint at the error, a warning at the start."""

import re
import shlex

from recorder import texts
from recorder.core.events import Json
from recorder.library.fixes import known
from recorder.library.fixes.known import Fix, Trial
from recorder.live import ledger, mailbox
from recorder.live.journal import Journal, LiveSession
from recorder.shell.failures import plain_ends, read_failure, symptoms
from recorder.store.known_secrets import exit_to
from recorder.store.projects import folder_of, name_of, visible_keys
from recorder.text.prose import clip

ERROR_LIMIT = 160
WARNING_PART_LIMIT = 60
MOST_WARNINGS, WARNINGS_LIMIT = 5, 700
# In a prompt this short, an error may stand within a line: quoted, or from its label on.
SENTENCES = 1_000
ERROR_IN_SENTENCE = r"[`“”]| (?=\S*(?i:error|exception|fatal):)"
INSTALLS_ONE_PACKAGE = (
    r"(?:(?:python[\d.]* -m |uv )?pip3?|npm|pnpm|yarn|bun|uv|poetry|cargo|gem|brew)"
    r" (?:install|add|i)(?: (?:-[Dgq]|--dev|--save-dev|--quiet|--user))* ([a-zA-Z][\w-]*)"
)
MISSING_NAME = r"['\"]([\w-]{3,})|([\w-]{3,}): (?:command )?not found"


class Hint:
    """A fix as it is told in one project."""

    def __init__(self, fix: Fix, trial: Trial, project: str, visible: set[str]) -> None:
        self.fix, self.trial = fix, trial
        self._exit = exit_to("file")
        # A recorded command calls the project `.`, but the shell may be elsewhere.
        home = f"`cd {shlex.quote(project)}`"
        self.advice = self._exit.text(trial.advice.replace("`cd .`", home))
        self.is_foreign = trial.repository not in {"", *visible}

    def error(self, limit: int = ERROR_LIMIT) -> str:
        return clip(self._exit.text(self.trial.error).replace("`", "'"), limit)

    @property
    def text(self) -> str:
        name = "known-fix-shared" if self.trial.source else "known-fix"
        error = "the one above" if self.is_foreign else self.error()
        return texts.render(name, error=error, advice=self.advice, origin=self.origin)

    @property
    def warning(self) -> str:
        command = clip(self.trial.command, WARNING_PART_LIMIT)
        error = self.error(WARNING_PART_LIMIT)
        return f"- `{self._exit.text(command)}` fails ({error}): {self.advice}"

    @property
    def origin(self) -> str:
        trial = self.trial
        if self.is_foreign:
            place = "in another repository"
        elif trial.source == known.IMPORTED:
            place = "in an imported report"
        elif trial.source:
            author = re.sub(r"[^\w .@-]", "", trial.author)[:WARNING_PART_LIMIT]
            place = f"by {author or 'a member'} of the community"
        else:
            place = f"in {name_of(trial.repository)}"
        day = f" on {trial.ts[:10]}" if trial.ts else ""
        times = f"; it worked in {self.fix.sessions} sessions"
        return f"{place}{day}{times if self.fix.sessions > 1 else ''}"

    @property
    def about(self) -> Json:
        """What the ledger keeps beside the text."""
        trial = self.trial
        return {
            "subject": trial.fix_id,
            "notice": f"session-recorder knows a fix: {self.advice}",
            "title": self.advice if self.is_foreign else self.error(),
            "origin_session": "" if trial.source else trial.session_id,
            "server": "" if trial.source == known.IMPORTED else trial.source,
        }


def for_error(project: str, key: str, output: str, command: str = "") -> Hint | None:
    """`output` is a failed command's, or a prompt that may hold a pasted error."""
    if not known.exists():
        return None
    exit = exit_to("record", project)
    text = exit.text(plain_ends(output))
    visible, typed = visible_keys(key), " ".join(exit.relative(command).split())
    lines = [each.signature for each in symptoms(text, read_failure(text).cause)]
    uses = [use for use in known.successes_against(lines) if _fits(use, visible, typed)]
    repositories = {"", *visible, *(use.repository for use in uses)}
    fixes = {
        fix.id: fix for fix in known.fixes(repositories, [use.fix_id for use in uses])
    }

    def merit(use: Trial) -> tuple[bool, int, bool, str]:
        is_own = use.repository in visible and not use.source
        return is_own, fixes[use.fix_id].standing, use.command in typed, use.ts

    best = max((use for use in uses if use.fix_id in fixes), key=merit, default=None)
    return Hint(fixes[best.fix_id], best, project, visible) if best else None


def _fits(use: Trial, visible: set[str], command: str) -> bool:
    """Whether it may be told here, and is not what has just failed."""
    if use.repository not in {"", *visible} and not _is_public(use):
        return False
    if use.source:
        from recorder.library.fixes.remedies import is_safe

        # Which command failed for a stranger is only that stranger's word.
        if not all(is_safe(step, command) for step in use.remedy):
            return False
    # A remedy that only drops a word is also within each command that needs it.
    if use.remedy[0] in use.command:
        return use.command in command or not command.startswith(use.remedy[0])
    return not all(f" {step} " in f" {command} " for step in use.remedy)


def _is_public(use: Trial) -> bool:
    """It tells nothing of its repository but a package's name that the error has too."""
    found = re.fullmatch(INSTALLS_ONE_PACKAGE, " && ".join(use.remedy))
    if use.source or not found:
        return False
    package, error = (text.lower().replace("_", "-") for text in (found[1], use.error))
    # `pyyaml` and `psycopg2-binary`, but no longer name that could be somebody's own.
    usual = "(?:py|python-)?{}(?:-binary|-cli|-python)?"
    names = map("".join, re.findall(MISSING_NAME, error))
    return any(re.fullmatch(usual.format(name), package) for name in names)


def answer_paste(journal: Journal, session: LiveSession, prompt: str) -> None:
    apart = re.sub(ERROR_IN_SENTENCE, "\n", prompt) if len(prompt) < SENTENCES else ""
    hint = for_error(session.project, session.project_key, f"{prompt}\n{apart}")
    if hint and is_news(journal, session.id, hint):
        mailbox.post(journal, session.id, "hint", hint.text, **hint.about)


def is_news(journal: Journal, session_id: str, hint: Hint) -> bool:
    """A session gets each hint once."""
    told = ledger.of_session(journal, session_id)
    return not any(
        each.kind == "hint" and each.subject == hint.fix.id
        for each in [*told, *ledger.waiting_for(journal, session_id)]
    )


def warnings(journal: Journal, session_id: str, key: str, project: str = "") -> str:
    """The repository's confirmed fixes, one line each. They go into the ledger."""
    visible = visible_keys(key)
    lines: list[str] = []
    confirmed = [fix for fix in known.fixes(visible) if fix.is_confirmed]
    for fix in sorted(confirmed, key=lambda fix: -fix.sessions)[:MOST_WARNINGS]:
        hint = Hint(fix, fix.latest, project or folder_of(key), visible)
        if sum(map(len, lines)) + len(hint.warning) <= WARNINGS_LIMIT:
            lines.append(hint.warning)
            about: Json = hint.about | {"notice": "", "task": 0}
            ledger.record(journal, session_id, "warning", hint.warning, **about)
    return texts.render("known-fixes", lines="\n".join(lines)) if lines else ""
