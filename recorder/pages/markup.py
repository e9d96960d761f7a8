"""Markdown and code as HTML in which the text can do nothing.

Callers redact first: highlighting cuts a secret into pieces that no rule matches.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape, unescape
from itertools import groupby, takewhile
from pathlib import PurePath
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token as MarkdownToken
from markupsafe import Markup
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, String

# Past these, text is shown plain: neither library takes linear time on all input.
MARKDOWN_LIMIT = 100_000
HIGHLIGHT_LIMIT = 30_000
HIGHLIGHT_LINE_LIMIT = 500
NESTING_LIMIT = 60

CELL_BORDER = r"(?<!\\)\|"
CODE_SPAN = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"
LINK_SCHEMES = ("http://", "https://", "mailto:")
AMBIGUOUS_EXTENSIONS = {"h": "cpp", "m": "objective-c", "pl": "perl"}
TOKEN_CLASSES = {
    Comment: "comment",
    Keyword: "keyword",
    String: "string",
    Number: "number",
    Name.Function: "name",
    Name.Class: "name",
    Name.Builtin: "name",
    Name.Tag: "name",
    Name.Decorator: "name",
    Generic.Inserted: "inserted",
    Generic.Deleted: "deleted",
}


def markdown(text: str) -> Markup:
    """What cannot be rendered whole is shown as it was written."""
    parser = _parser()
    if len(text) <= MARKDOWN_LIMIT:
        tokens = parser.parse(text)
        if all(token.level < NESTING_LIMIT - 1 for token in tokens):
            return Markup(parser.renderer.render(tokens, parser.options, {}))
    return Markup("<pre>{}</pre>").format(text)


def words_of(html: Markup) -> str:
    """What a reader sees of our own HTML, in one line."""
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


def inline_markdown(text: str) -> Markup:
    """One line in which only `code` has a meaning, since it may name `__init__.py`."""
    if len(text) > MARKDOWN_LIMIT:
        return Markup.escape(text)
    return Markup(_code_span_parser().renderInline(text))


def marked(text: str, spans: Sequence[tuple[int, int]]) -> Markup:
    """`spans` are in order, and do not overlap."""
    pieces = []
    position = 0
    for start, end in spans:
        mark = Markup("<mark>{}</mark>").format(text[start:end])
        pieces += [text[position:start], mark]
        position = end
    return Markup().join([*pieces, text[position:]])


def highlight(code: str, language: str) -> Markup:
    return Markup("\n").join(highlighted_lines(code, language))


def highlighted_lines(code: str, language: str) -> list[Markup]:
    """One item for each line of `code`. `language` may also be a file's extension."""
    plain = code.split("\n")
    name_of_lexer = _lexer_names().get(language.lower())
    too_long = (
        len(code) > HIGHLIGHT_LIMIT or max(map(len, plain)) > HIGHLIGHT_LINE_LIMIT
    )
    if name_of_lexer is None or too_long:
        return [Markup.escape(line) for line in plain]
    lines = [""]
    for name, text in _classed_runs(code, _lexer(name_of_lexer)):
        for number, piece in enumerate(escape(text).split("\n")):
            if number:
                lines.append("")
            if piece:
                lines[-1] += f'<span class="{name}">{piece}</span>' if name else piece
    if len(lines) <= len(plain):
        # Some lexers drop what they cannot place.
        return [Markup.escape(line) for line in plain]
    return [Markup(line) for line in lines[: len(plain)]]


def language_of(path: str) -> str:
    return PurePath(path).suffix.lstrip(".") or PurePath(path).name


def _classed_runs(code: str, lexer: Lexer) -> Iterator[tuple[str, str]]:
    tokens = lexer.get_tokens_unprocessed(code + "\n")
    for name, run in groupby(tokens, key=lambda token: _class_of(token[1])):
        yield name, "".join(text for _, _, text in run)


@cache
def _class_of(kind: Any) -> str:
    return next((name for parent, name in TOKEN_CLASSES.items() if kind in parent), "")


