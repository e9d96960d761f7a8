"""What one clause of a prompt does: ask, confirm, complain or cancel."""

from collections.abc import Iterator

from recorder.core.intent_words import Word

VERBS = frozenset({"begin", "verb", "adjust", "chore", "undo", "halt"})
COURTESIES = frozenset({"greeting", "thanks", "farewell", "praise", "approval"})
# These may stand before the verb of an order.
LEAD_INS = COURTESIES | {
    *("assent", "refusal", "revision", "but", "switch", "next", "also", "filler"),
    *("proceed", "quit", "back", "mode", "opinion", "dismay"),
}
SUBJECT_MATTER = frozenset({"topic", "part", "common"})
# After one of these, a word such as "build" or "test" was a noun.
PREDICATES = frozenset({"works", "still", "auxiliary", "not", "relapse", "approval"})
FAULT_VERBS = frozenset(
    ["fails", "failed", "crashes", "crashed", "broke", "breaks", "hangs", "throws"]
)
INDIFFERENCE = frozenset(
    {"matter", "need", "care", "mind", "urgent", "important", "关系"}
)
MANNERS = frozenset(
    {"fine", "ok", "okay", "well", "good", "great", "right", "correct", "properly"}
    | {"perfectly", "nicely", "smoothly", "cleanly"}
)
ADVERBS = frozenset({"fine", "perfectly", "nicely", "smoothly", "beautifully"})
# "还是不迁了", whatever the verb.
RELENTING = (["还是", "不"], ["先", "不"], ["暂时", "不"])
MESSAGES = (["topic"], ["number"])
PARTICLES = frozenset({"out", "up", "off", "down"})
# A clause that names more is a description, whatever "works" in it.
CONFIRMATION_TOPICS, CONFIRMATION_WORDS = 3, 9


