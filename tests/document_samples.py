"""Makes PDF and Word files, and reads any file into sentences without a model."""

import io

import docx
from docx.enum.style import WD_STYLE_TYPE
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from kgx.rulebook import builtin_rules
from kgx.text.reading import CorpusReader
from kgx.text.sources import find_sources


def reader_of(*paths, field=None):
    return CorpusReader(find_sources(paths), builtin_rules(), field)


def placed(*paths, field=None):
    return [(sentence.location, " ".join(sentence.text.split())) for sentence in reader_of(*paths, field=field)]


def texts(*paths, field=None):
    return [text for _, text in placed(*paths, field=field)]


def pdf(*pages, **options):
    """Each page is a function that draws on the canvas, or a list of (text, y) or (text, y, font, size)."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for page in pages:
        if callable(page):
            page(canvas)
        for text, y, *font in [] if callable(page) else page:
            canvas.setFont(*font or ("Times-Roman", 11))
            canvas.drawString(72, y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def scanned_page(canvas):
    canvas.drawInlineImage(Image.new("L", (8, 8)), 0, 0, 595, 842)


def word(*paragraphs):
    """Each paragraph is a text, or a text and its style. The file has a header and a footer."""
    document, file = docx.Document(), io.BytesIO()
    for style in list(document.styles):
        if style.type == WD_STYLE_TYPE.TABLE:  # they are most of the template, and slow to parse
            style.delete()
    document.styles.add_style("Source Code", WD_STYLE_TYPE.PARAGRAPH)
    document.sections[0].header.paragraphs[0].text = "Growers' handbook"
    document.sections[0].footer.paragraphs[0].text = "Not for sale."
    for paragraph in paragraphs:
        document.add_paragraph(*[paragraph] if isinstance(paragraph, str) else paragraph)
    document.save(file)
    return file.getvalue()
