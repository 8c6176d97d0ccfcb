"""Markdown, rendered to HTML with the number of each line that a block starts on."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, TextIO

from kgx.text.formats.html import LINE_ATTRIBUTE, paragraphs_of
from kgx.text.formats.limits import MAX_MARKUP_MB, read_whole
from kgx.text.lines import Line, paragraph_lines
from kgx.text.sources import Source

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# What site generators add, and the parser does not know: TOML front matter, heading ids, alerts and template tags.
_EXTENSIONS = re.compile(
    r"\A\+\+\+\s(?s:.*?)\n\+\+\+|\{#[\w:-]+\}|\[![A-Z]+\]|\{%[^{}\n]*%\}|\{\{[^{}\n]*\}\}|^:::.*", re.M
)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins import admon, dollarmath, footnote, front_matter, tasklists

    return (
        MarkdownIt("commonmark", {"maxNesting": 100})
        .enable(["table", "strikethrough"])
        .use(admon.admon_plugin)
        .use(
            dollarmath.dollarmath_plugin,
            allow_space=False,
            allow_digits=False,
            double_inline=True,
            renderer=lambda *_: "",
        )
        .use(footnote.footnote_plugin)
        .use(front_matter.front_matter_plugin)
        .use(tasklists.tasklists_plugin)
    )


def _as_html(markdown: str) -> str:
    parser, environment = _parser(), dict[str, object]()
    tokens = parser.parse(_EXTENSIONS.sub(lambda found: "\n" * found[0].count("\n"), markdown), environment)
    for token in tokens:
        if token.map and token.type in ("inline", "html_block"):
            mark = f'<span {LINE_ATTRIBUTE}="{token.map[0] + 1}"></span>'
            token.content = mark + token.content
            if token.children:
                token.children.insert(0, token.copy(type="html_inline", content=mark, children=None))
    return str(parser.renderer.render(tokens, parser.options, environment))


def read(source: Source, text: TextIO) -> Iterator[Line]:
    markdown = read_whole(source, text, MAX_MARKUP_MB)
    return paragraph_lines(source, lambda: paragraphs_of(source, _as_html(markdown), is_converted=True))
