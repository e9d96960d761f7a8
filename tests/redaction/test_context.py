"""A secret is known by its command, by the layout around it, and by its session."""

import json

import pytest

from recorder.agents.secrets import secrets_in
from recorder.core.events import Thinking, ToolCall
from recorder.redaction.redactor import REDACTED, Redactor
from tests.support.hooks import HookedSession, bytes_under, faults, folder_of, log_of
from tests.support.secrets import fill, survives
from tests.support.transcripts import ClaudeSession

redact = Redactor().redact


@pytest.mark.parametrize(
    "sample",
    [
        " id | login | password \n----+-------+----------\n  1 | ada   | {secret}\n  2 | bob   | {secret_word}\n(2 rows)",
        "+------+-----------+\n| user | api_token |\n+------+-----------+\n| ci   | {h24} |\n+------+-----------+",
        "│ name │ secret │\n├──────┼────────┤\n│ hook │ {h32} │",
        "     1\tuser,password,role\n     2\tada,{secret},admin\n     3\tbob,\"{secret}\",",
        "host\tuser\tpassword\r\ndb\tapp\t{secret}\r\n",
        "NAME      TOKEN        AGE\nrunner    {h20}   3d",
        "Key         Value\n---         -----\npassword    {secret}\nusername    app",
        "Admin password:\n\n    {secret}\n",
        "Your API key (shown once):\n```\n{h32}\n```",
        "Client secret\n{h40}\nExpires",
        "kind: Secret\ndata:\n  dsn: {b23}=\n  other: \"{l12}\"\ntype: Opaque",
        "stringData:\n  app.ini: |\n    {l20}\nkind: Secret",
        '{"data": {"dsn": "{b23}="}, "kind": "Secret"}',
        '[{"value": "{secret}", "type": "text", "variable": "SMTP_PASSWORD"}]',
        "- value: {h24}\n  scope: prod\n  name: DEPLOY_TOKEN",
        '{"Name": "prod/db/password", "Version": 3, "SecretString": "{secret}"}',
        "INSERT INTO users (name, password) VALUES ('a,b', '{secret}'), ('c', '{secret}');",
        '- textbox "Password" [active] [ref=e12]: {secret}',
        '"db_password": {\n  "sensitive": true,\n  "value": "{secret}"\n}',
        "db_password:\n  value: {secret}",
        "Name  : DB_PASSWORD\nValue : {secret}",
        "Recovery Key 2: {b44}",
        "=== Root token ===\n{a24}",
        '<Environment name="mail/password" type="String" value="{secret}"/>',
        "пароль от сервера {secret}, зайди",
        '{"keyName": "key1", "permissions": "FULL", "value": "{b86}=="}',
        "define('AUTH_SALT', '{b64}');",
        "A password is generated for root@localhost: {secret}",
        "密码：\n{secret}",
        "das Passwort für den Server lautet {secret}",
        "document.querySelector('#password').value = '{secret}'",
        "await page.fill('input[name=password]', '{secret}')",
        'dotnet user-secrets set "Db:Password" "{secret}"',
        'var secret = Encoding.UTF8.GetBytes("{secret}");',
    ],
)  # fmt: skip
@pytest.mark.parametrize("seed", range(3))
def test_a_layout_gives_a_secret_away(sample, seed):
    text, parts = fill(sample, seed)
    assert not survives(parts, redact(text)) and REDACTED in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "| Secret | Used by |\n|---|---|\n| `NPM_TOKEN` | release |",
        "type Config struct {\n    APIKey      string\n    ServerV2URL    string\n}",
        "id,token,kind\n1,while,keyword",
        "password:\n  minLength: 12",
        "Password:\nPermission denied",
        "kind: ConfigMap\ndata:\n  mode: fast2go\n---\nkind: Secret\ndata:\n  dsn: ${DSN}",
        '{"name": "password", "value": formValues.password2}',
    ],
)
def test_a_layout_without_a_secret_stays(text):
    assert redact(text) == text


