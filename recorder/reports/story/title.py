"""A task's title: the best name that anyone gave the work."""

import re
from collections.abc import Iterator
from posixpath import basename

from recorder.core.entries import Goal, GoalUpdate, Message
from recorder.reports.story import passages
from recorder.reports.story.changes import is_document
from recorder.reports.story.task import Story
from recorder.shell import programs
from recorder.tasks.edits import new_names
from recorder.text import prose
from recorder.wording.terms import stem, terms

LIMIT = 140
SHORT = 110
NOTED_LIMIT = 480
MOST_TURNS = 12
# What a sentence gains by each word that is to the point, and loses by each that it lacks.
ON_TOPIC, THIN = 0.4, 0.75
MOST_ON_TOPIC = 4
UNKNOWN = "A task with no recorded request"
# Greetings and politeness before the request itself.
PREAMBLE = (
    r"(?i)(?:(?:hi|hello|hey|ok(?:ay)?|so|(?:right )?now|next|also|then|and|but|well|great|good|nice|cool|perfect"
    r"|thanks(?! to )|thank you|alright|yes|yeah|no(?=,)|sure|sorry|oh|ah+|uh+|hm+|btw|actually|thinking again|q(?=:))"
    r"(?: (?:there|claude|codex))?(?:[,.!:]| -)?(?: +|$)(?!that\b|is\b)"
    r"|(?:new|next|another|one more|quick) (?:task|thing|topic|question)[:,.] *|(?:task|goal|question|check|eval\w*): +"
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
    r"|refactor|remove|rename|replace|research|review|rewrite|set(?:up)?|show|simplify|speed|split|stop"
    r"|support|switch|update|upgrade|use|write) |.*(?:ください|してほしい|したい|修复|实现|添加|重构|优化)"
)
# An order to look, which says nothing of a change that came of it.
INQUIRY = r"(?i)(?:analy[sz]e|audit|check|compare|explain|find|investigate|research|review|show) "
FAULT = r"(?i)\b(?:fail|error|bug|br[eo]ak?|broke|crash|wrong|slow|hang|leak|cannot|can'?t|not|\w+n't|missing|incorrect|should)|报错|失败|崩溃|无法|不能|エラー|ない"
QUESTION = r"(?i)(?:why|how|what|where|when|which|who|is|are|does|do (?:we|you|i)|should|did)\b|.*(?:为什么|怎么|如何|か$)"
# What makes a sentence a worse title, and by how much.
FLAWS = (
    # It sets a scene, or a condition on the work.
    (r"(?i)^(?:do not|don'?t|stop for|never|make sure|note|remember|you|here(?:'s| is| are)|let me know|yes|no|like)\b|^(?:あなたは|不要|注意)", 3),
    # Its subject is in the conversation before, or in a tracker.
    (r"(?i)^(?:[\w']+,? ){0,3}(?:it|this|these|those|them|they|both)\b(?! (?:repo|project|app|codebase))|^(?:\w+ )?that(?:'?s)?\b|\b(?:for|do|about|with|like) (?:that|it|this|the same)\b"
     r"|\b(?:the (?:above|following|same)|as well|again|too|instead|here)\W*$|https?://|^@|^\W*\w?\d*[.):] |^(?:option|phase|step|task) \w\b"
     r"|^(?:以下|上記|次の|この|その|これ|それ)|上面|刚才", 2.5),
    # It leads on to a list or to code, or was cut.
    (r"(?i)\b(?:to|that|with|like|by|now|and|is|are|was|either|both \w+):?$", 3),
    (r"[:：]$", 1),
    # It was pasted.
    (r"^[^\w`#\[]|^[A-Z\W]{20,}$|^\S+@\S+ | [%$] ", 3),
    # It is talk, or a detail.
    (r"(?i)\b(?:i|i'm|you|your|maybe|but|however|also|still)\b", 1),
    (r"\w:\d\d|\blines? \d|\b[0-9a-f]{7,}\b", 1),
)  # fmt: skip
# Words that name no work, however they are put together.
VAGUE = frozenset(
    map(
        stem,
        """above add address ahead apply approach branch bug change check ci clean cleanup code
        comment commit complete context continue correct create current error everything execute fail
        failure feedback file finding fine finish first fix follow format good great help
        idea implement implementation investigate issue item last latest lint main merge minor
        more new next nit open option origin overview phase plan problem proceed pull push
        rebase remain remote request resolve review right run second serious ship something sound start step stuff suggestion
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
FOLLOW_UP = r"(?i)merge (?:branch|remote|pull|origin|main)|fixup!|.{0,30}\b(?:address\w* .*(?:review|feedback|comments)|review (?:comments|feedback))"
TICKET = r"#\d+|\b[A-Z]{2,}-\d+|https?://\S+"
PLEASE = r"(?i)(?:\w+[,:]? ){0,2}(?:please|(?:can|could) (?:you|we)|let'?s|(?:like|want|need) (?:you )?to|help (?:me )?to),? "
PROPOSAL = r"(?i)\b(?:want me to|like me to|shall i|should i) ([^?\n]{10,200})\?"
# How an answer tells what was done.
DEED = (
    r"(?!Before|Previously|Old)(?:[^:—]{3,50}(?::| [—-]) (?=[A-Z][a-z]+ed ))?(?:I(?:'ve| have)? (?:also |now |successfully )*)?"
    r"((?:[A-Z]?[a-z]+ed|[Mm]ade|[Ww]rote|[Bb]uilt|[Ss]plit|[Ss]et) (?!to\b|\w+: ).+|.{3,60}? (?:now|no longer) [a-z]+ .+)"
)
NO_CHANGE = r"(?i)(?:check|diagnos|preserv|maintain|review|verifi|confirm|look|search|test|bas|agre|need|push|committ|complet|finish|return|expect)ed\b|it\b|so\b|this\b|they\b"
# What is done beside a change of code.
BESIDE = r"(?i)\btests?\b|\.md\b|\bimports?\b"
CAUSE_LEAD = r"(?i)^the (?:\w+ )?(?:cause|issue|problem|bug) (?:was|is)(?: that)?:? "
# Its first clause says nothing alone.
DEPENDENT = r"(?i)(?:Fix: )?(?:if|when|since|because|instead of|based on|to|\w+ing) "
CLAUSE_END = (
    r" [—–-] |[;,] |: | \(| (?:so|because|since|which|but|to (?:avoid|ensure|prevent)) "
)


def title_of(story: Story) -> str:
    for note in reversed(story.of(GoalUpdate)):
        if note.source == "note":
            return prose.clip(note.content, NOTED_LIMIT)
    given = (name for name in _given_names(story) if names_work(re.sub(PATH, "", name)))
    title = next(given, "") or _best_sentence(story) or _last_resort(story)
    title = re.sub(prose.DECORATION, "", title).strip().rstrip(".。:：")
    title = prose.clip(title, LIMIT) or UNKNOWN
    first = title.partition(" ")[0]
    is_word = first.isalpha() and first.islower() and first not in programs.LANGUAGES
    return title[0].upper() + title[1:] if is_word else title


def names_work(text: str, least: int = 1) -> bool:
    """Whether it means something to a reader who was not there."""
    plain = re.sub(NO_WORDS, " ", text[:300]).strip()
    return len(plain) >= (9 if plain.isascii() else 4) and len(_telling(plain)) >= least


def _telling(text: str) -> set[str]:
    return set(terms(text)) - VAGUE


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
    titles = story.origin.titles
    for said in reversed(story.of(Message)):
        yield titles.get(said.event_id) or titles.get(said.prompt_id, "")
    for main in story.changes[:1]:
        # Writing a document was the work.
        heading = prose.heading("\n".join(main.added[:20]))
        if main.created and is_document(main.path) and names_work(heading, 3):
            yield f"{heading} ({basename(main.path)})"
    # A plan that was put to the user, and is carried out in another session.
    for call in () if story.changes else story.calls:
        is_refused = call.bookkeeping and call.result == "rejected"
        if is_refused and re.fullmatch(".+ .+[^?？]", call.target):
            yield re.sub(PLAN_LABEL, "", call.target)


def _best_sentence(story: Story) -> str:
    """Of those in the conversation. The user's should be about what the model did, and the
    model's about what the user asked."""
    files = " ".join(map(basename, story.files[:8]))
    answer = f"{files} {story.closing.content[:1_500] if story.closing else ''}".lower()
    asked = " ".join([files, *(words[:600] for words in story.typed.values())]).lower()
    found = [(merit, sentence, answer) for merit, sentence in _asked(story)]
    found += [(merit, sentence, asked[:3_000]) for merit, sentence in _told(story)]
    best, to_beat = "", 0.0
    for merit, sentence, other in sorted(found, key=lambda each: -each[0]):
        if merit + ON_TOPIC * MOST_ON_TOPIC <= to_beat:
            break
        text = _first_clause(sentence)
        named = _telling(re.sub(NO_WORDS, " ", text))
        # The stem of "policy" is "polici".
        on_topic = sum(term.removesuffix("i") in other for term in named)
        merit += ON_TOPIC * min(on_topic, MOST_ON_TOPIC)
        merit -= THIN * max(3 - len(named), 0) + (len(text) > LIMIT) * 1.5
        if merit > to_beat and names_work(text):
            merit -= sum(cost for flaw, cost in FLAWS if re.search(flaw, text))
            if merit > to_beat:
                best, to_beat = text, merit
    return best and _placed(best, story)


def _asked(story: Story) -> Iterator[tuple[float, str]]:
    """The user's sentences, each with the merit of its kind and its place."""
    editing = {call.turn for call in story.calls if call.changed}
    # What a community gets may begin with a side turn, whose words were taken out.
    first = story.opening.turn
    if not story.opening.content:
        first = next((turn for turn, words in story.typed.items() if words), first)
    requests = story.typed | {first: story.request}
    for turn, words in list(requests.items())[:MOST_TURNS]:
        place = (turn == first) + (turn == story.main_turn) / 2
        if editing:
            # Talk before the work may be about it, and talk after it seldom is.
            place -= (turn not in editing) / 2 + (turn > max(editing))
        said = passages.typed_sentences(words)
        # People ask at the start or at the end; the middle of a long text was pasted.
        for at, sentence in enumerate(said if len(said) < 7 else said[:4] + said[-2:]):
            core = _bare(sentence)
            is_order = re.match(ORDER, core) or re.match(PLEASE, sentence)
            has_mark = sentence.endswith(("?", "？")) and not is_order
            if re.match(QUESTION, core) or has_mark:
                # It does not say what was done about it.
                merit, core = -1.0 if story.changes else 3, f"{core}?"
            elif re.match(INQUIRY, core) and story.changes:
                merit = 0
            elif is_order:
                merit = 3 if re.match(ORDER, core) else 2
            else:
                # A fault is named at once, and then explained.
                merit = 2 * bool(re.search(FAULT, core)) - min(at, 2) * 0.75
            yield merit + place, core
        if error := passages.pasted_error(words):
            yield 1.5 + place, f"Fix {error}" if story.changes else error


def _told(story: Story) -> Iterator[tuple[float, str]]:
    """The model's sentences and the changes themselves, with their merits."""
    answer = story.closing.content if story.closing else ""
    said = passages.statements(answer)
    heading = prose.heading(answer[:400])
    if not re.fullmatch("`.*`", heading) and names_work(heading, 3):
        yield 2.5, re.sub(PLAN_LABEL, "", heading)
    for cause in passages.cause_in(said)[:1]:
        cause = _bare(re.sub(CAUSE_LEAD, "", cause))
        yield 2, f"Fix: {cause}" if story.changes else cause
    for at, sentence in enumerate(said[:10]):
        deed = story.changes and re.match(DEED, sentence)
        if deed and not re.match(NO_CHANGE, deed[1]):
            is_beside = not story.changes[0].rank and re.search(BESIDE, deed[1][:60])
            yield 3.25 - min(at, 6) / 4 - bool(is_beside), deed[1]
        elif at < 4:
            yield 0.5 - at / 2, sentence
    items = [text for text, _ in story.todos.values() if names_work(text, 2)]
    yield 2.5, "; ".join(items[:2])
    for goal in story.of(Goal):
        proposal = re.search(PROPOSAL, goal.earlier_reply)
        if proposal and not names_work(goal.content):
            yield 4, proposal[1]
    for change in story.changes[:1]:
        if names := new_names(change.removed, change.added):
            yield 1, f"Add {prose.listing(names, 2)} to {basename(change.path)}"


def _placed(name: str, story: Story) -> str:
    """“Add a test” says more with its file, and so does a line from a long conversation."""
    least = 2 if len(story.typed) < 3 else 5
    if names_work(name, least) or re.search(r"\.\w|`", name) or not story.files:
        return name
    return f"{name.rstrip('.:')} ({basename(story.files[0])})"


def _first_clause(sentence: str) -> str:
    if len(sentence) <= SHORT or re.match(DEPENDENT, sentence):
        return sentence[: 2 * LIMIT]
    ends = (match.start() for match in re.finditer(CLAUSE_END, sentence[:LIMIT]))
    whole = (end for end in ends if end > 40 and sentence.count("`", 0, end) % 2 == 0)
    return sentence[: next(whole, 2 * LIMIT)]


def _bare(sentence: str) -> str:
    """Without politeness and closing marks."""
    if preamble := re.match(PREAMBLE, sentence):
        sentence = sentence[preamble.end() :]
    ending = re.sub(POSTSCRIPT, "", sentence[-30:])
    return (sentence[:-30] + ending).rstrip(prose.CLOSING_MARKS + "\\")


def _last_resort(story: Story) -> str:
    said = next(iter(passages.typed_sentences(story.request)), "")
    if not story.files:
        return next((commit.subject for commit in story.commits), _bare(said) or said)
    ticket = re.search(TICKET, said)
    changed = f"Change {prose.listing(story.files, 3)}"
    return f"{changed} for {ticket[0]}" if ticket else changed
