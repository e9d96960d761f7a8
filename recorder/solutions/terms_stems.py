"""Light stemming of English: enough that the forms of one word meet."""

VOWELS = frozenset("aeiouy")
# Each table is applied once, by its first suffix that leaves a long enough stem.
INFLECTIONS = (
    ("sses", "ss"),
    ("ies", "y"),
    ("ied", "y"),
    ("ss", "ss"),
    ("us", "us"),
    ("sis", "sis"),
    ("s", ""),
)
PARTICIPLES = (("eed", "eed"), ("ing", ""), ("ed", ""))
DERIVATIONS = (
    ("ification", "ify"),
    ("ization", "iz"),
    ("isation", "iz"),
    ("ation", "at"),
    ("ction", "ct"),
    ("ssion", "ss"),
    ("ment", ""),
    ("ness", ""),
    ("able", ""),
    ("ally", "al"),
    ("ly", ""),
    ("ise", "iz"),
)
LAST_LETTERS = {suffix[-1] for suffix, _ in (*INFLECTIONS, *PARTICIPLES, *DERIVATIONS)}


def stem(word: str) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    if word[-1] not in LAST_LETTERS:
        return word
    word = _replace(word, INFLECTIONS, 3)
    bare = _replace(word, PARTICIPLES, 3)
    if bare != word and not VOWELS.isdisjoint(bare):
        word = _mend(bare)
    word = _replace(word, DERIVATIONS, 5)
    if len(word) > 4 and word.endswith("e") and not word.endswith("ee"):
        return word[:-1]
    return word


def _mend(bare: str) -> str:
    """Undo the spelling of a participle: "logg" is "log", and "sav" is "save"."""
    if len(bare) > 3:
        doubled = bare[-1] == bare[-2] and bare[-1] not in "lsfz"
        return bare[:-1] if doubled else bare
    lost_its_e = bare[1] in VOWELS and bare[2] not in VOWELS and bare[2] not in "wx"
    return bare + "e" if lost_its_e else bare


def _replace(word: str, suffixes: tuple[tuple[str, str], ...], shortest: int) -> str:
    for suffix, replacement in suffixes:
        if word.endswith(suffix):
            result = word[: -len(suffix)] + replacement
            if len(result) >= shortest:
                return result
    return word