@cache
def _lexer_names() -> dict[str, str]:
    """By alias or extension. Pygments itself takes long over each name that it lacks."""
    lexers = [lexer for lexer in get_all_lexers(plugins=False) if lexer[1]]
    by_extension = {
        pattern.removeprefix("*.").lower(): aliases[0]
        for _, aliases, patterns, _ in lexers
        for pattern in patterns
    }
    by_alias = {alias: alias for _, aliases, _, _ in lexers for alias in aliases}
    return by_extension | by_alias | AMBIGUOUS_EXTENSIONS


_lexer = cache(get_lexer_by_name)


class _Renderer(RendererHTML):
    """Each public method renders the token of its name."""

    def link_open(self, tokens: Sequence[MarkdownToken], index: int, *_: Any) -> str:
        attributes = tokens[index].attrs
        address = str(attributes["href"])
        title = escape(" ".join(map(str, attributes.values())))
        if not address.lower().startswith(LINK_SCHEMES):
            # A file of the recorded project, which this page cannot reach.
            return f'<a title="{title}">'
        opening = f'<a href="{escape(address)}" title="{title}"'
        return f'{opening} rel="noreferrer" target="_blank">'

    def image(self, tokens: Sequence[MarkdownToken], index: int, *_: Any) -> str:
        token = tokens[index]
        source = " ".join(str(value) for value in token.attrs.values() if value)
        return escape(f"![{token.content}]({source})")

    def fence(self, tokens: Sequence[MarkdownToken], index: int, *_: Any) -> str:
        token = tokens[index]
        label = token.info.strip()
        code = highlight(token.content.removesuffix("\n"), label.partition(" ")[0])
        if label and label.lower() not in _lexer_names():
            # It may be a file's name, or the code's first line.
            code = Markup('<span class="comment">{}</span>\n{}').format(label, code)
        return f"<pre><code>{code}</code></pre>\n"

    def list_item_open(
        self, tokens: Sequence[MarkdownToken], index: int, *_: Any
    ) -> str:
        """A browser would count the items anew."""
        number = tokens[index].info
        return f'<li value="{int(number)}">' if number else "<li>"

    def th_open(self, tokens: Sequence[MarkdownToken], index: int, *_: Any) -> str:
        # The policy forbids style attributes.
        token = tokens[index]
        alignment = str(token.attrs.get("style", "")).removeprefix("text-align:")
        return f'<{token.tag} class="{alignment}">'

    td_open = th_open

    def strong_open(self, tokens: Sequence[MarkdownToken], index: int, *_: Any) -> str:
        # Among programmers __init__ is a name, not emphasis.
        if tokens[index].markup == "__":
            return "__"
        return "<strong>" if tokens[index].nesting > 0 else "</strong>"

    strong_close = strong_open


@cache
def _parser() -> MarkdownIt:
    options = {"html": False, "breaks": True, "maxNesting": NESTING_LIMIT}
    parser = MarkdownIt("commonmark", options, renderer_cls=_Renderer)
    parser.enable(["table", "strikethrough"])
    parser.core.ruler.after("block", "whole_rows", _keep_rows_whole)
    # A link's definition would be text that the page never shows.
    return parser.disable("reference")


def _keep_rows_whole(state: StateCore) -> None:
    """Markdown drops a row's surplus cells. Most come of a `|` in a code span."""
    lines, tokens = state.src.split("\n"), state.tokens
    for index, token in enumerate(tokens):
        if token.type != "tr_open" or not token.map:
            continue
        later = (tokens[each] for each in range(index, len(tokens)))
        inside = takewhile(lambda each: each.type != "tr_close", later)
        cells = [each for each in inside if each.type == "inline"]
        row = lines[token.map[0]].lstrip("> \t").removeprefix("|")
        row = re.sub(CELL_BORDER + "$", "", row.rstrip())
        if len(re.findall(CELL_BORDER, row)) >= len(cells):
            row = re.sub(
                CODE_SPAN, lambda span: re.sub(CELL_BORDER, r"\\|", span[0]), row
            )
            texts = re.split(CELL_BORDER, row)
            last = len(cells) - 1
            texts[last:] = ["|".join(texts[last:])]
            for number, cell in enumerate(cells):
                cell.content = (
                    "".join(texts[number : number + 1]).strip().replace("\\|", "|")
                )


@cache
def _code_span_parser() -> MarkdownIt:
    return MarkdownIt("zero").enable("backticks")
