"""Expertise belongs to a domain: what a user states of it, and when the domain returns."""

from collections.abc import Mapping

from recorder.behaviour import expertise_phrases as phrases
from recorder.behaviour.own_words import Clause, clauses
from recorder.core.patterns import pattern

NAME_WORDS = 3
NAME_LIMIT = 40
TEXT_LIMIT = 4_000
WORD = r"[a-z0-9.][a-z0-9+#.-]*"


def stated_levels(prompt: str, goal: str) -> dict[str, str]:
    """A statement that names no domain is about the prompt's, or else the task's."""
    start = prompt[:TEXT_LIMIT].lower().replace("’", "'")
    if not any(cue.replace("_", " ") in start for cue in phrases.CUES.split()):
        return {}
    levels = {}
    for clause in clauses(prompt):
        if statement := _statement(clause):
            level, named = statement
            domains = _named_domains(named) if named else _topic(prompt, goal)
            levels.update(dict.fromkeys(domains, level))
    return levels


def _statement(clause: Clause) -> tuple[str, str] | None:
    """The level that a clause states, and the words that name its domain."""
    if not pattern(phrases.ABOUT_ONESELF).search(clause.text):
        return None
    is_chinese = clause.is_chinese
    for level, statement in phrases.STATEMENTS:
        if statement.isascii() == is_chinese:
            continue
        if match := pattern(statement).search(clause.text):
            named = (match.group(1) or "").strip()
            if phrases.KNOWN in statement and not _is_known(named):
                continue
            if pattern(phrases.AGREEMENT).search(clause.text) and not (
                _is_known(named) or _known_domains(named)
            ):
                return None
            if statement.endswith(("()", "程序员")) and not named:
                named = phrases.TECHNOLOGY
            return level, named
    return None


def _is_known(name: str) -> bool:
    return canonical(name) in phrases.DOMAINS or canonical(name) in phrases.PRODUCTS


def _topic(prompt: str, goal: str) -> list[str]:
    return (_known_domains(prompt) or _known_domains(goal))[:1]


def _named_domains(named: str) -> list[str]:
    name = pattern(phrases.NAME_END).split(f" {named} ")[0].strip()
    name = name.removeprefix("the ").removeprefix("using ")
    if pattern(phrases.NOT_A_DOMAIN).fullmatch(name) or "▯" in name:
        return []
    if _is_known(name):
        return [canonical(name)]
    is_name = name and len(name.split()) <= NAME_WORDS and len(name) <= NAME_LIMIT
    return _known_domains(name) or ([name] if is_name else [])


def canonical(name: str) -> str:
    name = " ".join(name.lower().split())
    if name in phrases.DOMAINS or name in phrases.PRODUCTS:
        return name
    known = (*phrases.PRODUCTS, *phrases.DOMAINS)
    return next((domain for domain in known if name in _names(domain)), name)


def _names(domain: str) -> list[str]:
    others = phrases.DOMAINS.get(domain) or phrases.PRODUCTS.get(domain, "")
    return [domain, *(name.replace("_", " ") for name in others.split())]


def _known_domains(text: str) -> list[str]:
    known = [domain for domain in phrases.DOMAINS if domain != phrases.TECHNOLOGY]
    return _mentioned(text, known)


def _mentioned(text: str, domains: list[str]) -> list[str]:
    text = text[:TEXT_LIMIT]
    lower = text.lower()
    words = " ".join(word.rstrip(".-") for word in pattern(WORD).findall(lower))

    def is_there(name: str) -> bool:
        if name in phrases.AMBIGUOUS:
            is_candidate = f" {name} " in f" {words} "
            as_name = phrases.AS_A_NAME.format(name=name, title=name.title())
            return is_candidate and bool(pattern(as_name).search(text))
        return f" {name} " in f" {words} " if name.isascii() else name in lower

    return [domain for domain in domains if any(map(is_there, _names(domain)))]


def levels_for(prompt: str, remembered: Mapping[str, str]) -> dict[str, str]:
    """The remembered levels that bear on this prompt."""
    if not remembered:
        return {}
    exact = [domain for domain in remembered if domain != phrases.TECHNOLOGY]
    domains = _mentioned(prompt, exact)
    if not domains and phrases.TECHNOLOGY in remembered:
        domains = [phrases.TECHNOLOGY]
    return {domain: remembered[domain] for domain in domains}
