"""Synthetic Claude Code history: python -m benchmarks.make_history FOLDER

FOLDER/big is one session of 50 MB, and FOLDER/corpus 1,000 sessions of 500 MB in all.
Either can serve as CLAUDE_CONFIG_DIR. The text comes from the running Python's library.
"""

import json
import random
import re
import sysconfig
import uuid
from collections import deque
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any, TextIO

import click

from recorder.core import clock
from recorder.core.events import Json

# In one tool result of the corpus, and in nearly every session.
RARE_WORD = "zq_ledger"
COMMON_WORD = "object"
# In the last prompt of the big session.
LAST_WORD = "quokkamode"

BIG_BYTES = 50e6
CORPUS_SESSIONS = 1_000
# Each session overshoots its share by part of a turn.
CORPUS_BYTES = 470e6
NEWEST = clock.seconds("2026-12-20T09:00:00Z")
CONTEXT_LIMIT = 160_000
VERBS = ["Fix", "Refactor", "Add tests for", "Explain", "Speed up"]


@cache
def _library() -> tuple[list[list[str]], list[str], list[str]]:
    """The lines of long modules, their identifiers, and plain sentences."""
    root = Path(sysconfig.get_path("stdlib"))
    paths = sorted([*root.glob("*.py"), *root.glob("[a-s]*/*.py")])
    modules = [path.read_text("utf-8", "ignore").splitlines() for path in paths]
    modules = [lines for lines in modules if len(lines) > 250]
    names = set(re.findall(r"[A-Za-z_]{5,24}", "\n".join(map("\n".join, modules))))
    help_text = " ".join(" ".join(topics.values()).split())
    plain = re.compile(r"[^<>*=|+]{30,200}")
    sentences = list(filter(plain.fullmatch, help_text.split(". ")))
    return modules, sorted(names), sentences


class Words:
    """Seeded text, in which a few identifiers are frequent and most are rare."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self._modules, names, self._sentences = _library()
        self._names = self.random.sample(names, len(names))
        self._weights = list(accumulate(1 / (rank + 20) for rank in range(len(names))))

    def name(self) -> str:
        return self.random.choices(self._names, cum_weights=self._weights)[0]

    def prose(self, fewest: int, most: int) -> str:
        return " ".join(
            f"{self.random.choice(self._sentences)} for `{self.name()}`."
            for _ in range(self.random.randint(fewest, most))
        )

    def code(self, fewest: int, most: int) -> list[str]:
        lines = self.random.choice(self._modules)
        start = self.random.randrange(len(lines) - 200)
        return lines[start : start + self.random.randint(fewest, most)]

    def digits(self, count: int) -> str:
        return self.random.randbytes(count // 2).hex()

    def uuid(self) -> str:
        return str(uuid.UUID(bytes=self.random.randbytes(16), version=4))


class Session:
    """Writes one transcript, record by record."""

    def __init__(self, words: Words, file: TextIO, project: str, time: float) -> None:
        self.words = words
        self.random = words.random
        self.file = file
        self.project = project
        self.time = time
        self.leaf: str | None = None
        self.size = 0
        self.context = 15_000

    def fill(self, size: float) -> None:
        while self.size < size:
            self.turn()
            if self.context > CONTEXT_LIMIT:
                self.compact()
            if self.random.random() < 0.02:
                rewound_to = self.leaf
                self.turn()
                self.leaf = rewound_to
                self.turn()

    def turn(self) -> None:
        words = self.words
        self.ask(f"{self.random.choice(VERBS)} {words.name()}. {words.prose(1, 3)}")
        tools: list[Callable[[str], None]]
        tools = [self.read, self.test, self.crash, self.grep, self.edit]
        count = self.random.randint(1, 9)
        for tool in self.random.choices(tools, [40, 30, 6, 10, 14], k=count):
            tool(f"{self.project}/src/{words.name().lower()}.py")
        self.say(f"{words.prose(2, 7)}\n\n- {words.prose(1, 1)}\n- {words.prose(1, 1)}")

    def compact(self) -> None:
        before, self.leaf = self.leaf, None
        self.record(
            "system",
            subtype="compact_boundary",
            content="Conversation compacted",
            logicalParentUuid=before,
            compactMetadata={"trigger": "auto", "preTokens": self.context},
        )
        self.context = 18_000
        self.ask(self.words.prose(16, 16), isCompactSummary=True)

    def read(self, path: str) -> None:
        lines = self.words.code(40, 330)
        numbered = (f"{number:6}→{line}" for number, line in enumerate(lines, 1))
        file = {"filePath": path, "content": "\n".join(lines), "startLine": 1}
        file |= {"numLines": len(lines), "totalLines": len(lines)}
        response = {"type": "text", "file": file}
        self.call("Read", {"file_path": path}, "\n".join(numbered), response)

    def test(self, path: str) -> None:
        lines = (
            f"tests/test_{self.words.name().lower()}.py::test_{self.words.name()} PASSED"
            for _ in range(self.random.randint(3, 90))
        )
        output = "\n".join(lines)
        response = {"stdout": output, "stderr": "", "interrupted": False}
        arguments = {"command": "pytest -v tests/", "description": "Run the tests"}
        self.call("Bash", arguments, output, response | {"isImage": False})

    def crash(self, path: str) -> None:
        self.fail(
            f"python {path}",
            "Traceback (most recent call last):\n"
            f'  File "{path}", line {self.random.randint(1, 400)}\n'
            f"AttributeError: '{self.words.name()}' object has no attribute "
            f"'{self.words.name()}'",
        )

    def fail(self, command: str, error: str) -> None:
        output = f"Exit code 1\n{error}"
        arguments = {"command": command, "description": "Run it"}
        self.call("Bash", arguments, output, f"Error: {output}")

    def grep(self, path: str) -> None:
        lines = self.words.code(5, 50)
        output = "\n".join(
            f"{path}:{self.random.randint(1, 900)}:{line}" for line in lines
        )
        arguments = {"pattern": self.words.name(), "output_mode": "content"}
        response = {"mode": "content", "numFiles": 1, "filenames": []}
        response |= {"content": output, "numLines": len(lines)}
        self.call("Grep", arguments, output, response)

    def edit(self, path: str) -> None:
        lines = self.words.code(150, 150)
        old = "\n".join(lines[5:12])
        new = "\n".join(lines[5:9] + self.words.code(5, 5))
        response: Json = {"filePath": path, "oldString": old, "newString": new}
        response |= {"originalFile": "\n".join(lines), "structuredPatch": []}
        response |= {"userModified": False, "replaceAll": False}
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        self.call("Edit", arguments, f"The file {path} has been updated.", response)

    def call(self, name: str, arguments: Json, output: str, response: Any) -> None:
        """A failure's `response` is text."""
        call_id = f"toolu_{self.words.digits(24)}"
        blocks: list[Json] = []
        if self.random.random() < 0.25:
            thought = {"type": "thinking", "thinking": self.words.prose(1, 5)}
            blocks.append(thought | {"signature": self.words.digits(300)})
        if self.random.random() < 0.4:
            blocks.append({"type": "text", "text": self.words.prose(1, 1)})
        use = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        self.respond([*blocks, use], "tool_use")
        result: Json = {"type": "tool_result", "tool_use_id": call_id}
        result |= {"content": output, "is_error": isinstance(response, str)}
        self.ask([result], toolUseResult=response)

    def say(self, text: str) -> None:
        self.respond([{"type": "text", "text": text}], "end_turn")

    def respond(self, blocks: list[Json], stop_reason: str) -> None:
        """One record for each block, all with the same message id and usage."""
        written = self.random.randint(200, 2_500)
        number = self.words.digits(24)
        message = {
            "id": f"msg_{number}",
            "type": "message",
            "role": "assistant",
            "model": "claude-sonnet-4-5-20250929",
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": {
                "input_tokens": self.random.randint(3, 12),
                "cache_creation_input_tokens": written,
                "cache_read_input_tokens": self.context,
                "output_tokens": self.random.randint(60, 700),
                "service_tier": "standard",
            },
        }
        self.context += written
        for block in blocks:
            whole = message | {"content": [block]}
            self.record("assistant", requestId=f"req_{number}", message=whole)

    def ask(self, content: str | list[Json], **fields: Any) -> None:
        self.record("user", message={"role": "user", "content": content}, **fields)

    def record(self, kind: str, **fields: Any) -> None:
        self.time += self.random.uniform(0.5, 9)
        parent, self.leaf = self.leaf, self.words.uuid()
        envelope = {
            "parentUuid": parent,
            "isSidechain": False,
            "userType": "external",
            "cwd": self.project,
            "sessionId": Path(self.file.name).stem,
            "version": "2.1.110",
            "gitBranch": "main",
            "type": kind,
            "uuid": self.leaf,
            "timestamp": clock.timestamp(self.time),
        }
        line = json.dumps(envelope | fields, separators=(",", ":"), ensure_ascii=False)
        self.size += self.file.write(line + "\n")


