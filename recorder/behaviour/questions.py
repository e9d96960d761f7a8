"""Whether a question is the user's to answer, and which option is recommended."""

from recorder.behaviour import question_phrases as phrases
from recorder.core.patterns import pattern


def is_grave(question: str, answers: list[str]) -> bool:
    """A grave word counts, unless the question shows that it only names something."""
    whole = "\n".join([question, *answers]).replace("’", "'").replace("_", " ")
    if pattern(phrases.DANGER).search(whole):
        return True
    grave = pattern(f"(?i){phrases.GRAVE_WORD}")
    if pattern(phrases.ACTS).search(question):
        return bool(grave.search(whole))
    unnamed = pattern(phrases.MERE_NAME).sub(" ", whole)
    if pattern(phrases.SHOWN_TEXT).search(question):
        unnamed = pattern(r"(?i)truncat\w+").sub(" ", unnamed)
    if pattern(phrases.DEED).search(unnamed):
        return True
    if pattern(phrases.DESIGN).search(question):
        return False
    if grave.search(unnamed.partition("\n")[0]):
        return True
    # "Remove them" answers "Remove the unused imports?".
    named = {word.lower()[:5] for word in grave.findall(question)}
    return any(word.lower()[:5] not in named for word in grave.findall(unnamed))


def recommends(text: str) -> bool:
    is_named = pattern(phrases.RECOMMENDED).search(text)
    return bool(is_named) and not pattern(phrases.NOT_RECOMMENDED).search(text)
