"""The few things that only wording can tell, in English, Chinese and Japanese.

A user takes leave, calls the work off, says whether it works, or lays down a rule. Only
plain words count: what else a prompt means is left to the evidence of its turn.
"""

import re
from itertools import islice
from typing import NamedTuple

from recorder.text import prose
from recorder.text.patterns import pattern
from recorder.wording.clauses import Clause, clauses
from recorder.wording.switches import switch_of

MOST_CLAUSES = 30
# A cue opens a prompt. Further on, the same words are part of some account.
CUE_CLAUSES = 5
LEAD = (
    r"(?:(?:ok(?:ay)?|oh|ah|hmm+|well|yes|yep|yeah|no|great|now|please|just|actually) )*"
    r"(?:好的?|那就?|先|现在|已经|非常|真的|都|はい|では|じゃあ|やっぱり|本当に|どうも|無事に?|ちゃんと|これで|\s)*"
)
TAIL = (
    r"(?: (?:now|please|then|again|claude|mate|there|today|for (?:now|today|me)|anymore))*"
    r"(?:[了啦吧啊呀哈你您よね]|です|でした|ございま(?:す|した)|さま|ください|しま(?:す|しょう)|して)*"
)
IT = r"(?:it|that|this|everything|all|(?:the |all )?\w+(?: \w+)?)"
# Each is a whole clause. The first that fits is taken.
WHOLE_CLAUSES = {
    "works": (
        rf"(?:{IT}(?:'s| is| are)? )?(?:all |now |finally )?(?:works|worked)"
        r"(?: now| fine| great| well| perfectly| as expected| like a charm)*"
        rf"|{IT}(?:'s| is| are) (?:all |now )?(?:working|fixed|solved|passing|green)"
        r"(?: now| fine| great| perfectly| as expected)*"
        r"|(?:that|this|it) (?:fixed|solved|did) (?:it|the \w+)|fixed|solved|confirmed"
        r"|(?:all |the )*tests (?:all )?pass(?:ed)?|all green|no more errors?"
        r"|the (?:error|bug|problem) is gone|it (?:doesn'?t|no longer) (?:crash|fail)\w*"
        r"|可以了|好了|能[^不吗]{1,4}了|(?:问题)?解决了|成功了|修好了|不报错了|一切正常|正常了"
        r"|(?:测试)?都?通过了|亲测可用"
        r"|(?:正常に)?(?:動き|動作し|直り|治り|でき|解決し|成功し|うまくいき|(?:テストが)?通り)ました"
        r"|動いた|直った|できた|動いています"
    ),
    # After a question, these approve what it proposes.
    "praise": r"perfect|lgtm|完美|完璧",
    "thanks": (
        r"(?:many )?(?:thanks?|thank you|thx|ty|cheers)(?: a lot| so much| very much)?(?: for .*)?"
        r"|(?:good)?bye|see you|(?:that'?s|that is|that'll be) (?:all|it)|(?:we'?re |all )?done"
        r"|(?:nice|good|great|excellent) (?:work|job)|(?:that )?looks (?:good|great)"
        r"|谢谢|多谢|感谢|辛苦|再见|就是?这样|(?:今天)?就到这里?|完成了|没别的了"
        r"|ありがとう?|助かりました|お疲れ様?|以上|(?:今日は)?(?:終わり|終了|ここまで)|完了"
    ),
    "cancel": (
        r"never ?mind|nvm|forget (?:it|that|about .*)|stop|don'?t bother|i changed my mind"
        r"|(?:cancel|abort|scrap|drop|skip)(?: it| that| this| (?:the|this|that) (?:task|work))"
        r"|cancel|abort|let'?s (?:not do|give up on|drop) (?:this|that|it)"
        r"|(?:we|i) don'?t need (?:this|that|it)"
        r"|算了|不用了|不要了|取消(?:这个任务)?|停止?|放弃|别做了|.{0,6}不[做弄]了"
        r"|やめ(?:て|ます|ましょう|よう|ておきます)?|キャンセル|中止|ストップ|忘れて|もういい|やっぱりいい"
    ),
    # They ask for nothing.
    "courtesy": (
        r"ok(?:ay)?|yes|yep|yeah|no|nope|sure|great|cool|nice|good|awesome|hmm+|oh|sorry|test"
        r"|h(?:i+|ello|ey)|good (?:morning|afternoon|evening)|how(?:'s it going| are you)"
        r"|what'?s up|who are you|can you help(?: me)?|are you (?:there|ready.*)"
        r"|i have a question|hope you.*|(?:i'?ll|i will) .*|(?:i )?(?:just )?(?:tried|tested) it"
        r"|(?:revert|undo) (?:it|that|this)|much|\PL*"
        r"|[你您]好|嗨|在吗|(?:早上|下午|晚上)好|嗯|对|是的|测试一下|今天怎么样|能帮我.?个?忙吗|撤销|以后再说|我回头.*"
        r"|こんにちは|こんばんは|おはよう|よろしく(?:お願い)?|了解|すみません|ごめんなさい"
    ),
}
WHOLE_CLAUSE = "|".join(
    f"(?P<{kind}>{LEAD}(?:{words}){TAIL})" for kind, words in WHOLE_CLAUSES.items()
)
# Anywhere in a clause.
BROKEN = (
    r"(?:\b(?:do|does|did|is|are)(?:n'?t| not)|\bnot|no longer|stopped) (?:\w+ly |even |seem to )?"
    r"(?:work(?:s|ing)?\b|fixed|fix (?:it|that|anything)|help$)"
    r"|\bstill (?:\w+ )?(?:fail|broken|crash|wrong|hang|happen|red\b|the same)"
    r"|\bstill (?:get|see)\w* .*(?:error|exception|\b[45]\d\d\b)"
    r"|same (?:error|problem|failure)$|no luck|nothing happens|\b(?:it|this|that|you) broke\b"
    r"|(?:'s|\bis|\bare) (?:now )?(?:broken|failing)|\bcrashe[sd]\b|^(?:now )?(?:it )?fails\b"
    r"|还是.{0,4}(?:不行|不对|报错|失败|有问题)|^不行|不能用|用不了|没效果|不起作用|不工作|没有?解决|问题依旧"
    r"|没通过|[又仍]然?.{0,2}(?:崩|报错)|[打运]行?不[开了]"
    r"|(?:動|動作し|直|治|解決し|うまくい)(?:[きり]?(?:[いっ]?てい?)?ません|(?:[から]|[いっ]?てい?)?な(?:い|かった))"
    r"|まだ.{0,10}(?:エラー|失敗|落ち|ダメ|だめ)|同じエラー"
)
# What is only supposed or ruled out, or said of a design.
SUPPOSED = (
    r"\b(?:if|unless|whether|in case|make sure|ensure|should|would|never (?:let|use))\b|^don'?t "
    r"|\b(?:option \w+|approach|idea|design|plan) (?:does|did|is)|work for (?:us|our)"
    r"|如果|要是|的话|[时時][，、,]|場合|ときは|なら|ように"
)
RESERVED = r"\b(?:but|except|how)\b|但是?|不过|ですが|けど"
STILL = r"\bstill\b|还是|まだ"
CORRECTION = (
    r"(?i)\s*(?:(?:no|nope|wrong)\s*[,.!-]\s*\w|(?:i meant?|that'?s (?:not|wrong))\b"
    r"|不是[，,]|不对|我是说|いいえ[、,]|いや[、,]|違います|そうではなく)"
)
LEANS = (
    r"(?i)\W*(?:(?:thanks|hmm+|ok)\W+)?(?:(?:but|also|it|that|still|same|now it)\b"
    r"|还是|但是?|它|再加|まだ|でも|それ|その)"
)
NEW_SUBJECT = (
    r"(?i)^\W*(?:\w+[,.!] ){0,2}(?:(?:new|next|another|different|separate) (?:task|topic|feature)"
    r"|unrelated)\b|换个话题|新任务|下一个任务|別件|次のタスク|新しいタスク"
)
# After thanks, these begin a request, and those a remark.
MOVES_ON = r"(?m)^(?:now|next|please|let'?s|(?:can|could) (?:you|we))\b|接下来|现在|帮我|次[はに]|ください"
REMARK = r"(?:i|you|we|that|haven't)\b(?!.*\b(?:want|need|should|like|must|can|forgot|missed))"
PASTED_ERROR = r"\w(?:Error|Exception):|Traceback \(|\b(?:error|ERROR|Error)(?:\]|\[|:|\"| TS)|\bpanic:"
ASKS_IF_IT_WORKS = (
    r"(?i)(?:work(?:ing)? (?:now|for you)|that (?:fix|help|solve)\w*)[^.?]*\?\W*$"
    r"|(?:好|可以|正常|解决)了吗|(?:動き|直り|解決し)ま(?:す|した)か"
)
YES = r"(?i)\W*(?:yes|yep|yeah|it does|是的|对|はい)\W*(?:thanks\W*)?"
NO = r"(?i)\W*(?:no|nope|not yet|没有|いいえ)\W*"
# Of a constraint: how much of a prompt is read, and the longest sentence.
WORDS_READ, LONGEST = 4_000, 240
# At the start of a clause.
ORDERS = (
    r"(?:do ?n[o'’]?t|never|always|avoid|only (?:use|touch|change|edit)|stop (?:using|adding)"
    r"|no (?:more|new|other|changes)|make sure|stick (?:to|with)|keep (?:the|it|all|using|\S+ as)"
    r"|leave .{1,60} (?:alone|as|untouched|unchanged)|remember (?:to|that)"
    r"|use \S+(?: \S+)?,? (?:not|never|instead of|rather than))\b"
)
CONSTRAINT = (
    rf"(?i)(?:^|[,;:(–—-] *|\b(?:and|but|please|just|also|you|oh) ){ORDERS}"
    r"|\b(?:must (?:not|never|stay|remain|keep|still|work)|(?:we|you) (?:must|cannot|can'?t) (?:use|change|touch|break)"
    r"|(?:i|we) do ?n[o'’]?t want|we do ?n[o'’]?t (?:need|use)|(?:is|are) (?:frozen|off.limits|not allowed)"
    r"|without (?:changing|touching|breaking|adding))\b"
    # Japanese has some of the Chinese words, in other senses.
    r"|^\P{Hiragana}*(?:不要|不准|不许|禁止|必须|务必|别[动改删用碰加]|不能[动改删用]|只能用)\P{Hiragana}*$"
    r"|ないで(?:ください|下さい|ね|[。、]|$)|ないこと。?$|(?:必ず|絶対に).*(?:ください|こと。?$)"
)
NO_ORDER = r"(?i)\bdo ?n[o'’]?t (?:know|think|see|really|understand|worry|work)|never (?:mind|\w+ed\b)|[?？]$"


