"""The review page: its template, styles, scripts and data in one file."""

import base64
import hashlib
import json
from collections.abc import Iterable
from importlib.resources import files
from string import Template
from typing import BinaryIO

from kgx.review.agenda import Agenda
from kgx.review.page_data import page_data

_STYLES = "base.css", "frame.css", "detail.css"
# They share one scope, and load in this order.
_SCRIPTS = (
    *("dom.js", "graph.js", "store.js", "outcomes.js", "filters.js", "tree.js"),
    *("sidebar.js", "drawing.js", "evidence.js", "detail.js", "prompts.js", "view.js", "actions.js", "main.js"),
)


def write_page(agenda: Agenda, stream: BinaryIO) -> None:
    style, script = _joined(_STYLES), _joined(_SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    # Without a "<", no label can close the script element that holds the data.
    data = json.dumps(page_data(agenda), ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    page = Template(_joined(["page.html"])).substitute(policy=policy, style=style, script=script, data=data)
    stream.write(page.encode(errors="replace"))


def _joined(names: Iterable[str]) -> str:
    return "\n".join((files("kgx.review") / "assets" / name).read_text("utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
