"""A task's entries become its report. references/report-schema.json is the contract."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache

from recorder.agents import registry
from recorder.core.entries import Entry, Goal, SkillText, StateChange
from recorder.core.events import Json
from recorder.redaction.exits import Exit
from recorder.reports.artifacts import artifacts_of
from recorder.reports.story.digest import error_lines
from recorder.reports.story.outcome import Evidence
from recorder.reports.story.plan import plan_lines
from recorder.reports.story.task import Origin, Story
from recorder.reports.story.title import title_of
from recorder.reports.validation import storable
from recorder.store.files import read_within
from recorder.store.known_secrets import exit_to
from recorder.tasks.edits import TECHNOLOGIES
from recorder.text.prose import clip, one_line, prose_lines, unique

REPORT_VERSION = "1.5.0"
MOST_FILES = 200
MOST_COMMITS = 50
MOST_SKILLS = 20
# For the content of one skill, and of all together.
SKILL_LIMIT, SKILLS_LIMIT = 20_000, 50_000
FRONT_MATTER = r"(?s)(?:---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$))?(.*)"
# Read by pattern: the client accepts descriptions that are not valid YAML.
DESCRIPTION = r"(?mi)^description:[ \t]*(?:[>|][+-]?)?(.*(?:\n+[ \t]+.*)*)"

# A manifest or marker at the project's root, or beside a touched file.
MANIFESTS = {
    "pyproject.toml": "python", "requirements.txt": "python", "setup.py": "python",
    "Pipfile": "python", "package.json": "node", "tsconfig.json": "typescript",
    "deno.json": "deno", "go.mod": "go", "Cargo.toml": "rust", "pom.xml": "java",
    "build.gradle": "java", "build.gradle.kts": "kotlin", "Gemfile": "ruby",
    "composer.json": "php", "mix.exs": "elixir", "pubspec.yaml": "dart",
    "Package.swift": "swift", "CMakeLists.txt": "cmake", "Dockerfile": "docker",
    "docker-compose.yml": "docker", "compose.yaml": "docker", "Chart.yaml": "helm",
    "main.tf": "terraform",
}  # fmt: skip

# Programs that the task ran.
PROGRAMS = {
    "pytest": "pytest", "ruff": "ruff", "mypy": "mypy", "npm": "node", "npx": "node",
    "pnpm": "node", "yarn": "node", "jest": "jest", "vitest": "vitest", "cargo": "rust",
    "go": "go", "mvn": "maven", "gradlew": "gradle", "dotnet": ".net", "docker": "docker",
    "kubectl": "kubernetes", "terraform": "terraform", "psql": "postgresql", "mix": "elixir",
}  # fmt: skip

WEB, API, CLI = "web application", "web service", "command-line tool"
MOBILE, DESKTOP, DATA = "mobile app", "desktop app", "data project"
INFRASTRUCTURE, LIBRARY, GAME = "infrastructure", "library", "game"
# Where a project is several of these, the first counts.
PROJECT_TYPES = (MOBILE, DESKTOP, GAME, WEB, API, CLI, DATA, INFRASTRUCTURE, LIBRARY)

# Dependency: its name in the stack, and the type of project that it implies.
DEPENDENCIES = {
    "django": ("django", WEB), "flask": ("flask", API), "fastapi": ("fastapi", API),
    "streamlit": ("streamlit", WEB), "click": ("click", CLI), "typer": ("typer", CLI),
    "pandas": ("pandas", DATA), "polars": ("polars", DATA), "pyspark": ("spark", DATA),
    "torch": ("pytorch", DATA), "tensorflow": ("tensorflow", DATA),
    "scikit-learn": ("scikit-learn", DATA), "pygame": ("pygame", GAME),
    "next": ("next.js", WEB), "nuxt": ("nuxt", WEB), "react": ("react", WEB),
    "vue": ("vue", WEB), "svelte": ("svelte", WEB), "@angular/core": ("angular", WEB),
    "astro": ("astro", WEB), "express": ("express", API), "fastify": ("fastify", API),
    "koa": ("koa", API), "hono": ("hono", API), "@nestjs/core": ("nestjs", API),
    "react-native": ("react native", MOBILE), "flutter": ("flutter", MOBILE),
    "com.android.application": ("android", MOBILE), "electron": ("electron", DESKTOP),
    "tauri": ("tauri", DESKTOP), "commander": ("commander", CLI), "yargs": ("yargs", CLI),
    "gin-gonic/gin": ("gin", API), "labstack/echo": ("echo", API),
    "gofiber/fiber": ("fiber", API), "go-chi/chi": ("chi", API),
    "spf13/cobra": ("cobra", CLI), "axum": ("axum", API), "actix-web": ("actix", API),
    "clap": ("clap", CLI), "bevy": ("bevy", GAME), "rails": ("rails", WEB),
    "sinatra": ("sinatra", API), "laravel/framework": ("laravel", WEB),
    "org.springframework.boot": ("spring boot", API), "phoenix": ("phoenix", WEB),
    "psycopg": ("postgresql", ""), "psycopg2": ("postgresql", ""), "pg": ("postgresql", ""),
    "psycopg2-binary": ("postgresql", ""), "asyncpg": ("postgresql", ""),
    "mysql2": ("mysql", ""), "pymysql": ("mysql", ""), "mongoose": ("mongodb", ""),
    "pymongo": ("mongodb", ""), "tailwindcss": ("tailwind", ""), "gorm.io/gorm": ("gorm", ""),
    "@prisma/client": ("prisma", ""), "@playwright/test": ("playwright", ""),
} | {
    name: (name, "")
    for name in (
        "celery", "eslint", "graphql", "jest", "junit", "langchain", "mocha", "numpy",
        "playwright", "prisma", "pydantic", "pytest", "redis", "rspec", "serde",
        "sqlalchemy", "sqlx", "stripe", "tokio", "typescript", "vite", "vitest", "webpack",
    )
}  # fmt: skip

# What a manifest's own text declares, where no framework says more.
DECLARED = {
    CLI: r'(?m)^\[(?:project|tool\.poetry)\.scripts\]|console_scripts|"bin"\s*:|^\[\[bin\]\]',
    LIBRARY: r'(?m)^\[lib\]|^\[build-system\]|"exports"\s*:',
}
STACK_TYPES = {"terraform": INFRASTRUCTURE, "helm": INFRASTRUCTURE, "jupyter": DATA}

# Words of dependencies, of a manifest's description and of touched paths. A domain is
# named when two of its words are there, since one alone is often chance.
DOMAINS = {
    "e-commerce": "cart checkout shop shopify storefront ecommerce commerce coupon sku orders products",
    "payments": "payment payments stripe paypal invoice invoices billing refund refunds subscription",
    "finance": "ledger accounting portfolio trading bank banking loan tax finance ccxt",
    "healthcare": "patient patients clinic clinical fhir hl7 dicom medical prescription",
    "machine learning": "torch tensorflow scikit transformers keras xgboost training inference",
    "language models": "openai anthropic langchain llm llms embeddings prompts rag",
    "data engineering": "airflow dbt dagster pyspark etl warehouse kafka dags",
    "authentication": "auth oauth oauth2 jwt login sso passport saml",
    "education": "course courses student students lesson lessons quiz",
    "games": "pygame bevy phaser godot sprite sprites game player",
    "blockchain": "solidity ethers web3 hardhat blockchain wallet",
    "devops": "terraform helm kubernetes k8s ansible workflows deploy",
}  # fmt: skip

MANIFEST_LIMIT = 200_000
MOST_FOLDERS = 20
MOST_NAMES = 15
# A backfill reads a project's manifests once; a process that stays reads them anew.
CACHE_SECONDS = 60
# Comments, and values that are prose or scripts, name no dependency.
NO_DEPENDENCIES = (
    r"(?m)^\s*(?:#|//|<!--).*|\s#.*|.*// indirect|\"scripts\"\s*:\s*\{[^}]*\}"
    r"|\"?(?:description|name|summary)\"?\s*[:=]\s*\"[^\"\n]*\"|\"?keywords\"?\s*[:=]\s*\[[^\]]*\]"
)
DOMAIN_WORDS = {name: frozenset(words.split()) for name, words in DOMAINS.items()}


def compile_report(
    entries: Sequence[Entry], report_id: str, origin: Origin, fixes: Sequence[Json] = ()
) -> Json:
    """Entries are redacted already; what is read from disk is redacted here."""
    story = Story(entries, origin)
    evidence = Evidence(story)
    exit = exit_to("record", origin.project)
    title = title_of(story)
    known = {
        "report_id": report_id,
        "outcome": evidence.outcome,
        "known_fixes": list(fixes),
        **_circumstances(story, exit),
    }
    # The log keeps the paths in prompts and replies as they were written.
    report = {
        "task_description": exit.relative(title),
        "skills": list(_skills(story, exit)),
        "execution_plan": exit.relative("\n".join(plan_lines(story, evidence))),
        "is_successful": evidence.outcome in ("verified", "unverified"),
        "error_message": exit.relative("\n".join(error_lines(story))),
        "report_version": REPORT_VERSION,
        "artifacts": artifacts_of(story, title, exit),
        "context": _project(story) | {key: known[key] for key in known if known[key]},
    }
    return storable(report)


def _circumstances(story: Story, exit: Exit) -> Json:
    origin, commits = story.origin, story.commits[-MOST_COMMITS:]
    outside = [change.path for change in story.changes if change.is_outside]
    # A task may be declared over long after its last turn.
    active = (
        entry.ts
        for entry in story.every_entry
        if not isinstance(entry, (StateChange, Goal)) and entry.source != "note"
    )
    return {
        "kind": story.kind,
        "repository": exit.text(origin.repository),
        "repository_id": origin.repository_id,
        "branch": exit.text(_branch(story)),
        "commits": [{"sha": each.sha, "subject": each.subject} for each in commits],
        "pull_request": story.pull_request and story.pull_request._asdict(),
        "files": [path for path in story.files if path not in outside][:MOST_FILES],
        "outside_files": outside[:MOST_FILES],
        "agent": origin.agent,
        "session_id": origin.session_id,
        "started_at": story.opening.ts,
        "finished_at": max(active),
    }


def _branch(story: Story) -> str:
    """That of the last commit, or else the one on which the last edit was made."""
    named = [commit.branch for commit in story.commits if commit.branch != "detached"]
    ids = [story.opening.event_id, story.opening.prompt_id]
    ids += [call.call_id for call in story.calls if call.changed]
    known = [*map(story.origin.branches.get, ids), *named]
    return next((branch for branch in known[::-1] if branch and branch != "HEAD"), "")


def _skills(story: Story, exit: Exit) -> Iterator[Json]:
    """With the text that the client loaded, or else that of the skill's file."""
    names = story.skills[:MOST_SKILLS]
    texts = {entry.skill.rpartition(":")[2]: entry for entry in story.of(SkillText)}
    for name in names:
        loaded = texts.get(name.rpartition(":")[2], SkillText(skill=name))
        agent = registry.agent(story.origin.agent)
        file = agent.skill_file(name, loaded.directory, exit.project)
        front_matter, body = re.findall(FRONT_MATTER, file.text)[0]
        content = loaded.content or body
        limit = min(SKILL_LIMIT, SKILLS_LIMIT // len(names))
        content = "" if file.is_linked_outside else exit.start(content.strip(), limit)
        first_lines = (line for line in prose_lines(content[:2_000]) if line[0] != "#")
        description = exit.line(_description(front_matter), 1_000)
        yield {
            "name": name,
            "description": description or clip(next(first_lines, ""), 300),
            "content": content,
            "install_command": file.install_command or None,
            "source": file.source or exit.relative(loaded.directory) or None,
        }


def _description(front_matter: str) -> str:
    text = one_line("".join(re.findall(DESCRIPTION, front_matter)[:1]))
    quoted = re.fullmatch(r"([\"'])(.*)\1", text)
    return quoted[2].replace('\\"', '"') if quoted else text


def _project(story: Story) -> Json:
    """Its stack, type and domain, from its manifests and the files that were touched."""
    read = (path for call in story.calls for path in call.paths)
    touched = [path for path in unique([*story.files, *read]) if path[0] not in "/~"]
    stack = [TECHNOLOGIES.get(path.rpartition(".")[2].lower(), "") for path in touched]
    types, words = set(), _words(" ".join(touched[:200]))
    project, period = story.origin.project, time.monotonic() // CACHE_SECONDS
    for folder in _folders(touched) if project else ():
        named, its_words = _survey(project, folder, period)
        stack += [name for name, _ in named]
        types |= {kind for _, kind in named}
        words |= its_words
    stack += [MANIFESTS.get(path.rpartition("/")[2], "") for path in touched]
    stack += [PROGRAMS.get(ran.key.partition(" ")[0], "") for _, ran in story.commands]
    types |= {STACK_TYPES.get(name, "") for name in stack}
    count, domain = max(
        (len(words & cues), name) for name, cues in DOMAIN_WORDS.items()
    )
    return {
        "tech_stack": unique(stack)[:MOST_NAMES],
        "project_type": next((kind for kind in PROJECT_TYPES if kind in types), None),
        "domain": domain if count >= 2 else None,
    }


def _folders(paths: list[str]) -> list[str]:
    """The root, and the folders above the touched files: a monorepo has many manifests."""
    ways = (path.split("/")[:-1] for path in paths)
    above = ("/".join(way[:depth]) for way in ways for depth in (1, 2, 3))
    return ["", *unique(above)[:MOST_FOLDERS]]


@lru_cache(maxsize=1024)
def _survey(
    project: str, folder: str, period: float
) -> tuple[list[tuple[str, str]], set[str]]:
    """What a folder's manifests name, each with the type that it implies; and their words."""
    named, words = [], set()
    for name, technology in MANIFESTS.items():
        if text := read_within(project, os.path.join(folder, name), MANIFEST_LIMIT):
            named.append((technology, ""))
        if text and technology not in ("docker", "typescript"):
            named += _dependencies(text)
            named += [
                ("", kind) for kind in DECLARED if re.search(DECLARED[kind], text)
            ]
            words |= _words(text)
    return named, words


def _dependencies(manifest: str) -> list[tuple[str, str]]:
    """By name alone, which serves TOML, JSON, XML, Gradle and go.mod alike."""
    text = "\n".join(line[:2_000] for line in manifest.splitlines())
    tokens = re.findall(r"@?\w[\w./-]*", re.sub(NO_DEPENDENCIES, "", text).lower())
    names = {re.sub(r"^github\.com/|/v\d+$", "", token) for token in tokens}
    return [DEPENDENCIES[name] for name in DEPENDENCIES if name in names]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z][a-z0-9]+", text.lower()))
