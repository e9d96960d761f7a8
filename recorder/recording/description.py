"""A task's goal, as one sentence that stands alone."""

import re
from collections.abc import Iterator

from recorder.recording import description_phrases as phrases
from recorder.recording import prose
from recorder.recording.commands import commit_subject
from recorder.recording.failures import plain, read_failure
from recorder.recording.task_story import Story

LIMIT = 240
MOST_SENTENCES = 60
UNKNOWN = "A task with no recorded request"


def describe(story: Story) -> str:
    for note in reversed(story.of("goal_updated")):
        if note.source == "note":
            return prose.clip(note.fields["content"], 2 * LIMIT)
    request = story.request.fields["content"] if story.request else ""
    asked = goal_of(request)
    if asked and not is_empty(asked):
        return _finished(asked)
    for candidate in _candidates(story, request, asked):
        if candidate and not is_empty(candidate):
            return _finished(candidate)
    return _finished(asked or request or UNKNOWN)


def goal_of(request: str) -> str:
    """The sentence that asks, with those around it that it needs and has room for."""
    said = typed_sentences(request)
    if not said:
        return ""
    bare = [_bare(sentence) for sentence in said]
    if len(said) == 1:
        return bare[0]
    scores = [_score(*pair) for pair in zip(said, bare, strict=True)]
    best = max(range(len(said)), key=lambda index: scores[index] - index * 0.05)
    chosen = {best}
    room = LIMIT - len(bare[best])
    order = [*range(best + 1, len(said)), *range(best - 1, -1, -1)]
    leans = is_empty(bare[best]) or re.search(phrases.REFERS_BACK, bare[best])
    if leans or len(bare[best]) < 40:
        order.sort(key=lambda index: (scores[index] <= 0, abs(index - best + 0.4)))
    for index in order:
        if scores[index] < 0 or is_empty(bare[index]):
            continue
        # A long request's further sentences are detail, once the goal stands.
        is_enough = len(said) > 3 and room < LIMIT - 70 and not leans
        if is_enough or (len(bare[index]) + 2 > room and not (leans and room > 120)):
            break
        chosen.add(index)
        room -= len(bare[index]) + 2
        leans = False
    return _joined([(said[index], bare[index]) for index in sorted(chosen)])


def typed_sentences(request: str) -> list[str]:
    """What the user wrote, without what they pasted."""
    if len(request) > prose.READ_LIMIT:
        half = prose.READ_LIMIT // 2
        request = f"{request[:half]}\n{request[-half:].partition(chr(10))[2]}"
    lines = request.strip().splitlines()
    if len(lines) > 1:
        lines = [
            line
            for line in lines
            if (re.match(rf"\s*(?:```|{prose.LIST_MARK}\w)", line)
            and not line.startswith(">"))
            or not re.match(phrases.PASTED, line)
        ]
    said: list[str] = []
    for line in prose.prose_lines("\n".join(lines)):
        said += prose.sentences(prose.without_mark(line).lstrip("# "))
    if len(said) > MOST_SENTENCES:
        del said[MOST_SENTENCES - 10 : -10]
    return said


def told_message(message: str, limit: int) -> str:
    """What the user typed, and the error that they pasted."""
    typed = typed_sentences(message)
    cause = read_failure(plain(message)).cause if message.count("\n") > 2 else ""
    text = prose.clip(" ".join(typed), limit)
    return f"{text} [{prose.clip(cause, 200)}]".strip() if cause not in text else text


def is_empty(sentence: str) -> bool:
    """Whether it means nothing to someone who was not there, as "do it" does."""
    if not sentence.isascii():
        sentence = re.sub(phrases.EMPTY_CHINESE, " ", sentence)
    words = re.findall(r"[^\W\d][\w']*", sentence[:200].lower())
    return phrases.EMPTY_WORDS.issuperset(words)


