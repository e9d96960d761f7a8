"""A task's title: the best name that anyone gave the work."""

import re
from collections.abc import Iterator
from itertools import chain

from recorder.core.entries import Goal, GoalUpdate, Message
from recorder.reports.story import passages
from recorder.reports.story.changes import is_document
from recorder.reports.story.task import Story
from recorder.shell import programs
from recorder.tasks.edits import new_names
from recorder.text import prose
from recorder.wording.own_words import own_words
from recorder.wording.terms import stem, terms

LIMIT = 140
SHORT = 100
BRIEF = 30
NOTED_LIMIT = 480
UNKNOWN = "A task with no recorded request"
# Greetings and politeness before the request itself.
PREAMBLE = (
    r"(?i)(?:(?:hi|hello|hey|ok(?:ay)?|so|now|next|also|then|and|but|well|great|good|nice|cool|perfect"
    r"|thanks(?! to )|thank you|alright|yes|yeah|no(?=,)|sure|sorry|oh|ah+|uh+|hm+|btw|actually|q(?=:))"
    r"(?: (?:there|claude|codex))?(?:[,.!:]| -)?(?: +|$)(?!that\b|is\b)"
    r"|(?:new|next|another|one more|quick) (?:task|thing|topic|question)[:,.] *|(?:task|goal): +"
    r"|(?:please|pls|just|quickly),? +|(?:can|could|would|will) (?:you|we) +|let'?s +|help (?:me (?:to )?|to )"
    r"|i(?: would|'d| do)? (?:want|need|like) (?:you |us )?to +|(?:i think )?we (?:(?:need|have|want) to|should) +"
    r"|your (?:task|job|goal) is to +|go ahead and +|/[\w:-]+ +(?=\S)"
    r"|(?:你好|您好|好的|谢谢|另外|接下来|现在|然后)[，,。！!：: ]*|(?:请你?(?!求)|麻烦你?|能不能|帮我|帮忙)[，, ]*)+"
)
POSTSCRIPT = r"(?i)[,，]? *(?:\b(?:please|thanks|thank you|for me)|谢谢|好吗)\W*$"
ORDER = (
    r"(?i)(?:add|allow|analy[sz]e|audit|build|bump|cache|change|check|clean|compare|configure|convert|create"
    r"|debug|delete|deploy|design|disable|document|drop|enable|explain|extract|find|fix|generate|handle"
    r"|implement|improve|install|investigate|make|migrate|move|optimi[sz]e|plan|port|prevent|produce"
    r"|refactor|remove|rename|replace|research|review|rewrite|set|show|simplify|speed|split|stop"
    r"|support|switch|update|upgrade|use|write) |.*(?:ください|してほしい|したい|修复|实现|添加|重构|优化)"
)
# An order to look, which says nothing of a change that came of it.
INQUIRY = r"(?i)(?:analy[sz]e|audit|check|compare|explain|find|investigate|research|review|show) "
FAULT = r"(?i)\b(?:fail|error|bug|br[eo]ak?|broke|crash|wrong|slow|hang|leak|cannot|can'?t|not|\w+n't|missing|incorrect|should)|报错|失败|崩溃|无法|不能|エラー|ない"
QUESTION = r"(?i)(?:why|how|what|where|when|which|who|is|are|does|do (?:we|you|i)|should|did)\b|.*(?:为什么|怎么|如何|か$)"
# Conditions on the work, and the setting of a scene.
ASIDE = r"(?i)(?:do not|don't|never|make sure|note|remember|you are|you're|here(?:'s| is| are)|let me know)\b|あなたは|不要|注意"
# The subject is in the conversation before, or in a tracker.
POINTS_ELSEWHERE = (
    r"(?i)^(?:[\w']+,? ){0,3}(?:it|this|these|those|them|they)\b(?! (?:repo|project|app|codebase))|^(?:\w+ )?that(?:'?s)?\b|\b(?:for|do|about|with) (?:that|it)\b"
    r"|\b(?:the (?:above|following|same)|as well|again|too|instead|here)\W*$|https?://|^@|^\W*\d+[.):]"
    r"|^(?:以下|上記|次の|この|その|これ|それ)|上面|刚才"
)
# Words that name no work, however they are put together.
VAGUE = frozenset(
    map(
        stem,
        """above add address ahead apply approach branch bug change check ci clean cleanup code
        comment commit complete context continue correct create current error everything execute fail
        failure feedback file finding fine finish first fix follow format good great help
        idea implement implementation investigate issue item last latest lint main merge minor
        more new next nit open option origin overview phase plan problem proceed pull push
        rebase remain remote request resolve review right run second ship sound start step stuff suggestion
        summary task test third ticket update wip work wrong""".split(),  # noqa: SIM905
    )
) | set(
    terms(
        "修正計画 指摘対応 指摘修正 追加 プラン フィードバック 修正 確認 内容 対応 指摘 実装 作成 計画 記事 レビュー コメント コミット プッシュ 修复 问题 错误 继续 一下 计划"
    )
)
PLAN_LABEL = (
    r"(?i)^(?:(?:implementation )?plan|summary|计划|方案|計画|プラン) *[:：—-] *"
)
# A commit's label, a skill's name, an address or a hash.
NO_WORDS = r"^\W{0,3}\w+(?:\([^)]*\))?!?: |^/[\w:-]+|https?://\S+|\b[0-9a-f]{7,}\b"
PATH = r"[\w.-]+/[\w./-]+\.\w+"
FOLLOW_UP = r"(?i)merge (?:branch|remote|pull|origin|main)|fixup!|.{0,30}\baddress\w* .*(?:review|feedback|comments)"
TICKET = r"#\d+|\b[A-Z]{2,}-\d+|https?://\S+"
POLITE = r"(?i)(?:\w+,? )?(?:please|(?:can|could|would) (?:you|we)|let'?s|i (?:want|need)|we (?:need|should))"
PLEASE = r"(?i)\b(?:please|(?:can|could) (?:you|we)|let'?s|like (?:you )?to|help (?:me )?to),? "
PROPOSAL = r"(?i)\b(?:want me to|like me to|shall i|should i) ([^?\n]{10,200})\?"
# How an answer tells what was done.
DEED = (
    r"(?!Before|Previously|Old)(?:[^:—]{3,50}(?::| [—-]) (?=[A-Z][a-z]+ed ))?(?:I(?:'ve| have)? (?:also |now |successfully )*)?"
    r"((?:[A-Z]?[a-z]+ed|[Mm]ade|[Ww]rote|[Bb]uilt|[Ss]plit|[Ss]et) (?!to\b|\w+: ).+|.{3,60}? (?:now|no longer) [a-z]+ .+)"
)
NO_CHANGE = r"(?i)(?:check|preserv|maintain|review|verifi|confirm|look|search|test|bas|agre|need|push|committ|complet|finish|return|expect)ed\b|it\b|so\b|this\b|they\b"
CLAUSE_END = (
    r" [—–-] |[;,] |: | \(| (?:so|because|since|which|but|to (?:avoid|ensure|prevent)) "
)


