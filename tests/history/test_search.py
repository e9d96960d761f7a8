"""Search finds what was said and done, in any language, and takes any query."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.core import clock
from recorder.history.sessions import open_history
from recorder.library.matches import Solution
from recorder.library.solutions import open_library
from tests.support.history import ask, index, save, search, snippets
from tests.support.secrets import github_token
from tests.support.solutions import report
from tests.support.transcripts import START, ClaudeSession, CodexSession


def say(*prompts, **options):
    session = ClaudeSession(**options)
    for prompt in prompts:
        session.prompt(prompt)
    save(session)
    return session


def marked(hit):
    return [hit.snippet[start:stop] for start, stop in hit.spans]


FINDS = [
    ("用户登录之后页面是空的", "登录", "登录"),
    ("用户登录之后页面是空的", "空", "空"),
    ("请用pytest跑一下", "pytest", "pytest"),
    ("请用pytest跑一下", "用pytest", "用pytest"),
    ("データベースに接続できません", "ベース", "ベース"),
    ("로그인을 할 수 없습니다", "로그인", "로그인"),
    ("เข้าสู่ระบบไม่ได้", "ระบบ", "ระบบ"),
    ("यह किताब अच्छी है", "किताब", "किताब"),
    ("Ошибка подключения", "ошибка", "Ошибка"),
    ("Le café est fermé", "CAFE", "café"),
    ("Le cafe est ouvert", "café", "cafe"),
    ("Le cafe\u0301 est fermé", "café", "café"),
    ("Größe der Straße", "STRASSE", "Straße"),
    ("die Strasse", "straße", "Strasse"),
    ("Søren i Łódź", "soren lodz", "Søren"),
    ("ΟΔΌΣ και όνομα", "οδος", "ΟΔΌΣ"),
    ("ＡＰＩ　ｔｉｍｅｏｕｔ", "api", "ＡＰＩ"),
    ("an API timeout", "ｔｉｍｅｏｕｔ", "timeout"),
    ("ﾃﾞｰﾀﾍﾞｰｽ", "ベース", "ベース"),
    ("the ﬁrst ﬁle", "file", "ﬁle"),
    ("İstanbul", "istanbul", "İstanbul"),
    ("We cached the résumés", "caching resume", "cached"),
    ("Lỗi kết nối", "ket noi", "kết"),
    ("⚠️warning here", "warning", "warning"),
    ("🧪testing now", "testing", "testing"),
    ("lock on zq_ledger failed", "zq_ledger", "zq_ledger"),
    ("lock on zq_ledger failed", "ledger", "ledger"),
    ("see /srv/app/cart/total.py:12", "cart/total.py", "cart/total.py"),
    ("run git push --force-with-lease", "--force-with-lease", "force-with-lease"),
    ("DeadlockDetected again", "deadlock", "Deadlock"),
    ("the connection broke", "co*", "co"),
    ("\x1b[31mFAILED\x1b[0m test", "failed", "FAILED"),
    ("this AND NOT that", "AND NOT", "AND"),
    ("a null\0byte", "byte", "byte"),
    (r'{"log": "started\ndeadlock found"}', "deadlock", "deadlock"),
    (r'[{"title": "\u767b\u5f55 \ud83d\ude42 \udcb2"}]', "登录", "登录"),
    (r'{"path": "C:\\new\\table.csv"}', "table", "table"),
    (r"open C:\new\table.csv", "table", "table"),
]


@pytest.mark.parametrize(("text", "query", "match"), FINDS)
def test_it_is_found_and_marked(text, query, match):
    say(text, "Something else")
    [hit] = search(query)
    assert marked(hit)[0] == match


def test_a_secret_with_an_escape_stays_out_of_the_snippet():
    say(r'{"service": "ledger", "password": "tiger' + r'4417\nmaple9035"}')
    [hit] = search("ledger")
    assert "tiger" not in hit.snippet and "maple" not in hit.snippet


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("记录登山", "登录"),
        ("concatenate", "cat"),
        ("marker10", "marker1"),
        ("ガラス", "カラス"),
        ("the redis pool", "redis walrus"),
        ("the redis pool is full", "why do walruses grow tusks in the pool?"),
        ("ledger of zq", "zq_ledger"),
        ("DeadlockDetected", '"deadlock"'),
    ],
)
def test_a_look_alike_is_not_found(text, query):
    say(text)
    assert search(query) == []


def test_every_word_is_needed_and_the_phrase_comes_first():
    say(
        "refused, refused was the connection",
        "the connection refused to open for a long while",
        "connection only",
    )
    assert [text[:7] for text in snippets("connection refused")] == [
        "the con",
        "refused",
    ]
    assert (
        len(search('"connection refused"')) == len(search("“connection refused")) == 1
    )


def test_what_was_said_comes_before_tools_and_the_new_before_the_old():
    old = ClaudeSession(start=START - timedelta(days=400))
    old.prompt("walrus old")
    new = ClaudeSession()
    new.bash("ls", "walrus walrus walrus")
    new.prompt("walrus new")
    save(old, new)
    assert snippets("walrus") == ["walrus new", "walrus old", "ls walrus walrus walrus"]


def test_commands_output_and_edits_are_searched_but_not_thinking_or_images():
    session = ClaudeSession()
    image = {
        "type": "image",
        "source": {"media_type": "image/png", "data": "iVBORw0KGgo"},
    }
    session.prompt([{"type": "text", "text": "Look"}, image])
    session.think("pondering")
    session.bash("make deploy", "quota exceeded", exit_code=1)
    session.edit("cart.py", "subtotal", "grandtotal")
    save(session)
    assert [search(word)[0].tool for word in ("deploy", "quota", "grandtotal")] == [
        "Bash",
        "Bash",
        "Edit",
    ]
    assert search("pondering") == search("iVBORw0KGgo") == []


def test_what_tools_did_comes_before_what_they_read_and_repeats_are_one_hit():
    sessions = [ClaudeSession() for _ in range(3)]
    for number, session in enumerate(sessions):
        session.prompt("Look")
        output = f"{number}\tdef walrus(): walrus walrus"
        session.tool("Read", {"file_path": "/home/user/shop/zoo.py"}, output)
        session.bash("cat zoo.py", output)
    for seconds in (1, 2):
        session.bash("pytest", f"walrus failed after a long while, in {seconds} s")
    session.edit("zoo.py", "seal = the first of many animals here", "walrus")
    save(*sessions)
    tools = [hit.tool for hit in search("walrus")]
    assert [sorted(tools[:2]), sorted(tools[2:])] == [
        ["Bash", "Edit"],
        ["Bash", "Read"],
    ]
    assert [ask("search", "walrus", limit=limit).more for limit in (3, 4)] == [
        True,
        False,
    ]


def test_a_question_finds_each_sessions_best_message():
    right, other, reader = ClaudeSession(), ClaudeSession(), ClaudeSession()
    right.turn("Hello", "Hello.")
    right.turn(
        "Logout is broken", "I stopped the cache: getToken outlived the session."
    )
    right.turn("And the token's tests?", "They pass.")
    other.turn("Cache the images", "Cached, and the token is sent along.")
    reader.prompt("Look around")
    reader.tool("Read", {"file_path": "FAQ"}, "why the token? we did stop caching")
    save(right, other, reader, right.subagent("Find the token cache", "Found"), right)
    hits = search("why did we stop caching tokens?")
    assert [hit.session_id for hit in hits] == [right.id, other.id][: len(hits)]
    assert (hits[0].position, hits[0].exact) == (3, False)
    assert marked(hits[0]) == ["stopped", "cache", "getToken"]
    assert search("why did we stop caching the token")[0].session_id == right.id
    assert search("why did we stop caching tokens?", source="codex") == []
    assert search("where is the FAQ?")[0].session_id == reader.id


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("缓存的令牌在退出后仍然有效，所以去掉了", "我们为什么不再缓存令牌？"),
        ("トークンのキャッシュをやめました", "なぜトークンをキャッシュしないの？"),
        ("टोकन का कैश हटा दिया", "हमने टोकन कैश क्यों बंद किया?"),
        ("Сборка падает из-за памяти", "почему сборке нужна память?"),
        ("The CI answers 502 on GitHub", "what was that 502 from github about?"),
    ],
)
def test_a_question_in_any_script(text, question):
    right = say(text)
    say("Something else")
    assert [hit.session_id for hit in search(question)] == [right.id]


def test_a_question_for_a_cause_leads_to_the_answer():
    named, unnamed = ClaudeSession(), ClaudeSession()
    named.prompt("The cart total is one cent too low")
    named.reply("The total was too low because int() truncates.", "tool_use")
    named.reply("Fixed.")
    unnamed.prompt("The banner flickers at night")
    unnamed.reply("Let me look.", "tool_use")
    unnamed.reply("Two timers redraw it.")
    save(named, unnamed)
    assert "truncates" in snippets("why was the total too low?")[0]
    assert snippets("why did the banner flicker?") == ["Two timers redraw it."]
    assert "night" in snippets("why did the banner flicker?", role="user")[0]
    assert "night" in snippets("when did the banner flicker?")[0]


def test_a_question_finds_a_task_by_what_only_its_report_says():
    session = say("Go on", "Do it")
    with open_library() as library:
        started = clock.timestamp(START.timestamp() + 3)
        amended = report("Rotate the signing keys every night", started_at=started)
        library.put_many([Solution("keys", amended, session_id=session.id)])
    assert snippets("when did we rotate the signing keys?") == ["Do it"]


def test_filters():
    claude = ClaudeSession(cwd="/home/user/Café")
    claude.turn("walrus one", "walrus two")
    claude.compact("Summary")
    taken_back = claude.prompt("walrus three")
    claude.rewind(taken_back)
    claude.prompt("Again")
    claude.bash("walrus four")
    codex = CodexSession(start=START + timedelta(days=5))
    codex.turn("walrus five", "Yes")
    save(claude, codex)

    def found(**filters):
        return {text.split()[1] for text in snippets("walrus", **filters)}

    assert found(role="user") == {"one", "three", "five"}
    assert found(role="assistant") == {"two"}
    assert found(role="tool") == {"four"}
    assert found(status="compacted") == {"one", "two"}
    assert found(status="rewound") == {"three"}
    assert found(source="codex") == found(since="2026-12-03T00:00:00.000Z") == {"five"}
    assert (
        found(project="CAFÉ/")
        == found(until="2026-12-03T00:00:00.000Z")
        == {"one", "two", "three", "four"}
    )
    assert found(project="%") == set()


def test_a_status_follows_a_later_compaction():
    session = say("walrus")
    assert search("walrus")[0].status == "live"
    session.compact("Summary")
    save(session)
    assert [hit.status for hit in search("walrus")] == ["compacted"]


def test_the_snippet_shows_the_place_with_most_words():
    say("alpha " + "filler " * 200 + "alpha near omega " + "filler " * 200)
    [hit] = search("alpha omega")
    assert marked(hit) == ["alpha", "omega"]
    assert hit.snippet.startswith("…filler") and hit.snippet.endswith("filler…")
    assert len(hit.snippet) < 210


@pytest.mark.parametrize("gap", range(0, 240, 30))
def test_a_secret_is_removed_wherever_the_snippet_would_cut_it(gap):
    token = github_token()
    say(f"{token} {'.' * gap} walrus {'.' * gap} {token}")
    [hit] = search("walrus")
    shown = hit.snippet + hit.session.title
    assert not any(token[start : start + 6] in shown for start in range(len(token) - 5))


def test_a_secret_that_only_its_key_marks_is_removed():
    session = ClaudeSession()
    session.tool("mcp__db__connect", {"host": "walrus", "password": "Tr0ub4dor-horse"})
    save(session)
    assert snippets("walrus") == ["walrus [REDACTED]"]


def test_as_you_type_the_last_word_may_be_unfinished():
    session = say("the cart total")
    session.bash("make deploy")
    save(session)
    assert ask("search", "make dep", as_you_type=True)
    assert ask("search", "cart to", as_you_type=True)
    assert not ask("search", "ca total", as_you_type=True)
    assert not ask("search", "make dep")


def test_any_query_is_valid():
    say('a "b" NEAR c 登录')
    index()
    pieces = [
        *'"*()^:-+{} \0\udc80“',
        "NEAR",
        "OR",
        "text:",
        "a",
        "登",
        "\u0301",
        "\ufe0f",
    ]

    @given(st.text() | st.lists(st.sampled_from(pieces)).map("".join), st.booleans())
    def check(query, as_you_type):
        assert len(history.search(query, as_you_type=as_you_type)) <= 1

    with open_history() as history:
        check()
        assert history.search("a " * 100_000)