def answer_gist(reply: str, limit: int) -> str:
    """The start of a reply on one line, without its cheer and its offers of more."""
    text = ""
    for line in prose.prose_lines(reply[: prose.READ_LIMIT]):
        is_item = re.match(prose.LIST_MARK, line)
        is_heading = line.startswith("#")
        line = prose.without_mark(line).lstrip("# ")
        if filler := re.match(phrases.FILLER, line):
            line = line[filler.end() :]
        if not line or line.rstrip(":") == "Summary" or re.match(phrases.CHAT, line):
            continue
        if text and text[-1] not in prose.CLOSING_MARKS:
            text += ";" if is_item else "."
        text += f" {line}:" if is_heading and line[-1] not in ":!." else f" {line}"
        if len(text) > limit:
            break
    return prose.clip(text, limit)


def _candidates(story: Story, request: str, asked: str) -> Iterator[str]:
    """Other witnesses to the goal, the most direct first."""
    if len(request) > len(asked) + 20 and (cause := read_failure(plain(request)).cause):
        yield f"Fix {cause}"
    for plan in story.plans:
        title = prose.heading(plan)
        yield re.sub(f"^{phrases.PLAN_LABEL}", "", title) or goal_of(plan)
    earlier = story.request.detail if story.request else {}
    proposal = _proposal(earlier.get("earlier_reply", ""))
    earlier_goal = goal_of(earlier.get("earlier_request", ""))
    if proposal and earlier_goal and re.search(phrases.REFERS_BACK, proposal):
        yield f"{earlier_goal}: {proposal}"
    yield proposal
    for message in story.of("user_message")[1:4]:
        if message.detail.get("intent") in ("request", "follow_up", "answer"):
            yield goal_of(message.fields["content"])
    yield "; ".join(story.todos.having("pending", "in_progress", "completed")[:3])
    for call in story.calls:
        if call.detail.get("commit"):
            yield commit_subject(call.detail["command"])
    for reply in story.replies[:1]:
        said = prose.sentences(answer_gist(reply.fields["content"], 2 * LIMIT))
        yield next((sentence for sentence in said if len(sentence) > 25), "")
    yield earlier_goal
    if story.files:
        yield f"Change {prose.listing(story.files, 3)}"


def _proposal(reply: str) -> str:
    said = [part for line in prose.prose_lines(reply) for part in prose.sentences(line)]
    found = (re.search(phrases.PROPOSAL, sentence) for sentence in reversed(said))
    offers = (_bare(match[1] or match[2]).rstrip("吗") for match in found if match)
    return next((offer for offer in offers if not is_empty(offer)), "")


def _bare(sentence: str) -> str:
    if preamble := re.match(phrases.PREAMBLE, sentence):
        sentence = sentence[preamble.end() :]
    ending = re.sub(phrases.POSTSCRIPT, "", sentence[-30:])
    return (sentence[:-30] + ending).rstrip(prose.CLOSING_MARKS)


def _score(sentence: str, bare: str) -> float:
    """Above 0 for a sentence that may be the goal, and below for one that cannot."""
    if not bare or re.match(phrases.ASIDE, bare):
        return -1
    if bare.partition(" ")[0].lower() in phrases.VERBS:
        score = 4.0
    elif re.search(phrases.ASKS, sentence):
        score = 3.5
    elif re.search(phrases.QUESTION, sentence):
        score = 3
    else:
        score = 1.5 if re.search(phrases.PROBLEM, sentence) else 0
    return min(score, 2) if is_empty(bare) else score


def _joined(sentences: list[tuple[str, str]]) -> str:
    text = ""
    separator = ""
    for said, bare in sentences:
        if text and re.match(r"[A-Z][a-z]*\b(?<!\bI)", bare) and _is_common(bare):
            bare = bare[0].lower() + bare[1:]
        text += separator + bare
        separator = ": " if said.endswith((":", "：")) else "; "
        if prose.is_chinese(bare):
            separator = "；"
    return text


def _is_common(sentence: str) -> bool:
    """Whether it starts with a word that is surely no name."""
    word = re.split(r"\W", sentence, maxsplit=1)[0].lower()
    return (
        word in phrases.VERBS or word in phrases.EMPTY_WORDS or word in ("does", "are")
    )


def _finished(text: str) -> str:
    text = prose.clip(text, LIMIT)
    # A first word that is code keeps its case.
    if re.match(r"[a-z]+[ ,]", text) and _is_common(text):
        text = text[0].upper() + text[1:]
    return text