class Clause:
    def __init__(self, words: list[Word], end: str) -> None:
        self.words = words
        self.texts = [word.text for word in words]
        self.order = [word.role for word in words]
        self.roles = set(self.order)
        self.is_chinese = any("⺀" < text < "ꀀ" for text in self.texts)
        self.head = next(
            (place for place, role in enumerate(self.order) if role not in LEAD_INS),
            len(words),
        )
        self.has_matter = not self.roles.isdisjoint(SUBJECT_MATTER)
        self.is_question = end in ("?", "？") or self._begins_as_question()
        self.cancels = self._cancels()
        self.verb = "" if self.cancels else self._verb()
        self.verdict = "" if self.cancels else self._verdict()

    @property
    def wants_something(self) -> bool:
        if self.cancels:
            return False
        if self.is_question:
            return self.head < len(self.words)
        is_wish = "wish" in self.roles and "self" not in self.roles
        return bool(self.verb) or is_wish

    def _begins_as_question(self) -> bool:
        if self.is_chinese:
            return "question" in self.roles and not self.roles & {"not", "approval"}
        opening = self.order[self.head : self.head + 2]
        if opening[:1] == ["auxiliary"]:
            return opening[1:] in (["pointer"], ["subject"])
        return opening[:1] == ["question"] and self.texts[self.head] != "when"

    def _cancels(self) -> bool:
        if self.texts[-4:-2] in RELENTING and self.order[-2:] == ["topic", "filler"]:
            return self.texts[-1] == "了"
        if self.is_question or not self.roles & {"quit", "halt"}:
            return False
        if "quit" in self.roles:
            before = self.order[: self.order.index("quit")]
            return self.is_chinese or not ({"wish", *VERBS} - {"undo"}) & set(before)
        others = self.roles - LEAD_INS - {"halt", "pointer", "article", "ask", "works"}
        return not others

    def _verb(self) -> str:
        """The role of the verb that makes this clause an order, if it is one."""
        if "self" in self.roles and "ask" not in self.roles:
            return ""
        if self.is_chinese:
            return "" if self._asks_how() else self._chinese_verb()
        if self.texts[0] in ("make_sure", "ensure"):
            return "adjust"
        rest = self.order[self.head :]
        if self.texts[self.head : self.head + 1] == ["first"]:
            rest = rest[1:] if rest[1:] and rest[1] in VERBS else rest
        if "ask" in rest:
            asked = rest[rest.index("ask") :]
            # "Ties need to be broken" adjusts; "we need a cache" asks for something new.
            has_subject = not SUBJECT_MATTER.isdisjoint(rest[: rest.index("ask")])
            unnamed = "adjust" if has_subject else "verb"
            return next((role for role in asked if role in VERBS), unnamed)
        if not rest:
            return ""
        following = rest[1] if len(rest) > 1 else ""
        if rest[0] in VERBS:
            states = following in PREDICATES or rest[:2] == ["chore", "fault"]
            states = states or (
                following == "fault" and self.texts[self.head + 1] in FAULT_VERBS
            )
            return "" if states else rest[0]
        if self.texts[self.head] in ("dont", "do", "never"):
            return "" if self.is_question else "adjust"
        # A word that no table knows is a verb when an object follows.
        is_order = rest[0] in SUBJECT_MATTER and (
            following in ("article", "pointer")
            or (following == "filler" and self.texts[self.head + 1] in PARTICLES)
        )
        is_inflected = self.texts[self.head].endswith(("ed", "ing", "s"))
        return "adjust" if is_order and not is_inflected and "works" not in rest else ""

    def _asks_how(self) -> bool:
        return self.is_question and "question" in self.roles and "ask" not in self.roles

    def _chinese_verb(self) -> str:
        verbs = [role for role in self.order if role in VERBS]
        if self.texts[0] == "你" and self.texts[-1] == "了":
            return ""
        if "ask" in self.roles:
            return verbs[0] if verbs else "verb"
        # "改了还是报错" and "测试通过了" tell of what happened.
        tells = self.roles & {"works", "approval", "relapse", "still", "gone", "thanks"}
        if self._went_well():
            return ""
        if "fault" in self.roles and not self._supposes():
            # "修复失败的测试" is an order; "保存失败" is not.
            is_order = self.order[self.head] in ("begin", "verb")
            if not is_order or self.order[self.head + 1 :] in (
                ["fault"],
                ["fault", "filler"],
            ):
                return ""
        if tells or not verbs or "not" in self.order[: self.order.index(verbs[0])]:
            return ""
        # "运维会处理" foretells.
        if "会" in self.texts[1 : self.order.index(verbs[0])]:
            return ""
        if self.texts[0] == "我" and "了" in self.texts:
            return ""
        return verbs[0]

    def _verdict(self) -> str:
        """One of "works", "relapse" (the fault is still there), "symptom" and ""."""
        roles = self.roles
        # "Proceed with the plan for reporting errors" is an order too.
        if self.verb or self._supposes() or self._goes_ahead():
            return ""
        if self.is_question:
            has_fault = "fault" in roles or self._says_what_is_not()
            return "relapse" if "still" in roles and has_fault else ""
        if "relapse" in roles:
            return "relapse"
        failing = "relapse" if "still" in roles else "symptom"
        for role in ("works", "approval"):
            if role in roles and self._is_denied(role):
                return failing
        if "fault" in roles:
            is_over = "gone" in roles or self._is_denied("fault", reach=3)
            is_over = is_over or (self._confirms() and "also" not in roles)
            return "works" if is_over and "still" not in roles else failing
        if self._confirms():
            return "works"
        if roles & {"self", "thanks", "farewell", "correction", "opinion", "works"}:
            return ""
        if "still" in roles or self._recurs():
            return "relapse"
        # "I get a 419", "I get redirect_uri_mismatch"
        meets = self.texts[:2] == ["i", "get"] and self.order[2:3] in MESSAGES
        return "symptom" if meets or self._says_what_is_not() else ""

    def _recurs(self) -> bool:
        """As in "it is slow again", "got logged out again" or "as fuzzy as before"."""
        if "as_before" in self.texts:
            return "as" in self.texts
        if "again" not in self.texts[1:]:
            return False
        is_past = any(text.endswith("ed") for text in self.texts)
        return "trial" not in self.roles and (is_past or "auxiliary" in self.roles)

    def _goes_ahead(self) -> bool:
        return (
            "proceed" in self.order[: self.head]
            and not self.is_chinese
            and self.roles.isdisjoint(PREDICATES)
        )

    def _supposes(self) -> bool:
        """As in "it should fail", "when the file is missing" or "失败时"."""
        if "wish" in self.roles:
            return True
        texts = self.texts
        if self.is_chinese:
            when = [place for place, text in enumerate(texts) if text in ("时", "时候")]
            is_rule = bool(when) and not {"fault", "still"} & set(self.order[when[0] :])
            return is_rule or texts[0] in ("如果", "万一", "要是")
        is_condition = texts[self.head : self.head + 1] == ["when"]
        return is_condition and not self.roles & {"subject", "pointer"}

    def _confirms(self) -> bool:
        if "self" in self.roles or self.order.count("topic") > CONFIRMATION_TOPICS:
            return False
        if "approval" in self.roles or self._went_well():
            return True
        is_brief = len(self.words) <= CONFIRMATION_WORDS or "next" in self.roles
        if "works" not in self.roles or not is_brief or "way" in self.texts:
            return False
        place = self.order.index("works")
        word = self.texts[place]
        texts = set(self.texts[:place])
        if word in ("work", "pass"):
            is_plural = any(text.endswith("s") for text in texts) and "to" not in texts
            is_plural = is_plural and not texts & {"is", "less", "more", "this"}
            return is_plural or bool(texts & {"they", "both", "all", "seems", "did"})
        # "I'm working on the parser"
        return not (word == "working" and "subject" in self.order[:place][-2:])

    def _went_well(self) -> bool:
        """As in "the migration ran fine", "now it's right" or "能登录了"."""
        texts = self.texts
        if "not" in self.roles or "but" in self.roles:
            return False
        if self.is_chinese:
            return texts[-1] == "了" and bool({"能", "可以"} & set(texts[:-2]))
        if texts[-2:] in (["i", "wanted"], ["i", "needed"]):
            return True
        if any(
            manner in ADVERBS and role == "topic" and verb.endswith(("s", "ed"))
            for (verb, role), manner in zip(self.words, texts[1:], strict=False)
        ):
            return True
        ending = texts[-2] if texts[-1] == "now" and len(texts) > 1 else texts[-1]
        is_told = "now" in texts or "trial" in self.roles
        is_told = is_told or any(
            text.endswith("ed") or text == "went" for text in texts
        )
        return is_told and ending in MANNERS and self.head < len(texts)

    def _is_denied(self, role: str, reach: int = 4) -> bool:
        place = self.order.index(role)
        before = self.order[max(0, place - reach) : place]
        if self.is_chinese and before[-1:] == ["still"]:
            return self.texts[place - 1] in ("还没", "还不") and role != "fault"
        if role != "fault" and "gone" in before and "fault" not in before:
            return True
        is_bare_no = before[-1:] == ["refusal"] and (self.is_chinese or role == "fault")
        return "not" in before or is_bare_no

    def _says_what_is_not(self) -> bool:
        """As in "the menu doesn't open", but not "I don't mind" or "not yet"."""
        if "not" not in self.roles:
            return False
        place = self.order.index("not")
        word, before = self.texts[place], self.order[:place]
        if word in ("none", "havent") or "so" in self.texts[:place]:
            return False
        following = self.texts[place + 1 :]
        if not following or not INDIFFERENCE.isdisjoint(following[:2]):
            return False
        if "subject" in before:
            return word in ("cant", "cannot", "无法", "不能") or "see" in following[:1]
        is_said = {"auxiliary", "pointer", "but"} & set(before) or following[
            0
        ].endswith("ing")
        return word != "not" or bool(is_said)


def clauses(words: list[Word]) -> Iterator[Clause]:
    """Split at punctuation, and where hasty typing leaves it out."""
    held: list[Word] = []
    is_courtesy = False
    for word in words:
        if word.role == "stop":
            if held:
                yield Clause(held, word.text)
            held, is_courtesy = [], False
            continue
        turns = word.role in ("but", "switch")
        begins = word.role in ("begin", "verb", "adjust", "ask", "question")
        if held and (turns or (is_courtesy and begins and word.text.isascii())):
            carried = [held.pop()] if held[-1].role in ("next", "also") else []
            if held:
                yield Clause(held, "")
            held, is_courtesy = carried, False
        held.append(word)
        if word.role in ("thanks", "approval", "works", "quit"):
            is_courtesy = all(
                earlier.role in LEAD_INS or earlier.role in ("pointer", "works")
                for earlier in held
            )
        elif word.role not in LEAD_INS and word.role != "pointer":
            is_courtesy = False
    if held:
        yield Clause(held, "")