def title_of(story: Story) -> str:
    for note in reversed(story.of(GoalUpdate)):
        if note.source == "note":
            return prose.clip(note.content, NOTED_LIMIT)
    given = (name for name in _given_names(story) if names_work(re.sub(PATH, "", name)))
    own = (_first_clause(name) for name in _own_names(story) if names_work(name))
    named = chain(given, (_placed(name, story) for name in own))
    title = re.sub(prose.DECORATION, "", next(named, "") or _last_resort(story))
    title = prose.clip(title.strip().rstrip(".。:："), LIMIT) or UNKNOWN
    first = title.partition(" ")[0]
    is_word = first.isalpha() and first.islower() and first not in programs.LANGUAGES
    return title[0].upper() + title[1:] if is_word else title


def names_work(text: str, least: int = 1) -> bool:
    """Whether it means something to a reader who was not there."""
    plain = re.sub(NO_WORDS, " ", text[:300]).strip()
    shortest = 9 if plain.isascii() else 4
    return len(plain) >= shortest and len(set(terms(plain)) - VAGUE) >= least


def _given_names(story: Story) -> Iterator[str]:
    """What was written to be read in a list."""
    for plan in story.plans:
        yield re.sub(PLAN_LABEL, "", prose.heading(plan))
    opened = story.pull_request.title if story.pull_request else ""
    commits = sorted(story.commits, key=lambda commit: -commit.weight)
    if len(commits) > 1:
        yield opened
    yield from (
        each.subject for each in commits if not re.match(FOLLOW_UP, each.subject)
    )
    yield opened
    for said in reversed(story.of(Message)):
        yield from (
            story.origin.titles.get(id, "") for id in (said.event_id, said.prompt_id)
        )


def _own_names(story: Story) -> Iterator[str]:
    """What can be made of the conversation."""
    answer = story.closing.content if story.closing else ""
    said = passages.statements(answer)
    causes = passages.cause_in(said)[:1]
    causes = [each for each in causes if names_work(each, 3) and each[-1] != ":"]
    requests = [story.request, story.typed.get(story.main_turn, "")]
    asked = [_from_request(request) for request in requests]
    if story.main_turn != story.opening.turn and not _bears_on(story, asked[0]):
        asked.reverse()
    if story.changes:
        yield _new_document(story)
        # A question or a remark does not say what was done about it.
        yield from (text for text in asked if _is_assignment(text, requests))
        yield from _deeds(story, said)
        yield from (f"Fix: {cause}" for cause in causes)
    else:
        yield from (text for text in asked if names_work(text, 2))
    # A plan that was put to the user, and is carried out in another session.
    for call in story.calls:
        if (
            call.bookkeeping
            and call.result == "rejected"
            and re.fullmatch(".+ .+[^?？]", call.target)
        ):
            yield re.sub(PLAN_LABEL, "", call.target)
    items = [text for text, _ in story.todos.values() if names_work(text, 2)]
    yield "; ".join(items[:2])
    if error := passages.pasted_error(story.request):
        yield f"Fix {error}" if story.changes else error
    if len(story.typed) < 2:
        yield from (text for text in asked if len(text) <= SHORT)
    for goal in story.of(Goal):
        if not any(asked) and (proposal := re.search(PROPOSAL, goal.earlier_reply)):
            yield proposal[1]
    if names_work(heading := prose.heading(answer[:400]), 3):
        yield re.sub(PLAN_LABEL, "", heading)
    yield _new_names(story)
    yield from (
        text for text in asked if not text.endswith("?") and names_work(text, 3)
    )
    yield from (
        each for each in [*causes, *said[:4]] if names_work(each, 3) and each[-1] != ":"
    )
    yield from asked