class Cues(NamedTuple):
    # Of the work so far: "works", "broken" or nothing.
    verdict: str
    takes_leave: bool
    cancels: bool
    corrects: bool
    # Its first words refer to the turn before.
    leans: bool
    # It says outright that another task begins.
    announces_task: bool
    # It is done with the last request, and makes another.
    moves_on: bool
    pastes_error: bool
    # Its other words, which may ask for something.
    rest: str


def cues_in(words: str, last_reply: str = "") -> Cues:
    """`words` are the user's own, and answer `last_reply`."""
    found = list(islice(clauses(words), MOST_CLAUSES))
    kinds = [*map(_kind, found[:CUE_CLAUSES]), *[""] * len(found[CUE_CLAUSES:])]
    was_asked = ends_in_question(last_reply)
    if was_asked and re.search(ASKS_IF_IT_WORKS, last_reply[-200:]):
        kinds += ["works"] * bool(re.fullmatch(YES, words[:100]))
        kinds += ["broken"] * bool(re.fullmatch(NO, words[:100]))
    if re.match(f"\\w*(?:{PASTED_ERROR})", words[:100]):
        kinds.append("broken")
    confirms = "works" in kinds or ("praise" in kinds and not was_asked)
    verdict = "broken" if "broken" in kinds else "works" if confirms else ""
    rest = [
        clause.text
        for clause, kind in zip(found, kinds, strict=False)
        if kind == "broken" or not (kind or ("thanks" in kinds and _is_remark(clause)))
    ]
    # What was pasted or quoted is in no clause.
    has_more = words.count("\n") > 3 or (not found and any(map(str.isalnum, words)))
    takes_leave = verdict != "broken" and (confirms or "thanks" in kinds)
    cancels = "cancel" in kinds and not confirms
    return Cues(
        verdict=verdict,
        takes_leave=takes_leave,
        cancels=cancels,
        corrects=not was_asked and bool(re.match(CORRECTION, words)),
        leans=bool(re.match(LEANS, words[:80])),
        announces_task=bool(re.search(NEW_SUBJECT, words[:80])),
        moves_on=(takes_leave or cancels)
        and bool(re.search(MOVES_ON, "\n".join(rest))),
        pastes_error=bool(pattern(PASTED_ERROR).search(words[:2_000])),
        rest=words if has_more else "\n".join(rest),
    )


