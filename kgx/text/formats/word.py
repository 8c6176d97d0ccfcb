"""Word documents, converted to HTML. A .docx file has no fixed pages, so places are paragraph numbers."""

import io
import zipfile
from collections.abc import Iterator
from importlib.util import find_spec

from kgx.errors import InputError, MissingExtraError
from kgx.text.formats.html import paragraphs_of
from kgx.text.formats.limits import MAX_BINARY_MB, MAX_MARKUP_MB, check_size, read_whole
from kgx.text.lines import Line, Paragraph, Piece, paragraph_lines
from kgx.text.sources import Source

ZIP_MAGIC = b"PK\x03\x04"
OLE_MAGIC = b"\xd0\xcf\x11\xe0"
"""The container of Office 97 files, and of newer ones that have a password."""

_STYLES_LEFT_OUT = "Code", "Source Code", "HTML Preformatted", "Preformatted Text", "Macro", "TOC", "Header", "Footer"
_STYLE_MAP = "\n".join(f"p[style-name^='{style}'] => pre" for style in _STYLES_LEFT_OUT)


def _check_package(source: Source, content: bytes) -> None:
    if content.startswith(OLE_MAGIC):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError(f"{source.shown_name} is locked with a password: save a copy without it.")
        raise InputError(f"{source.shown_name} is in an old Office format: save it as .docx, PDF or CSV.")
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(f"{source.shown_name} is a damaged Word or ZIP file.") from error
    if not any(part.filename.startswith("word/") for part in parts):
        raise InputError(f"{source.shown_name} is a ZIP file but not Word: unpack it, or save it as .docx, PDF or CSV.")
    check_size(
        source, sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels"))), MAX_MARKUP_MB
    )


def _paragraphs(source: Source, content: bytes) -> list[Paragraph]:
    import mammoth

    try:
        converted = mammoth.convert_to_html(
            io.BytesIO(content), style_map=_STYLE_MAP, include_embedded_style_map=False, convert_image=lambda _: []
        )
    except Exception as error:  # mammoth lets through whatever its ZIP and XML readers raise
        raise InputError(f"{source.shown_name} is a damaged Word file.") from error
    return [
        [Piece(f"paragraph {number}", piece.text) for piece in paragraph]
        for number, paragraph in enumerate(paragraphs_of(source, converted.value), 1)
    ]


def read(source: Source, stream: io.BufferedReader) -> Iterator[Line]:
    content = read_whole(source, stream, MAX_BINARY_MB)
    _check_package(source, content)
    if not find_spec("mammoth"):
        raise MissingExtraError(f"Reading {source.name}", "documents")
    return paragraph_lines(source, lambda: _paragraphs(source, content))
