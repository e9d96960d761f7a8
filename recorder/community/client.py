"""A community server's address, and one call to it: it may be slow, dead or hostile."""

import os
import re
import threading
from concurrent.futures import Future
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from recorder import __version__
from recorder.core.errors import RecorderError
from recorder.redaction.exits import Exit
from recorder.store.known_secrets import exit_to, redactor
from recorder.store.projects import folder_of, project_key
from recorder.text import json_text

if TYPE_CHECKING:
    from requests import Response

REPLY_LIMIT = 8_000_000
REASON_LIMIT = 300
SILENCE_SECONDS = 10
LONGEST_RETRY_AFTER = 3600
UNLESS_WITHDRAWN = "Unless-Withdrawn"
PASSING_CLIENT_ERRORS = (408, 425, 429)
PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")
DEFAULT_PORTS = {"http": 80, "https": 443}


def community_exit(project: Path | str) -> Exit:
    """For all text on its way to a server."""
    # A worktree, a subfolder or a symlink gives one project several paths.
    folders = (str(project), os.path.realpath(project), folder_of(project_key(project)))
    return exit_to("community", *folders)


def safe_id(value: object) -> str:
    """`value` as an id that can be part of a URL and of a file's name; else ""."""
    text = str(value) if type(value) in (str, int) else ""
    return text if re.fullmatch(r"[A-Za-z0-9][\w-]{0,127}", text, re.ASCII) else ""


def harmless(text: str, limit: int) -> str:
    """A stranger's words, as one short line that cannot drive a terminal."""
    short = redactor().shorten(text, limit)
    return "".join(letter if letter.isprintable() else " " for letter in short)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def server_address(typed: str) -> str:
    """One spelling for each server. Raises RecorderError for an unsafe address."""
    try:
        parts = urlsplit(typed.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not re.fullmatch(r"[\w.:-]+", host) or parts.scheme not in DEFAULT_PORTS:
        raise RecorderError(
            "That is no server's address. "
            "Write it like https://solutions.example.com, or http://localhost:PORT."
        )
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise RecorderError(
            "The server's address must hold no password, query or fragment. "
            "Give the token with --token."
        )
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, DEFAULT_PORTS[parts.scheme]):
        authority += f":{port}"
    path = parts.path.rstrip("/").removesuffix("/api/solutions")
    url = f"{parts.scheme}://{authority}{path}"
    if parts.scheme == "http" and not is_loopback(url):
        raise RecorderError(
            f"{url} is plain HTTP, which would show your token and reports to the "
            "network. Use https://; http:// is for loopback only."
        )
    return url


class CallFailed(RecorderError):
    """`reason` completes "The server ..."; `status` is 0 when it gave no answer."""

    def __init__(
        self,
        server: str,
        reason: str,
        status: int = 0,
        retry_after: int = 0,
        own: bool = False,
    ) -> None:
        super().__init__(f"{server} {reason}.")
        self.reason = reason
        self.status = status
        self.retry_after = retry_after
        # The server itself said no. A proxy's answer says nothing of the next try.
        self.declined = own and 400 <= status < 500
        # The same call would fail again.
        self.lasting = self.declined and status not in PASSING_CLIENT_ERRORS
        self.missing = self.declined and status == 404


class Client(NamedTuple):
    server: str
    token: str
    # For one call, on the wall clock.
    seconds: float

    def call(self, method: str, path: str, body: str = "", *flags: str) -> Any:
        """The `data` of the reply. Each of `flags` is sent as a header.

        A late call is left behind in its thread: a socket's timeout covers neither
        imports, name look-up nor a dripping reply.
        """
        outcome: Future[Any] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(self._request(method, path, body, flags))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        try:
            return outcome.result(self.seconds)
        except TimeoutError:
            raise CallFailed(self.server, "did not answer in time") from None

    def unless_missing(self, method: str, path: str, body: str = "") -> Any:
        """None if the server has no such thing."""
        try:
            return self.call(method, path, body)
        except CallFailed as failure:
            if not failure.missing:
                raise
        return None

    def _request(
        self, method: str, path: str, body: str, flags: tuple[str, ...]
    ) -> Any:
        import requests
        from urllib3.exceptions import HTTPError

        server = self.server
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            "User-Agent": f"session-recorder/{__version__}",
            **dict.fromkeys(flags, "1"),
        }
        request = requests.Request(method, server + path, headers, data=body.encode())
        with requests.Session() as session:
            options = session.merge_environment_settings(server, {}, True, None, None)
            proxies = {} if is_loopback(server) else options["proxies"]
            try:
                # Below the session, nothing follows a redirect or reads ~/.netrc.
                with session.get_adapter(server).send(
                    request.prepare(),
                    stream=True,
                    timeout=SILENCE_SECONDS,
                    verify=options["verify"] or True,
                    proxies=proxies,
                ) as response:
                    return self._data(response)
            except requests.exceptions.SSLError:
                advice = "for a private authority, set REQUESTS_CA_BUNDLE"
                reason = f"failed the TLS check ({advice})"
            except requests.Timeout:
                reason = "did not answer in time"
            except (OSError, HTTPError, ValueError):
                reason = _unreachable(requests.utils.select_proxy(server, proxies))
        raise CallFailed(server, reason)

    def _data(self, response: "Response") -> Any:
        status = response.status_code
        if 300 <= status < 400:
            target = self._quoted(response.headers.get("Location", ""))
            reason = f"redirects to {target}, which is never followed"
            raise CallFailed(self.server, reason, status)
        body = bytearray()
        for chunk in response.iter_content(65_536):
            body += chunk
            if len(body) > REPLY_LIMIT:
                raise CallFailed(self.server, "answered with more than 8 MB", status)
        envelope = _envelope(bytes(body))
        if status >= 400 or envelope.get("code"):
            message = self._quoted(envelope.get("message") or response.reason)
            raise CallFailed(
                self.server,
                f"answered {status} {message}",
                status,
                _retry_after(response.headers.get("Retry-After", "")),
                # A gateway's refusal may have a code too, but no data.
                own="code" in envelope and (status != 403 or "data" in envelope),
            )
        if envelope.get("code") != 0:
            reason = "answered outside the community protocol"
            raise CallFailed(self.server, reason, status)
        return envelope.get("data")

    def _quoted(self, message: object) -> str:
        text = str(message).replace(self.token, "[REDACTED]")
        return f'"{harmless(text, REASON_LIMIT)}"'


def _unreachable(proxy: str | None) -> str:
    """It names the proxy without its password."""
    if not proxy:
        return "cannot be reached, or dropped the connection"
    scheme, _, authority = proxy.rpartition("://")
    if scheme and scheme.lower() not in PROXY_SCHEMES:
        kinds = ", ".join(PROXY_SCHEMES)
        return f"cannot be reached: the proxy in HTTPS_PROXY must be one of {kinds}"
    host = authority.rpartition("@")[2]
    return f"cannot be reached through the proxy {host} (see HTTPS_PROXY and NO_PROXY)"


def _envelope(body: bytes) -> dict[str, Any]:
    try:
        value = json_text.loads(body)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _retry_after(header: str) -> int:
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    try:
        return int(min(Retry().parse_retry_after(header), LONGEST_RETRY_AFTER))
    except (InvalidHeader, ValueError, OverflowError):
        return 0