def found(name, output="", **input):
    call = ToolCall(call_id="c", name=name, input=input, output=output)
    return sorted(set(secrets_in([call], "/srv/shop")))


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("printenv DB_PASSWORD", "{secret_word}"),
        ("docker exec db printenv MYSQL_ROOT_PASSWORD", "{secret}"),
        ('echo "it is $SMTP_PASS"', "it is {secret}"),
        ("echo ${DEPLOY_TOKEN}", "{h20}"),
        ("cat /run/secrets/db_password", "{secret}"),
        ("gcloud auth print-identity-token", "{h40}"),
        ("security find-generic-password -s shop -w", "{secret}"),
        ("kubectl get secret db -o jsonpath='{.data.pw}' | base64 -d", "{secret}"),
        ("terraform output -raw admin_password", "{secret}"),
        ("heroku config:get SECRET_KEY_BASE", "{h64}"),
        ("jq -r .access_token answer.json", "{h32}"),
        ("grep ^API_KEY .env | cut -d= -f2", "{h32}"),
        ("kubectl exec db-0 -- sh -c 'echo $DB_PASSWORD'", "{secret_word}"),
        ("sqlite3 app.db 'select token from sessions limit 1'", "{h40}"),
        ("git config --get github.token", "{h40}"),
        ("echo $DB_USER $DB_PASSWORD", "shop {secret}"),
        ('echo "[$API_TOKEN]"', "[{h32}]"),
    ],
)
def test_a_command_names_what_it_prints(command, printed):
    output, parts = fill(printed)
    assert found("Bash", f"{output}\n", command=command) == parts


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("printenv HOME", "/home/user"),
        ("git rev-parse HEAD", "3f9a2c" * 6),
        ("grep -l API_KEY *.py", "settings2.py"),
        ("cat test.py", "password = 'test-secret-1'"),
        ("cat .env", "DB_PASSWORD=shop"),
        ("PGPASSWORD=$DB_PASSWORD psql -tAc 'select id from orders'", "ord20931"),
        ("deploy --token $TOKEN", "release-2031"),
    ],
)
def test_other_output_is_not_remembered(command, output):
    assert found("Bash", output, command=command) == []


def test_what_is_typed_into_a_password_field_is_a_secret():
    password = fill("{secret}")[0]
    typed = {"element": "Password input", "ref": "e4", "text": password}
    assert found("mcp__browser__type", **typed) == [password]
    assert Redactor().redact_json(typed)["text"] == REDACTED


def test_a_tool_that_names_no_field_may_be_typing_a_password():
    password = fill("{secret}")[0]
    assert found("mcp__browser__fill", uid="2_6", value=password) == [password]
    assert found("mcp__browser__fill", uid="2_4", value="kim2@example.com") == []


def test_any_tool_names_what_it_returns():
    password = fill("{secret}")[0]
    assert found("mcp__vault__get_secret", password, path="prod/db") == [password]


def test_a_secret_far_down_in_source_code_is_remembered():
    password = fill("Latest{d6}!")[0]
    code = "import os\n" * 20_000 + f'DB_PASSWORD = "{password}"\n'
    assert found("Read", code, file_path="app.py") == [password]


def test_a_file_is_named_for_what_is_written_to_it():
    token = fill("{h40}")[0]
    assert found("Write", file_path="/srv/.token", content=f"{token}\n") == [token]


def test_an_export_knows_what_the_rest_of_its_family_saw(home, project, cli):
    ours, theirs = fill("Latest{d6} Early{d6}")[0].split()
    for name in ("parent", "child"):
        parent = ClaudeSession(f"{name}-first", project)
        parent.prompt(f"Set DB_PASSWORD={ours}")
        child = parent.subagent(f"Try {ours} with MAIL_PASSWORD={theirs}", "It works")
        parent.reply(f"{theirs} works.")
        for each in (parent, child):
            each.save(home / ".claude")
        printed = cli("export", (parent if name == "parent" else child).id).stdout
        assert "works" in printed and ours not in printed and theirs not in printed


def test_a_secret_between_colours_is_remembered():
    password = fill("Latest{d6}")[0]
    output = f"\x1b[1;31mDB_PASSWORD\x1b[m\x1b[K={password}\r\n"
    assert found("Bash", output, command="./show --color") == [password]


def test_a_secret_leaves_its_whole_session_live(project, store, cli):
    password = fill("{secret}")[0]
    session = HookedSession(project)
    session.prompt(f"Why does {password} fail in the cart?")
    session.run(f"sed -i 's/{password}/new/' cart.py")
    session.stop()
    cli("done")
    assert password.encode() in bytes_under(folder_of(project))
    session.prompt("Look at the settings")
    session.run("cat .env", f"DB_PASSWORD={password}\n")
    session.run(f"./login {password}")
    session.stop()
    session.end()
    shown = cli("reports", "--json").stdout + cli("brief").stdout
    assert password.encode() not in bytes_under(folder_of(project)) + shown.encode()
    assert f"./login {REDACTED}" in json.dumps(log_of(project)) and not faults()


def test_a_secret_leaves_its_whole_session_in_the_history(home, project, cli):
    password = fill("{secret}")[0]
    written = ClaudeSession("s1", project)
    written.turn(f"Rotate {password} for the zebrafish", "I will look.")
    written.turn(f"The file has DB_PASSWORD={password}", f"Replaced {password}.")
    written.save(home / ".claude")
    for words in (["export", "s1"], ["search", "zebrafish"], ["list"]):
        printed = cli(*words).stdout
        assert "zebrafish" in printed and password not in printed
    assert cli("export", "s1", "--no-redact").stdout.count(password) >= 3


def test_pythons_pass_is_no_label():
    code = "    except KeyError:\n        pass\n    continue\n    pass\n\n    @property"
    assert Redactor().redact(code) == code


