"""What one clause of a prompt does: ask, confirm, complain or cancel."""

from collections.abc import Iterator

from recorder.core.intent_words import Word

VERBS = frozenset({"begin", "verb", "adjust", "chore", "undo", "halt"})
COURTESIES = frozenset({"greeting", "thanks", "farewell", "praise", "approval"})
# These may stand before the verb of an order.
LEAD_INS = COURTESIES | {
    *("assent", "refusal", "revision", "but", "switch", "next", "also", "filler"),
    *("proceed", "quit", "back", "mode"),
}
SUBJECT_MATTER = frozenset({"topic", "common"})
# After one of these, a word such as "build" or "test" was a noun.
PREDICATES = frozenset({"works", "still", "auxiliary", "not", "relapse"})


class Clause:
    def __init__(self, words: list[Word], end: str) -> None:
        self.words = words
        self.order = [word.role for word in words]
        self.roles = set(self.order)
        self.is_chinese = any(word.text > "⺀" and word.text < "ꀀ" for word in words)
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
        return opening[:1] == ["question"] and self.words[self.head].text != "when"

    def _cancels(self) -> bool:
        if self.is_question or not self.roles & {"quit", "halt"}:
            return False
        if "quit" in self.roles:
            before = self.order[: self.order.index("quit")]
            return self.is_chinese or not {"wish", *VERBS} & set(before)
        others = self.roles - LEAD_INS - {"halt", "pointer", "article", "ask", "works"}
        return not others

    def _verb(self) -> str:
        """The role of the verb that makes this clause an order, if it is one."""
        if "self" in self.roles and "ask" not in self.roles:
            return ""
        if self.is_chinese:
            return self._chinese_verb()
        rest = self.order[self.head :]
        if "ask" in rest:
            asked = rest[rest.index("ask") :]
            return next((role for role in asked if role in VERBS), "verb")
        if not rest:
            return ""
        following = rest[1] if len(rest) > 1 else ""
        if rest[0] in VERBS:
            states = following in PREDICATES or (rest[0], following) == (
                "chore",
                "fault",
            )
            return "" if states else rest[0]
        if self.words[self.head].text in ("dont", "do", "never"):
            return "" if self.is_question else "adjust"
        # A word that no table knows is a verb when an object follows.
        is_order = rest[0] in SUBJECT_MATTER and following in ("article", "pointer")
        return "verb" if is_order and "works" not in rest else ""

    def _chinese_verb(self) -> str:
        verbs = [role for role in self.order if role in VERBS]
        if "ask" in self.roles:
            return verbs[0] if verbs else "verb"
        # "改了还是报错" and "测试通过了" tell of what happened.
        tells = self.roles & {"works", "approval", "relapse", "still", "gone", "thanks"}
        if "fault" in self.roles and self.order[self.head] not in ("begin", "verb"):
            return ""
        if tells or not verbs:
            return ""
        if self.words[0].text == "我" and any(word.text == "了" for word in self.words):
            return ""
        return verbs[0]

    def _verdict(self) -> str:
        """ "works", "relapse" (the fault is still there), "symptom" or nothing."""
        roles = self.roles
        if self.verb or "wish" in roles:
            return ""
        if self.is_question:
            return "relapse" if "still" in roles and roles & {"fault", "not"} else ""
        if "relapse" in roles:
            return "relapse"
        failing = "relapse" if "still" in roles else "symptom"
        for role in ("works", "approval"):
            if role in roles and self._is_denied(role):
                return failing
        if "fault" in roles:
            is_over = "gone" in roles or self._is_denied("fault", reach=2)
            is_over = is_over or ("works" in roles and not roles & {"still", "also"})
            return "works" if is_over and "still" not in roles else failing
        if "approval" in roles or ("works" in roles and "self" not in roles):
            return "works"
        if roles & {"self", "thanks", "farewell", "correction"}:
            return ""
        if "still" in roles:
            return "relapse"
        return "symptom" if self._says_what_is_not() else ""

    def _is_denied(self, role: str, reach: int = 4) -> bool:
        place = self.order.index(role)
        before = self.order[max(0, place - reach) : place]
        if self.is_chinese and before[-1:] == ["still"]:
            return self.words[place - 1].text in ("还没", "还不") and role != "fault"
        if role != "fault" and "gone" in before and "fault" not in before:
            return True
        is_bare_no = before[-1:] == ["refusal"] and (self.is_chinese or role == "fault")
        return "not" in before or is_bare_no

    def _says_what_is_not(self) -> bool:
        """As in "the menu doesn't open", but not "I don't mind" or "not yet"."""
        if "not" not in self.roles:
            return False
        place = self.order.index("not")
        if self.words[place].text == "not" and "auxiliary" not in self.order[:place]:
            return False
        if "subject" in self.order[:place]:
            return self.words[place].text in ("cant", "cannot", "无法", "不能")
        return place + 1 < len(self.words)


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
        if word.role in ("thanks", "approval", "works"):
            is_courtesy = all(
                earlier.role in LEAD_INS or earlier.role in ("pointer", "works")
                for earlier in held
            )
        elif word.role not in LEAD_INS:
            is_courtesy = False
    if held:
        yield Clause(held, "")
