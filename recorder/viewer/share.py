"""One session as one page that can be sent to anybody."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from recorder.core.events import Event, Image, Thinking
from recorder.history.exporting import Selection
from recorder.history.session_info import SessionInfo
from recorder.history.sessions import History
from recorder.live.journal import open_journal
from recorder.pages.links import Links
from recorder.pages.rendering import environment
from recorder.redaction.exits import Exit
from recorder.store.known_secrets import exit_to
from recorder.text.json_text import strings
from recorder.viewer.outline import outline_of, recorded
from recorder.viewer.session_pages import SessionPages

# A home folder at the start of a path. `/home/feed` alone may be a web page's.
HOME = r"(?:(?:/home/[\w.-]+|/root)(?=/)|/Users/[\w-]+(?:\.[\w-]+)*|[A-Za-z]:\\Users\\[\w.-]+)"
BEFORE_A_PATH = r"(?<![\w.~@)}\]-])"


@dataclass
class Shared:
    """The page, and what is not in it."""

    html: str
    secrets: Counter[str]
    home_paths: int
    images: int
    thoughts: int
    rewound: int
    with_images: bool
    redacted: bool

    def account(self) -> str:
        return environment().get_template("shared.txt").render(shared=self)


def share(
    history: History,
    info: SessionInfo,
    selection: Selection,
    images: bool,
    redact: bool = True,
) -> Shared:
    transcript = history.load(info.id, images=images)
    public = exit_to("public", info.project, *_homes_in(transcript.events))
    scrub = public if redact else Exit("page", None)
    pages = SessionPages(history, info, Links(), scrub, paged=False)
    events = dict(enumerate(transcript.events))
    kept = {
        position: event for position, event in events.items() if selection.keeps(event)
    }
    dropped = [event for position, event in events.items() if position not in kept]
    pages.compactions = [position for position in pages.compactions if position in kept]
    hidden = {each.status for each in dropped} - {each.status for each in kept.values()}
    with open_journal() as journal:
        known = recorded(journal, info.id)
    tasks = outline_of(history, transcript, known, scrub, hidden)
    html = pages.page(1, kept.items()).render("shared", tasks=tasks, removed=public)
    return Shared(
        html,
        public.secrets,
        public.home_paths,
        images=0 if images else sum(isinstance(each, Image) for each in kept.values()),
        thoughts=0
        if selection.thinking
        else sum(isinstance(each, Thinking) for each in dropped),
        rewound=0
        if selection.branches
        else sum(each.status == "rewound" for each in dropped),
        with_images=images,
        redacted=redact,
    )


def _homes_in(events: Iterable[Event]) -> set[str]:
    """Of any machine: a session may quote a server's or a colleague's paths."""
    return {
        home
        for text in strings([vars(event) for event in events])
        if "/home/" in text or "Users" in text or "/root/" in text
        for home in re.findall(BEFORE_A_PATH + HOME, text)
    }