def is_small_talk(words: str) -> bool:
    """Greetings, thanks and the like, with nothing asked."""
    return bool(words.strip()) and not cues_in(words).rest


def constraints_in(words: str) -> list[str]:
    """The sentences of the user's own words that say what must, or must not, be done."""
    typed = re.sub(r"(?m)^(?:>|    ).*", "", words[:WORDS_READ])
    return [
        sentence.strip()
        for line in prose.prose_lines(typed)
        for sentence in prose.sentences(prose.without_mark(line))
        if len(sentence) <= LONGEST
        and pattern(CONSTRAINT).search(sentence)
        and not pattern(NO_ORDER).search(sentence)
        and not is_small_talk(sentence)
    ]


def ends_in_question(reply: str) -> bool:
    return bool(re.search(r"[?？][^.。\n]{0,20}$", reply[-100:].rstrip()))


def _is_remark(clause: Clause) -> bool:
    return not clause.is_question and bool(re.match(REMARK, clause.text))


def _kind(clause: Clause) -> str:
    whole = pattern(WHOLE_CLAUSE).fullmatch(clause.text)
    if whole and (whole["courtesy"] or not clause.is_question):
        is_doubted = whole["works"] and re.search(
            f"{SUPPOSED}|{RESERVED}", clause.sentence
        )
        return "" if is_doubted else str(whole.lastgroup)
    if switch_of(clause):
        return "courtesy"
    is_told = not clause.is_question or re.search(STILL, clause.text)
    if is_told and pattern(BROKEN).search(clause.text):
        return "" if re.search(SUPPOSED, clause.sentence) else "broken"
    return ""
