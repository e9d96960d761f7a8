import signal
import socket
import subprocess
import sys

import pytest
import requests

from recorder.library.solutions import open_library
from tests.support.proxies import certificate_in
from tests.support.server import a_report, running_server
from tests.support.solutions import put


def test_serve_works_without_options_and_keeps_the_own_library_private(cli):
    with open_library() as library:
        put(library, "own", a_report())
    command = [sys.executable, "-I", "-m", "recorder", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            advice = process.stdout.readline() + process.stdout.readline()
            [token] = cli("token", "create", "laptop").stdout.splitlines()
            headers = {"Authorization": f"Bearer {token}"}
            before = requests.get(f"{url}/api/solutions/own", headers=headers)
            cli("token", "revoke", "laptop")
            after = requests.get(f"{url}/api/solutions/own", headers=headers)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert url.startswith("http://127.0.0.1:") and "token create" in advice
    assert (before.status_code, after.status_code) == (404, 401)
    [listed] = cli("token", "list", "--json").json()
    assert listed["name"] == "laptop" and listed["revoked_at"]
    assert token not in str(listed)


def test_a_mistyped_database_is_an_error_and_stays_as_it_was(cli, tmp_path, postgres):
    (tmp_path / "notes.db").write_text("My notes")
    files = [f"sqlite:///{tmp_path}/{name}" for name in ("new/typo.db", "notes.db")]
    for url in (*files, postgres.new_database()):
        for command in (["list"], ["revoke", "ada"]):
            result = cli("token", *command, "--database", url, check=False)
            assert result.returncode == 1 and "community is stored" in result.stderr
    result = cli("serve", "--port", 0, "--database", files[1], check=False)
    assert result.returncode == 1 and "Restore a backup" in result.stderr
    assert not (tmp_path / "new").exists()
    assert (tmp_path / "notes.db").read_text() == "My notes"


def test_a_port_in_use_gets_one_clear_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1], check=False)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "already in use" in line and "--port" in line


@pytest.mark.parametrize("password", ["zebra", "a@zebra", "zebra/a", "zebra%zz"])
def test_a_database_password_is_in_no_message(cli, store, password):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://team:{password}@127.0.0.1:{closed.getsockname()[1]}/db"
        result = cli("token", "list", "--database", url, check=False)
    assert result.returncode == 1 and "database URL" in result.stderr
    assert "zebra" not in result.stdout + result.stderr
    assert not (store / "errors.jsonl").exists()


def test_over_tls_only_a_trusted_certificate_gets_the_token(cli, tmp_path):
    certificate, key = certificate_in(tmp_path), tmp_path / "key.pem"
    tls = ["--tls-cert", certificate, "--tls-key", key]
    with running_server(tmp_path, None, *tls) as server:
        join = ["community", "join", server.url, "--token", server.token()]
        assert "TLS check" in cli(*join).stderr
        assert cli(*join, env={"REQUESTS_CA_BUNDLE": str(certificate)}).stderr == ""
    result = cli("serve", "--port", 0, "--tls-cert", key, check=False)
    assert result.returncode == 1 and "PEM" in result.stderr