def test_a_text_with_a_secret_is_redacted_also_after_it_was_searched():
    finder = Redactor()
    text = "harmless\nDB_PASSWORD=" + "x9Kq" * 3
    assert finder.found_in([text, "harmless"]) == ["x9Kq" * 3]
    assert finder.redact(text) == "harmless\nDB_PASSWORD=[REDACTED]"


def test_both_halves_of_a_long_session_give_their_secrets(monkeypatch):
    monkeypatch.setattr("recorder.core.processes.SHARED_FROM", 2)
    first, last = fill("{secret} {secret}")[1]
    events = [
        Thinking(text=f"So the password is {first}"),
        ToolCall(call_id="c", name="Run", input={"args": ["--password", last]}),
    ]
    assert secrets_in(events, "/srv/shop") == {first, last}


@pytest.mark.parametrize(
    "sample",
    [
        "[db]\npassword = myValue_{l7}\nport = 5432",
        "     3→secret = {l6}_{l7}",
        '"pgbouncer" "md5{h32}"',
        "gh auth login --with-token <<< {secret_word}",
        "hostname r1\nenable secret {secret}\nline vty 0\n password 7 {d4}A{d8}",
        "Your backup codes:\n\n1. {d4}-{d4}\n2. {d4}-{d4}\n\nKeep them safe",
        '"app" "SCRAM-SHA-256$4096:{b22}==${b43}=:{b43}="',
        "1,kim,pbkdf2_sha256$870000${a22}${b43}=",
        "I made a new API key, {h32}, swap it in",
        "the deploy token ({h40}) has expired",
        "the password, {secret}, is refused",
        "try again with {secret}, that's the right password",
        "{secret} - it's my old password",
        "{h32} is our geocoding key",
        "user worker on >{secret} ~jobs:* +@all",
        "ACL SETUSER app on >{secret} +get",
        "name,value\nregion,eu\nsmtp_password,{secret}\napi_token,{h32}",
        "key,value,stage\nregion,eu,prod\nDB_PASSWORD,{secret},prod",
        "TOKEN  TTL\n{l4}7a.f{h15}  23h",
        "user,password,seen2031\nkim,{secret},yes",
        "the NAS admin pass is {secret}",
        "passwd for postgres = {secret}",
        "wachtwoord is {secret}",
        "ENV.fetch('DB_PASSWORD') { '{secret}' }",
        "new Sequelize('shop', 'app', '{secret}')",
        "wandb login {h40}",
        "MAILCHIMP_API={h32}",
        "api_keys:\n  - {h32}\n  - {h32}",
        "session_value: {h24}",
        "SESSION_STORE={h24}",
        "JSESSIONID={u24}",
        "7;db password;{secret};kim",
        "mc alias set local http://localhost:9000 minio {secret}",
        "./bin/create-user kim {secret} && echo done",
        "wpa_passphrase Office {secret} | tee wifi.conf",
        "./smoke.sh kim@acme.dev {secret} staging",
        'signUp("admin", "{secret}")',
        'const stripe = new Stripe("{h32}");',
        'maps = geo.Geocoder("{a26}")',
        "./probe db Harbor!quartz{d6}",
        "is Lemon{d6}! still right?",
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_secret_is_known_by_what_stands_near_it(sample, seed):
    text, parts = fill(sample, seed)
    assert not survives(parts, redact(text))


@pytest.mark.parametrize(
    "sample",
    [
        "def connect(typed_in):\n    password = typed_in\n",
        "password = db_pass",
        "All tests pass: `make test`",
        'docker login --password-stdin <<< "$TOKEN"',
        "enable secret scanning\npassword 8 characters",
        "The PIN is 4 digits. Backup codes: single-use, auto-generated",
        "user,password,address1\n",
        'accessToken: "access_token"',
        '{"id": "PRR_kwDO7x{a10}", "login": "kim"}',
        "['mnist', 'flowers102', 'places365']",
        "the token's digest: {h64}",
        'empty := plumbing.NewHash("{h40}")',
        'order = uuid.UUID("{h32}")',
        "{h40} Fix the token",
        "drwxr-xr-x 2 root root 4096 2026-03-01 logs",
        "git@github.com:app2024/shop.git",
        "Upgrade to React@18 and Python3!",
        "git checkout -b 412-password-reset",
    ],
)
def test_what_only_looks_so_stays(sample):
    text = fill(sample)[0]
    assert redact(text) == text


@pytest.mark.parametrize(
    "layout",
    [
        "user:\nkim\npass:\n{}\n",
        "env:\n  - value: {}\n    description: Main - production\n    name: DB_PASSWORD\n",
    ],
)
def test_a_neighbouring_line_does_not_hide_a_layout(layout):
    secret = fill("{h32}")[0]
    assert redact(layout.format(secret)) == layout.format(REDACTED)
