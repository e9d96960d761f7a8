"""The viewer beside agentsview, in one Chromium; its other pages; `site` and `share`."""

import html
import re
import shutil
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests
from playwright.sync_api import Browser

from benchmarks.make_history import write_big, write_corpus
from benchmarks.measuring import COMMAND, Figure, environment, run_process
from tests.support.browser import chromium, running_viewer

COMMON_WORD = "object"
REPEATS = 5
PATIENCE_SECONDS = 1800
# Resolves in the frame after the one that first holds the selector.
SHOWN = """selector => new Promise(done => {
    const look = () => document.querySelector(selector)
        ? requestAnimationFrame(() => done(performance.now()))
        : requestAnimationFrame(look);
    look();
})"""
NODES = """() => {
    const walker = document.createTreeWalker(document);
    let count = 0;
    while (walker.nextNode()) count++;
    return count;
}"""


@dataclass
class Contender:
    """Its addresses, and the selectors and the key that its pages answer to."""

    home: str
    session: str
    search: str
    message: str
    hit: str
    search_key: str


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    claude = scratch / "claude"
    big = write_big(claude, scale=scale).stem
    write_corpus(claude, scale=scale)
    home = scratch / "home"
    env = environment(home, CLAUDE_CONFIG_DIR=claude)
    run_process([*COMMAND, "index"], env)
    yield from side_by_side(scratch, claude, home, big)
    for state in ("before", "after"):
        if state == "after":
            run_process([*COMMAND, "backfill"], env)
        shared = run_process([*COMMAND, "share", big], env)
        name = f"share, {50 * scale} MB session, {state} backfill"
        yield Figure(name, shared.cpu_seconds, "CPU s")
        yield Figure("  memory", shared.megabytes, "MB")
    yield from own_pages(claude, home, big)
    site = run_process([*COMMAND, "site"], env)
    yield Figure(f"site, {1000 * scale:,} sessions and that one", site.seconds, "s")
    yield Figure("  memory", site.megabytes, "MB")


def own_pages(claude: Path, home: Path, big: str) -> Iterator[Figure]:
    """The server's answer for each page that the peer has no match for."""
    with running_viewer(home, CLAUDE_CONFIG_DIR=str(claude)) as viewer:

        def first_link(path: str, start: str) -> str:
            link = re.findall(f'href="({start}[^"]+)"', viewer.get(path).text)[0]
            return viewer.origin + html.unescape(link)

        project = first_link("/projects", "/projects/")
        addresses = {
            "the sessions": "/",
            "the projects": "/projects",
            "a project": project,
            "a file": first_link(project, r"/projects/\w+/file"),
            "the reports": "/reports",
            "the reports, searched in vain": "/reports?q=xyzzy",
            "a report": first_link("/reports", "/reports/"),
            "the fixes": "/fixes",
            "the charts": "/charts?days=0",
            "the large session": f"/sessions/{big}",
        }
        for name, address in addresses.items():
            answers = [viewer.get(address) for _ in range(REPEATS)]
            assert all(answer.ok for answer in answers), address
            seconds = [answer.elapsed.total_seconds() for answer in answers]
            yield Figure(f"page of {name}", 1000 * statistics.median(seconds), "ms")


