"""preferences.json in the private store, where no repository can reach."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.store.files import write_private
from recorder.store.locks import locked

VERSION = 1
LEVELS = ("beginner", "intermediate", "expert")


def path() -> Path:
    return places.store() / "preferences.json"


class Preferences:
    def __init__(self) -> None:
        self.auto = False
        # Raised by `auto on` and `auto off`, which overrule what sessions said before.
        self.auto_generation = 0
        self.expertise: dict[str, str] = {}
        try:
            stored = json.loads(path().read_bytes())
        except FileNotFoundError:
            return
        except ValueError:
            stored = None
        match stored:
            case {
                "v": 1,
                "auto": bool(auto),
                "auto_generation": int(generation),
                "expertise": dict(expertise),
            } if all(level in LEVELS for level in expertise.values()):
                self.auto, self.auto_generation = auto, generation
                self.expertise = expertise
            case _:
                raise RecorderError(
                    f"{path()} is damaged or from a newer version. Correct or remove it."
                )


@contextmanager
def changing() -> Iterator[Preferences]:
    with locked("preferences"):
        preferences = Preferences()
        yield preferences
        document = {"v": VERSION, **vars(preferences)}
        write_private(path(), json.dumps(document, ensure_ascii=False, indent=2) + "\n")
