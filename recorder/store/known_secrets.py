"""The secret values that hooks saw in their environment, kept as salted fingerprints.

A command in another terminal, or a month later, lacks those variables, and must still
remove their values from what the session printed.
"""

import json
import os
from contextlib import suppress
from functools import lru_cache
from itertools import starmap
from pathlib import Path

from recorder.core import places
from recorder.redaction.exits import Audience, Exit
from recorder.redaction.fingerprints import (
    Fingerprint,
    digest,
    fingerprints,
    secret_values,
)
from recorder.redaction.redactor import Redactor
from recorder.store.files import write_private
from recorder.store.locks import locked

NAME = "known-secrets.json"
VERSION = 1
VALUE_LIMIT = 200
SALT_SIZE = 16

# The fingerprints of each value's shapes, by the value's digest; oldest first.
Known = dict[str, list[Fingerprint]]


def exit_to(audience: Audience, *folders: str) -> Exit:
    return Exit(audience, redactor(), *folders)


def redactor() -> Redactor:
    """Knows this process's environment and what earlier hooks saw. Never raises."""
    path = places.store() / NAME
    try:
        # A viewer runs for hours, while hooks go on learning.
        status = path.stat()
    except OSError:
        return _redactor(path, None)
    return _redactor(path, (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1)
def _redactor(path: Path, stamp: object) -> Redactor:
    salt, known = _read(path)
    known |= _unknown(salt, known)
    return Redactor((each for shapes in known.values() for each in shapes), salt)


def remember_environment() -> None:
    """Writes only when it meets a new value. A store that is full loses only this."""
    path = places.store() / NAME
    if not _unknown(*_read(path)):
        return
    with suppress(OSError), locked("known-secrets"):
        salt, known = _read(path)
        newest = list((known | _unknown(salt, known)).items())[-VALUE_LIMIT:]
        document = {"v": VERSION, "salt": salt.hex(), "values": dict(newest)}
        write_private(path, json.dumps(document))


def _unknown(salt: bytes, known: Known) -> Known:
    return {
        name: fingerprints(value, salt)
        for value in secret_values(os.environ)
        if (name := digest(value, salt)) not in known
    }


def _read(path: Path) -> tuple[bytes, Known]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        document = json.loads(path.read_bytes())
        if document["v"] == VERSION:
            values = dict(document["values"]).items()
            known = {name: list(starmap(_checked, shapes)) for name, shapes in values}
            return bytes.fromhex(document["salt"])[:SALT_SIZE], known
    return os.urandom(SALT_SIZE), {}


def _checked(anchor: str, offset: int, length: int, expected: str) -> Fingerprint:
    """Raises for a damaged one, which would otherwise stop every search."""
    return bytes.fromhex(anchor).hex(), int(offset), int(length), str(expected)
