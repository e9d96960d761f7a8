"""Values that stay out of a session wherever it repeats them, kept as salted digests.

Events are cleaned of them before the tracker and the index see them. So all that is made
from those, a report as much as a page, lacks them. Only the archive keeps them.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from recorder.core import places
from recorder.core.events import Event, Prompt
from recorder.redaction.fingerprints import (
    KnownPhrases,
    KnownValues,
    fingerprints,
    telling_phrases,
)
from recorder.redaction.redactor import REDACTED, encoded, replaced, split_private
from recorder.store.files import file_name, write_private
from recorder.store.known_secrets import redactor
from recorder.store.locks import locked_for
from recorder.text.json_text import strings

VERSION = 1
SALT_SIZE = 16
TEXT_FIELDS = ("text", "output", "input", "response", "command", "summary", "fields")
# True while a command was told not to redact. What is `<private>` goes all the same.
keeps_secrets = ContextVar("keeps_secrets", default=False)


class Remembered:
    """A subagent uses the set of the session that started it."""

    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._read()

    def __len__(self) -> int:
        """It only grows."""
        return len(self._shapes) + sum(map(len, self._phrases.known.values()))

    def learn(self, events: Iterable[Event], secrets: Iterable[str] = ()) -> bool:
        """What the user's prompts mark as `<private>`, and `secrets`. Whether any is new.

        A secret is removed wherever it stands, also escaped or encoded; a run of words
        only where they stand whole, but in any case.
        """
        phrases = [phrase for event in events for phrase in _private_phrases(event)]
        values = {secret.encode("utf-8", "replace") for secret in secrets}
        if not values and not phrases:
            return False
        with locked_for("remembered", self._session_id):
            # Another process may have learnt more, which is news to this one.
            before = len(self)
            self._read()
            stored = len(self)
            for phrase in phrases:
                self._phrases.add(phrase)
            for value in values:
                for shape in fingerprints(value, self._salt):
                    self._shapes.setdefault(shape[-1], shape)
            if len(self) > stored:
                document = {
                    "v": VERSION,
                    "salt": self._salt.hex(),
                    "phrases": self._phrases.known,
                    "values": list(self._shapes.values()),
                }
                write_private(_path(self._session_id), json.dumps(document))
                self._values = KnownValues(self._shapes.values(), self._salt)
        return len(self) > before

    def without(self, text: str) -> str:
        """Inside `<private>` tags nothing changes: the redactor removes those whole."""
        if not self._shapes and not self._phrases.known:
            return text
        parts = split_private(text) if "<" in text else [text]
        for number in range(0, len(parts), 2):
            parts[number] = self._without_phrases(self._without_values(parts[number]))
        return "".join(parts)

    def without_in(self, value: Any) -> Any:
        """In the texts of any JSON, and not in its keys."""
        if isinstance(value, dict):
            return {key: self.without_in(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.without_in(item) for item in value]
        return self.without(value) if isinstance(value, str) else value

    def cleaned(self, event: Event) -> Event:
        if not self._shapes and not self._phrases.known:
            return event
        own = vars(event)
        fields = {name: own[name] for name in TEXT_FIELDS if name in own}
        # One search spares most events a search of each text.
        joined = "\n".join(strings(fields.values()))
        if self._values.places(encoded(joined)) or self._phrases.may_be_in(joined):
            return event.replaced(**self.without_in(fields))
        return event

    def _without_values(self, text: str) -> str:
        """But for those that the redactor will remove: it needs them to count and compare."""
        data = encoded(text)
        if keeps_secrets.get() or not (places := self._values.places(data)):
            return text
        covered = bytearray(len(data))
        for start, end, _ in redactor().spans(data):
            covered[start:end] = b"\1" * (end - start)
        bare = ((start, end, "") for start, end in places if 0 in covered[start:end])
        clean = replaced(bare, data)
        return clean.decode("utf-8", "replace") if clean else text

    def _without_phrases(self, text: str) -> str:
        pieces, position = [], 0
        for start, end in self._phrases.places(text):
            if start >= position:
                pieces += [text[position:start], REDACTED]
            position = max(position, end)
        return "".join(pieces) + text[position:]

    def _read(self) -> None:
        try:
            document = json.loads(_path(self._session_id).read_bytes())
            salt, phrases = bytes.fromhex(document["salt"]), dict(document["phrases"])
            shapes = {shape[3]: shape for shape in document["values"]}
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            salt, phrases, shapes = os.urandom(SALT_SIZE), {}, {}
        self._salt, self._shapes = salt, shapes
        self._phrases = KnownPhrases(phrases, salt)
        self._values = KnownValues(shapes.values(), salt)


def _private_phrases(event: Event) -> Iterator[list[str]]:
    if isinstance(event, Prompt) and "<" in event.text:
        parts = split_private(event.text)
        public = " ".join(parts[::2])
        for private in parts[1::2]:
            untagged = re.sub(r"(?i)</?private\b[^>]*>", " ", private)
            yield from telling_phrases(untagged, public)


def forget(session_ids: Iterable[str]) -> None:
    for session_id in session_ids:
        _path(session_id).unlink(missing_ok=True)


def _path(session_id: str) -> Path:
    return places.store() / "remembered" / f"{file_name(session_id)}.json"
