"""Settings: flag > environment > project file > user file > default."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

from recorder.core import places
from recorder.core.errors import RecorderError

WILDCARDS = frozenset("*?[")

FILE_NAME = "session-recorder.json"
SIZE_LIMIT = 1_000_000
VARIABLES = {
    "template": "TRANSCRIPT_TEMPLATE",
    "output_dir": "TRANSCRIPT_OUTPUT_DIR",
    "tools_dir": "TRANSCRIPT_TOOLS_DIR",
}
RATES = {"input", "output", "cache_read", "cache_write", "cache_write_hour"}

SWITCH = (lambda value: type(value) is bool, "true or false")


class FolderPattern:
    """A folder with all that is in it. Wildcards work as in `.gitignore`."""

    def __init__(self, written: str, base: Path, anywhere: Path) -> None:
        """A relative pattern starts at `base`, and one that begins `**/` at `anywhere`."""
        written = written.strip()
        self.takes_back = written.startswith("!")
        written = os.path.expanduser(os.path.expandvars(written.removeprefix("!")))
        written = re.sub(r"(?:/\*\*)+/?$", "/", written)
        if written.startswith("*") and anywhere != base:
            written = "**/" + written.removeprefix("**/")
        whole = (anywhere if written.startswith("**/") else base) / written
        self.folder = os.path.realpath(whole)
        start, self._wild = whole, ""
        while WILDCARDS.intersection(str(start).removeprefix(str(base))):
            start = start.parent
            self._wild = str(whole.relative_to(start))
        self._starts = {os.path.realpath(start), os.path.normpath(start)}

    def matches(self, path: str) -> bool:
        if self._matches(path, folding=False):
            return True
        return self._matches(path, folding=True) and _ignores_case(path)

    def _matches(self, path: str, folding: bool) -> bool:
        path = _comparable(path, folding)
        # A bracket may also be a part of a folder's name.
        if path.startswith(_comparable(self.folder, folding)):
            return True
        for start in (_comparable(each, folding) for each in self._starts):
            if path.startswith(start) and (
                not self._wild or self._specs[folding].match_file(path[len(start) :])
            ):
                return True
        return False

    @cached_property
    def _specs(self) -> dict[bool, Any]:
        from pathspec import GitIgnoreSpec

        line = "/" + self._wild.replace("\\", "\\\\")
        # A range that runs backwards would be an error.
        line = re.sub(r"\[(?=[^\]]*?(.)-([^\]]))", _opening_bracket, line)
        return {
            folding: GitIgnoreSpec.from_lines(
                [_comparable(line, folding)], backend="simple"
            )
            for folding in (False, True)
        }


class Folders:
    """The last pattern that matches decides; one that begins with `!` takes a folder back."""

    def __init__(self, written: Iterable[str], base: Path, anywhere: Path) -> None:
        self.patterns = [FolderPattern(each, base, anywhere) for each in written]

    def match(self, paths: Iterable[str]) -> bool:
        """`paths` are the names of one place."""
        paths = list(paths)
        for pattern in reversed(self.patterns):
            if any(map(pattern.matches, paths)):
                return not pattern.takes_back
        return False


def _opening_bracket(found: re.Match[str]) -> str:
    return "[" if found[1] <= found[2] else "\\["


def _comparable(path: str, folding: bool) -> str:
    path = normalize("NFC", path.rstrip("/")) + "/"
    return path.lower() if folding else path


def _ignores_case(path: str) -> bool:
    """Whether the disk finds the nearest existing folder by another case of its name."""
    for folder in (Path(path), *Path(path).parents):
        if os.path.exists(folder) and folder.name != folder.name.swapcase():
            twin = folder.with_name(folder.name.swapcase())
            return os.path.exists(twin) and os.path.samefile(folder, twin)
    return False


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_price(value: Any) -> bool:
    is_rates = _each(lambda rate: type(rate) in (int, float) and 0 <= rate < 1e9)
    return is_rates(value) and {"input", "output"} <= value.keys() <= RATES


def _each(accepts: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(accepts, value.values()))


# What each key accepts, and how to say so. Some count only in the user's own file.
USERS_OWN = {
    "share_memory": (_is_texts, "a list of folders"),
    "tell_scripted_runs": SWITCH,
    "adapt_to_expertise": SWITCH,
    "retention_days": (
        lambda value: type(value) is int and 0 < value <= 36_500,
        "a whole number of days, from 1 to 36500",
    ),
    "prices": (
        _each(_is_price),
        'like {"my-model": {"input": 3, "output": 15, "cache_read": 0.3, '
        '"cache_write": 3.75}}, in dollars for a million tokens',
    ),
}
KEYS: dict[str, tuple[Callable[[Any], bool], str]] = {
    **USERS_OWN,
    "exclude": (_is_texts, "a list of folders"),
    "template": (_is_text, "a template's name or path"),
    "output_dir": (_is_text, "a folder"),
    "tools_dir": (_is_text, "a folder"),
    "channel_sources": (_each(_is_texts), 'like {"slack": ["plugin:slack:slack"]}'),
    "channel_tools": (_each(_is_texts), 'like {"slack": ["mcp__slack__send"]}'),
}


class Settings:
    """Raises RecorderError for a bad file, unless `lenient`.

    Hooks are lenient: they list the fault in `problems` and go on without that file,
    unless it may have been meant to exclude a folder.
    """

    def __init__(
        self,
        project: Path | None = None,
        *,
        environment: Mapping[str, str] = os.environ,
        flags: Mapping[str, str | None] | None = None,
        lenient: bool = False,
    ) -> None:
        folder = places.settings_folder(environment)
        self.project = project
        self.tell_scripted_runs = False
        self.adapt_to_expertise = True
        self.retention_days: int | None = None
        self.prices: dict[str, dict[str, float]] = {}
        # A built-in template's name, or an absolute path.
        self.template = "default"
        self.output_dir = folder / "transcripts"
        self.tools_dir = folder / "transcript-tools"
        self.channel_sources: dict[str, list[str]] = {}
        self.channel_tools: dict[str, list[str]] = {}
        self.problems: list[str] = []
        # Those of them for which a whole file is ignored.
        self.broken_files: list[str] = []

        user_file = folder / FILE_NAME
        here = project or Path.home()
        values = self._read(user_file, lenient)
        home, root = Path.home(), Path("/")
        # Wildcards that reach anywhere exclude too much at worst, but would share too much.
        self.share_memory = Folders(values.pop("share_memory", None) or (), home, home)
        # The user's come first. No list takes back what another excludes.
        self.exclusions = [Folders(values.pop("exclude", None) or (), home, root)]
        self._apply(values, here)
        if project and (path := project / ".claude" / FILE_NAME) != user_file:
            values = self._permitted(self._read(path, lenient), path, project)
            excluded = values.pop("exclude", None) or ()
            self.exclusions.append(Folders(excluded, project, project))
            self._apply(values, project)
        variables = {key: environment.get(name) for key, name in VARIABLES.items()}
        self._apply(variables, here)
        if flags:
            self._apply(flags, Path.cwd())

    @property
    def has_exclusions(self) -> bool:
        return any(each.patterns for each in self.exclusions)

    def excludes(self, folder: Path | str) -> bool:
        if not folder or "\0" in str(folder):
            return False
        names = {os.path.realpath(folder), os.path.abspath(folder)}
        return any(each.match(names) for each in self.exclusions)

    def _apply(self, values: Mapping[str, Any], base: Path) -> None:
        for key, value in values.items():
            if not value and value is not False:
                continue
            if key in ("output_dir", "tools_dir"):
                setattr(self, key, _absolute(value, base))
            elif key == "template":
                is_path = "/" in value or "." in value
                self.template = (
                    str(_absolute(value, base)) if is_path else value.strip().lower()
                )
            elif key in ("channel_sources", "channel_tools"):
                getattr(self, key).update(value)
            else:
                setattr(self, key, value)

    def _read(self, path: Path, lenient: bool) -> dict[str, Any]:
        if not os.path.isfile(path):
            return {}
        try:
            with path.open("rb") as file:
                raw = file.read(SIZE_LIMIT + 1)
        except OSError as error:
            raise RecorderError(f"{path} cannot be read: {error.strerror}.") from None
        try:
            return self._parse(raw, path)
        except RecorderError as error:
            if not lenient or b"excl" in raw.lower().replace(b"\0", b""):
                raise
            self.problems.append(str(error))
            self.broken_files.append(str(error))
            return {}

    def _parse(self, raw: bytes, path: Path) -> dict[str, Any]:
        if len(raw) > SIZE_LIMIT:
            raise RecorderError(f"{path} is larger than 1 MB. Shorten or remove it.")
        try:
            document = json.loads(raw) if raw.strip(b"\xef\xbb\xbf \t\r\n") else {}
        except (ValueError, RecursionError) as error:
            raise RecorderError(
                f"{path} is not valid JSON: {error}. Correct or remove it."
            ) from None
        if not isinstance(document, dict):
            raise RecorderError(
                f"{path} must hold one JSON object. Correct or remove it."
            )
        values = {}
        for name, value in document.items():
            key = name.strip().lower().replace("-", "_")
            if key not in KEYS:
                self._unknown(name, path)
                continue
            accepts, expected = KEYS[key]
            if value is not None and not accepts(value):
                raise RecorderError(f'{path}: "{name}" must be {expected}. Correct it.')
            values[key] = value
        return values

    def _unknown(self, name: str, path: Path) -> None:
        from difflib import get_close_matches

        quoted = json.dumps(name[:40])
        meant = get_close_matches(name[:40].lower(), KEYS, n=1, cutoff=0.8)
        if "exclu" in name.lower():
            meant = ["exclude"]
        if meant:
            raise RecorderError(f'{path}: {quoted} is no setting. Write "{meant[0]}".')
        self.problems.append(f"{path}: {quoted} is no setting, and is ignored.")

    def _permitted(
        self, values: dict[str, Any], path: Path, project: Path
    ) -> dict[str, Any]:
        """A repository is a stranger: it deletes and shares nothing, and writes nowhere else."""
        for key in USERS_OWN:
            if values.pop(key, None) is not None:
                self.problems.append(
                    f'{path}: "{key}" is ignored. Set it in your own settings.'
                )
        if folder := values.get("output_dir"):
            real = Path(os.path.realpath(_absolute(folder, project)))
            if not real.is_relative_to(os.path.realpath(project)):
                del values["output_dir"]
                self.problems.append(
                    f'{path}: "output_dir" lies outside the project, and is ignored. '
                    "Set it in your own settings."
                )
        return values


def _absolute(value: str, base: Path) -> Path:
    return base / os.path.expanduser(value.strip())