def side_by_side(scratch: Path, claude: Path, home: Path, big: str) -> Iterator[Figure]:
    with ExitStack() as stack:
        peer = stack.enter_context(agentsview(scratch / "peer-home", claude, big))
        viewer = stack.enter_context(
            running_viewer(home, CLAUDE_CONFIG_DIR=str(claude))
        )
        browser = stack.enter_context(chromium())
        ours = Contender(
            home=viewer.url,
            session=viewer.address(f"/sessions/{big}"),
            search=viewer.address(f"/search?q={COMMON_WORD}"),
            message=".timeline .reply",
            hit="#results mark",
            search_key="/",
        )
        # Both have started and shown their first page, as for a user who then clicks.
        for contender in filter(None, (ours, peer)):
            with browser.new_page() as page:
                page.goto(contender.home)
                page.wait_for_timeout(3000)
            # Or whoever is timed first would pay for the client's own start.
            requests.get(contender.home, timeout=PATIENCE_SECONDS)
        measures = {
            "search for a common word, the server's answer": answer_seconds,
            "search for a common word, from typing to hits": typed_seconds,
            "first messages of the large session": first_message_seconds,
        }
        for name, measure in measures.items():
            own, others = [], []
            for _ in range(REPEATS):
                own.append(measure(browser, ours))
                others += [measure(browser, peer)] if peer else []
            for label, pick in ((name, statistics.median), ("  the first time", first)):
                baseline = 1000 * pick(others) if others else None
                bound = 0.5 if others else None
                yield Figure(
                    label, 1000 * pick(own), "ms", baseline, "agentsview", bound
                )
        with browser.new_page() as page:
            page.goto(ours.session)
            page.wait_for_selector(".outline a", timeout=PATIENCE_SECONDS * 1000)
            nodes = page.evaluate(NODES)
        yield Figure(
            "its DOM nodes, text and outline included", nodes, "", at_most=4999
        )


def first(values: list[float]) -> float:
    return values[0]


def first_message_seconds(browser: Browser, contender: Contender) -> float:
    with browser.new_page() as page:
        page.goto(contender.session, wait_until="commit")
        shown = page.evaluate(SHOWN, contender.message)
        # What a page loads later must not run into the next measurement.
        page.wait_for_selector(".outline p", state="detached", timeout=0)
        page.wait_for_timeout(500)
    return float(shown) / 1000


def typed_seconds(browser: Browser, contender: Contender) -> float:
    with browser.new_page() as page:
        page.goto(contender.home)
        page.wait_for_timeout(2500)
        page.keyboard.press(contender.search_key)
        page.wait_for_selector("input:focus")
        started = page.evaluate("performance.now()")
        page.keyboard.insert_text(COMMON_WORD)
        return float(page.evaluate(SHOWN, contender.hit) - started) / 1000


def answer_seconds(_: Browser, contender: Contender) -> float:
    started = time.perf_counter()
    response = requests.get(contender.search, timeout=PATIENCE_SECONDS)
    assert response.ok and "<mark>" in response.text.replace("\\u003c", "<").replace(
        "\\u003e", ">"
    )
    return time.perf_counter() - started


@contextmanager
def agentsview(home: Path, claude: Path, big: str) -> Iterator[Contender | None]:
    program = shutil.which("agentsview")
    if not program:
        yield None
        return
    with socket.socket() as closed:
        # It also fetches prices; a proxy that refuses keeps it on loopback.
        closed.bind(("127.0.0.1", 0))
        env = environment(
            home,
            CLAUDE_PROJECTS_DIR=claude / "projects",
            AGENTSVIEW_TELEMETRY_ENABLED=0,
            AGENTSVIEW_DISABLE_UPDATE_CHECK=1,
            HTTPS_PROXY=f"http://127.0.0.1:{closed.getsockname()[1]}",
        )
        command = [program, "serve", "--no-browser", "--no-update-check", "--port", "0"]
        log = home / "log"
        with log.open("w") as output:
            process = subprocess.Popen(command, env=env, stdout=output, stderr=output)
        try:
            origin = wait_for_address(log, process)
            yield Contender(
                home=origin,
                session=f"{origin}/sessions/{big}",
                search=f"{origin}/api/v1/search?q={COMMON_WORD}&limit=30&sort=relevance",
                message=".message-body",
                hit=".palette-item mark",
                search_key="Control+k",
            )
        finally:
            process.terminate()
            process.wait()


def wait_for_address(log: Path, process: subprocess.Popen[bytes]) -> str:
    """It prints its address when it has read all sessions."""
    while "listening at " not in (said := log.read_text()):
        if process.poll() is not None:
            raise RuntimeError(f"agentsview ended: {said[-2000:]}")
        time.sleep(0.5)
    return said.partition("listening at ")[2].split()[0]
