"""One session as one page that can be sent to anybody."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from recorder.core.events import Event, Image, Thinking
from recorder.history.exporting import Selection
from recorder.history.session_info import SessionInfo
from recorder.history.sessions import History
from recorder.live.journal import open_journal
from recorder.pages import rendering
from recorder.pages.links import Links
from recorder.redaction.exits import Exit
from recorder.redaction.redactor import REDACTED
from recorder.store import git
from recorder.store.known_secrets import redactor
from recorder.text.json_text import strings
from recorder.viewer.outline import outline_of, recorded
from recorder.viewer.session_pages import Page, SessionPages

# A home folder at the start of a path. `/home/feed` alone may be a web page's.
HOME = r"(?:(?:/home/[\w.-]+|/root)(?=/)|/Users/[\w-]+(?:\.[\w-]+)*|[A-Za-z]:\\Users\\[\w.-]+)"
BEFORE_A_PATH = r"(?<![\w.~@)}\]-])"
# The account whose home a folder lies in.
OWNER = r"^(?:/var|/export|/mnt/.|.:)?[/\\](?:home|Users)[/\\]([^/\\]+)"
# In each, the first group stays and the rest is a name. This one also finds
# `robin/fix-cart`, `%2Frobin` and `Robins-MacBook`.
ANYWHERE = r"(?i)((?<![a-z0-9])|\\[nt]|%[0-9a-f]{{2}})(?:{0})s?(?![a-z0-9])"
# As `ls -l`, `id` and `env` print an account, and before its host.
AS_AN_ACCOUNT = (
    r"([rwxst-]{{9}}\S? +\d+ +|(?:id|groups)=\d+\(|(?:USER|NAME)=|\b(?=[\w.-]{{1,40}}@[A-Za-z]))"
    r"({0})(?: +\2)?(?![\w.-])"
)
AUTHOR = r"((?:Author|Committer|Signed-off-by): +)[^\s<][^\n<]{0,60}?(?= <)"
# Accounts that name nobody, and names that text and code use as words.
EVERYDAY_WORDS = """
    admin administrator agent app art bill build claude code coder codespace codex data
    debian default demo deploy dev developer docker ec2-user git grant guest home jenkins
    len linux mac main mark max may min node owner page pat ray rich runner sandbox test
    ubuntu user vagrant vscode web will work
"""


class Anonymous(Exit):
    """It also removes the user's names, and the accounts of any other `homes`."""

    def __init__(self, project: str, homes: set[str]) -> None:
        super().__init__("public", redactor(), project, *homes)
        home = str(Path.home())
        folder = project if os.path.isdir(project) else home
        own = {*re.findall(OWNER, home), *re.findall(OWNER, project)}
        own |= {os.environ.get("USER", ""), git.ask(folder, "config", "user.name")}
        accounts = own | {PureWindowsPath(each).name for each in (home, *homes)}
        everyday = EVERYDAY_WORDS.split()
        telling = {each for each in own if each[2:] and each.lower() not in everyday}
        # A pattern is tried only on a text that holds one of its cues.
        self._patterns = [(["author:", "committer:", "signed-off-by:"], AUTHOR)]
        for pattern, names in (
            (ANYWHERE, telling),
            (AS_AN_ACCOUNT, accounts - telling),
        ):
            longest_first = sorted(names - {"", "root"}, key=len, reverse=True)
            pattern = pattern.format("|".join(map(re.escape, longest_first)))
            self._patterns.append(([name.lower() for name in longest_first], pattern))

    def relative(self, text: str) -> str:
        text = super().relative(text)
        lower = text.lower()
        for cues, pattern in self._patterns:
            if any(cue in lower for cue in cues):
                text, count = re.subn(pattern, rf"\1{REDACTED}", text)
                self.secrets += Counter(name=count)
        return text


def share(
    file: BinaryIO,
    history: History,
    info: SessionInfo,
    selection: Selection,
    images: bool,
    redact: bool,
) -> str:
    """Writes the page. Returns the account of what is not in it."""
    transcript = history.load(info.id, images=images)
    events = transcript.events
    scrub = Anonymous(info.project, _homes_in(events)) if redact else Exit("page", None)
    kept = {at: event for at, event in enumerate(events) if selection.keeps(event)}
    dropped = [event for at, event in enumerate(events) if at not in kept]
    hidden = {each.status for each in dropped} - {each.status for each in kept.values()}
    with open_journal() as journal:
        stored = recorded(journal, info.id)
    tasks = outline_of(history, transcript, stored, scrub, hidden)
    pages = SessionPages(history, info, Links(), scrub)
    pages.starts = [0]
    pages.compactions = [at for at in pages.compactions if at in kept]
    page = Page(pages, 1, pages.items(kept.items()))
    rendering.write(file, "shared", links=pages.links, page=page, tasks=tasks)
    account = rendering.environment().get_template("shared.txt")
    return account.render(
        removed=scrub,
        redacted=redact,
        selection=selection,
        with_images=images,
        images=sum(isinstance(each, Image) for each in kept.values()),
        thoughts=sum(isinstance(each, Thinking) for each in dropped),
        rewound=sum(each.status == "rewound" for each in dropped),
    )


def _homes_in(events: Iterable[Event]) -> set[str]:
    """Of any machine: a session may quote a server's or a colleague's paths."""
    return {
        home
        for text in strings(map(vars, events))
        if "/home/" in text or "Users" in text or "/root/" in text
        for home in re.findall(BEFORE_A_PATH + HOME, text)
    }