def _is_assignment(text: str, requests: list[str]) -> bool:
    """It asks for a change, or names a fault in a few words."""
    if text.endswith("?") or re.match(INQUIRY, text):
        return False
    is_polite = any(
        re.search(PLEASE + re.escape(text[:30]), each[:2_000]) for each in requests
    )
    is_fault = len(text) <= SHORT and re.search(FAULT, text)
    return bool(
        re.match(ORDER, text) or is_fault or (is_polite and names_work(text, 3))
    )


def _placed(name: str, story: Story) -> str:
    """“Add a test” says more with its file."""
    if len(name) >= BRIEF or names_work(name, 2) or "." in name or not story.files:
        return name
    return f"{name} ({story.files[0].rpartition('/')[2]})"


def _first_clause(sentence: str) -> str:
    if len(sentence) <= SHORT:
        return sentence
    ends = (match.start() for match in re.finditer(CLAUSE_END, sentence[:LIMIT]))
    whole = (end for end in ends if end > 40 and sentence.count("`", 0, end) % 2 == 0)
    return sentence[: next(whole, None)]


def _from_request(request: str) -> str:
    """The sentence that asks, if it stands alone. A question keeps its mark."""
    said = passages.typed_sentences(request)
    # People ask at the start or at the end; the middle of a long text was pasted.
    ends = said if len(said) < 7 else [*said[:4], *said[-2:]]
    for sentence in [*filter(_asks, ends), *said[:1]]:
        core = _bare(sentence)
        is_order = bool(re.match(ORDER, core))
        if re.search(POINTS_ELSEWHERE, core) or re.match(ASIDE, core):
            continue
        if len(core) < 2 * LIMIT and names_work(core, 1 if is_order else 2):
            has_mark = sentence.endswith(("?", "？")) and not re.match(POLITE, sentence)
            is_question = re.match(QUESTION, core) or (has_mark and not is_order)
            return f"{core}?" if is_question else core
    return ""


def _asks(sentence: str) -> bool:
    core = _bare(sentence)
    return bool(
        re.match(POLITE, sentence) or re.match(ORDER, core) or re.match(QUESTION, core)
    )


def _bears_on(story: Story, asked: str) -> bool:
    """In a task of many turns, the first request may be about something else."""
    answer = story.closing.content[:3_000] if story.closing else ""
    done = set(terms(" ".join([*story.files[:20], answer])))
    return bool(done.intersection(terms(asked)) - VAGUE) or len(story.typed) < 3


def _bare(sentence: str) -> str:
    """Without politeness and closing marks."""
    if preamble := re.match(PREAMBLE, sentence):
        sentence = sentence[preamble.end() :]
    ending = re.sub(POSTSCRIPT, "", sentence[-30:])
    return (sentence[:-30] + ending).rstrip(prose.CLOSING_MARKS + "\\")


def _deeds(story: Story, said: list[str]) -> list[str]:
    """What the answer says was done: to the code first, and then to its tests."""
    found = (re.match(DEED, sentence) for sentence in said[:10])
    deeds = [deed[1] for deed in found if deed and not re.match(NO_CHANGE, deed[1])]
    has_code = story.changes[0].rank == 0
    return sorted(
        (deed for deed in deeds if names_work(_first_clause(deed), 3)),
        key=lambda deed: (
            has_code and bool(re.search(r"(?i)\btests?\b|\.md\b", deed[:60]))
        ),
    )


def _new_document(story: Story) -> str:
    """Its heading, where writing it was the work."""
    main = story.changes[0]
    heading = (
        prose.heading("\n".join(main.added[:20]))
        if main.created and is_document(main.path)
        else ""
    )
    return (
        f"{heading} ({main.path.rpartition('/')[2]})" if names_work(heading, 3) else ""
    )


def _new_names(story: Story) -> str:
    """The functions and types that the main file gained."""
    for change in story.changes[:2]:
        if names := new_names(change.removed, change.added):
            return f"Add {prose.listing(names, 2)} to {change.path.rpartition('/')[2]}"
    return ""


def _last_resort(story: Story) -> str:
    # Also a request that was rewound.
    request = story.request or (
        "" if story.opening.source != "user" else own_words(story.opening.content)
    )
    said = next(iter(passages.typed_sentences(request)), "")
    if not story.files:
        return next((commit.subject for commit in story.commits), _bare(said) or said)
    ticket = re.search(TICKET, said)
    changed = f"Change {prose.listing(story.files, 3)}"
    return f"{changed} for {ticket[0]}" if ticket else changed