def _new_file(folder: Path, project: str, words: Words) -> TextIO:
    path = folder / "projects" / project.replace("/", "-") / f"{words.uuid()}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("w", encoding="utf-8")


def write_big(folder: Path, seed: int = 7, scale: float = 1) -> Path:
    words = Words(seed)
    with _new_file(folder, "/home/dev/big", words) as file:
        session = Session(words, file, "/home/dev/big", NEWEST)
        session.fill(BIG_BYTES * scale)
        session.ask(f"Which module reads the {LAST_WORD} flag? 登录之后页面是空的")
        session.say("None of them does.")
    return Path(file.name)


def add_turn(path: Path) -> None:
    """Go on with a session from its last record."""
    with path.open("rb") as existing:
        [line] = deque(existing, maxlen=1)
    last = json.loads(line)
    with path.open("a", encoding="utf-8") as file:
        words = Words(path.stat().st_size)
        session = Session(words, file, last["cwd"], clock.seconds(last["timestamp"]))
        session.leaf = last["uuid"]
        session.turn()


def write_corpus(folder: Path, seed: int = 7, scale: float = 1) -> list[Path]:
    words = Words(seed)
    count = round(CORPUS_SESSIONS * scale)
    shares = [words.random.lognormvariate(0, 1.2) for _ in range(count)]
    bytes_per_share = CORPUS_BYTES * scale / sum(shares)
    paths: list[Path] = []
    for share in shares:
        project = f"/home/dev/project{words.random.randrange(20):02}"
        started = NEWEST - words.random.uniform(0, 4_000) * 3_600
        with _new_file(folder, project, words) as file:
            session = Session(words, file, project, started)
            session.fill(share * bytes_per_share)
            if not paths:
                session.ask("Orders hang at payment. 登录之后页面是空的")
                session.fail("pytest", f"LockTimeout while updating {RARE_WORD}")
                session.say("Two transactions wait for each other.")
        paths.append(Path(file.name))
    return paths


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", default=7, show_default=True)
@click.option("--scale", default=1.0, show_default=True, help="Multiplies both sizes.")
def main(folder: Path, seed: int, scale: float) -> None:
    write_big(folder / "big", seed, scale)
    write_corpus(folder / "corpus", seed, scale)


if __name__ == "__main__":
    main()
