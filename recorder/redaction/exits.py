"""The one way out for recorded text: redacted, then without paths, and only then cut."""

import json
import os
import re
from collections import Counter
from functools import cached_property
from typing import Any, Literal, NamedTuple

from recorder.redaction import personal
from recorder.redaction.redactor import REDACTED, Redactor, cut_redacted
from recorder.text.json_text import dumps, map_texts
from recorder.text.prose import clip
from recorder.text.terminal import plain

PATH_LIMIT = 300
PAGE_LIMIT = 1_000_000
# A session may come from another machine, where the home folder had another name.
HOME_OF_FOLDER = r"(?:/home|/Users|[A-Za-z]:[\\/]Users)[\\/][^\\/]+|/root(?=/|$)"
# A title may have been cut inside the name.
CUT_HOME = r"/(?:home|Users)/[\w.-]{1,40}…"
# A path also shows up in URLs, in JSON, and with dashes in an agent's folder names.
SEPARATOR = r"(?:\\{0,4}[/ ]|\\{1,4}|[-._]|%2[Ff0]|%5[Cc])"
FIRST_SEPARATOR = r"(?:\\{0,4}/|\\{1,4}|-|%2[Ff]|%5[Cc])"
NAMED_FIELD = "secret-named field"

Audience = Literal["file", "page", "record", "public", "community"]


class Treatment(NamedTuple):
    # Paths in the project become relative, and the home folder `~`.
    relative: bool = False
    # It leaves the machine: personal data goes, and the home folder in every spelling.
    leaves: bool = False
    limit: int | None = None


TREATMENTS: dict[Audience, Treatment] = {
    # Markdown, JSON and listings, for the user or the user's model.
    "file": Treatment(),
    # The viewer.
    "page": Treatment(limit=PAGE_LIMIT),
    # The log and reports.
    "record": Treatment(relative=True),
    # A page that can be sent to anybody.
    "public": Treatment(leaves=True, limit=PAGE_LIMIT),
    # Reports and searches for a server.
    "community": Treatment(relative=True, leaves=True),
}


class Exit:
    """Makes text fit for its audience.

    `folders` are the project's, or any that show where the session's home was. Without a
    redactor, secrets stay: that is `--no-redact`.
    """

    def __init__(
        self, audience: Audience, redactor: Redactor | None, *folders: str
    ) -> None:
        self._treatment = TREATMENTS[audience]
        self._redactor = redactor
        self._folders = folders
        self.project = folders[0] if folders else ""
        self.secrets: Counter[str] = Counter()
        self.home_paths = 0

    def text(self, text: str, limit: int | None = None) -> str:
        limit = self._treatment.limit if limit is None else limit
        if limit is None:
            return self.relative(self.redact(text))
        if self._redactor and not self._treatment.leaves:
            # The margin keeps a path whole until it has been made relative.
            text = self._redactor.shorten(plain(text), limit + PATH_LIMIT)
        else:
            text = self.redact(text)
        return cut_redacted(self.relative(text), limit)

    def start(self, value: Any, limit: int) -> str:
        """A tool's input may be of any type; only text is kept."""
        return self.text(value, limit) if value and isinstance(value, str) else ""

    def line(self, value: Any, limit: int) -> str:
        return clip(self.start(value, limit * 2), limit)

    def end(self, text: str, limit: int) -> str:
        text = self.redact(text).rstrip()
        if len(text) > limit:
            text = text[-limit:].partition("\n")[2] or text[-limit:]
        return self.relative(text)

    def json(self, value: Any) -> Any:
        """A copy of a text or of any JSON, also without the values of secret-named keys."""
        clean = self._redactor.redact_json(value) if self._redactor else value
        if self._treatment.leaves:
            by_rules = dumps(map_texts(value, self.redact)).count(REDACTED)
            by_name = dumps(clean).count(REDACTED) - by_rules
            self.secrets += Counter({NAMED_FIELD: by_name})
        elif not self._treatment.relative:
            return clean
        return map_texts(clean, self.relative)

    def redact(self, text: str) -> str:
        """The first step alone, for text that is still to be searched for a cause."""
        if not self._redactor:
            return plain(text)
        return self._redactor.redact(plain(text), self.secrets)

    def relative(self, text: str) -> str:
        """The second step alone, for text that has been redacted."""
        relative, leaves, _ = self._treatment
        if not leaves and not (relative and "/" in text):
            return text
        if relative:
            for folder in sorted(self._folders, key=len, reverse=True):
                text = relative_paths(text, folder)
        tildes = text.count("~")
        for home in self._homes:
            if home in text:
                text = re.sub(_folder(home), "~", text)
        if leaves:
            for disguise in self._disguises:
                text = disguise.sub("~", text)
            text = personal.masked(re.sub(CUT_HOME, "~…", text), self.secrets)
        self.home_paths += text.count("~") - tildes
        return text

    @cached_property
    def _homes(self) -> list[str]:
        own = os.path.expanduser("~")
        homes = {own.rstrip("/"), os.path.realpath(own).rstrip("/")}
        for folder in self._folders:
            if found := re.match(HOME_OF_FOLDER, folder):
                homes.add(found[0])
        return sorted(homes - {""}, key=len, reverse=True)

    @cached_property
    def _disguises(self) -> list[re.Pattern[str]]:
        return [
            re.compile(
                FIRST_SEPARATOR
                + SEPARATOR.join(map(_spellings, names))
                + r"(?![A-Za-z0-9])"
            )
            for home in self._homes
            # One name alone, such as root, is too common a word.
            if len(names := re.findall(r"[^\W_]+", re.sub("^.:", "", home))) > 1
        ]


def relative_paths(text: str, project: str) -> str:
    project = project.rstrip("/")
    if not project or project not in text:
        return text
    text = re.sub(_folder(project) + r"/(?=[\w.@\[(])", "", text)
    return re.sub(_folder(project), ".", text)


def _folder(path: str) -> str:
    """The folder itself: not the end of a longer path, nor the start of a longer name."""
    literal = re.escape(path)
    start = rf"(?:(?<![\w.~-]{literal})|(?<=\\[nt]{literal})|(?<=-[A-Z]{literal}))"
    return rf"{literal}{start}(?![\w-]|\.\w)"


def _spellings(name: str) -> str:
    """A letter outside ASCII is escaped in URLs and JSON, and a dash in folder names."""
    spellings = []
    for letter in name:
        if not letter.isascii():
            in_url = "%" + letter.encode().hex("%")
            in_json = re.escape(json.dumps(letter)[1:-1])
            letter = f"(?:{letter}|-|(?i:{in_url}|{in_json}))"
        spellings.append(letter)
    return "".join(spellings)
