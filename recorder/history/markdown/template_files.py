"""Finding and reading templates."""

from pathlib import Path

from recorder.core.errors import RecorderError

FOLDER = Path(__file__).parent / "templates"
BUILT_IN = ("default", "brief")
ENDINGS = (".tmpl", ".j2", ".jinja", ".jinja2", ".tpl", ".template", ".md", ".txt")
SIZE_LIMIT = 200_000


def base(template: str) -> Path:
    if template in BUILT_IN:
        return FOLDER / f"{template}.tmpl"
    path = Path(template)
    if not path.is_absolute() or not path.is_file():
        raise RecorderError(
            f"There is no template {template}. "
            f"Name {' or '.join(BUILT_IN)}, or give the path of a file."
        )
    return path


def built_in_tools() -> dict[str, Path]:
    return {f"tool_{path.stem}": path for path in (FOLDER / "tools").iterdir()}


def overrides(folder: Path | None) -> list[Path]:
    if not folder or not folder.is_dir():
        return []
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in ENDINGS
        and not path.name.lower().startswith((".", "readme"))
        and path.is_file()
    )


def read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(SIZE_LIMIT + 1)
        if len(raw) > SIZE_LIMIT:
            raise RecorderError(f"{path} is larger than 200 KB. Shorten the template.")
        return raw.decode("utf-8-sig")
    except OSError as error:
        raise RecorderError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise RecorderError(f"{path}:{line}: not UTF-8. Save it as UTF-8.") from None
