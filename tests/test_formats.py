import bz2
import csv
import gzip
import io
import json
import lzma
import sys
import zipfile

import pytest
from document_samples import pdf, placed, reader_of, scanned_page, texts, word
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgx.errors import InputError, MissingExtraError
from kgx.text.documents import read_lines
from kgx.text.formats import html, limits
from kgx.text.sources import find_sources

RUST, FROST = "Leaf rust is a fungal disease.", "Frost causes crop failure in the café belt."
SAMPLES = {
    "a.txt": f"{RUST}\n{FROST}\n".encode(),
    "a.md": f"Leaf **rust** is a [fungal](x.html) disease.\n\n{FROST}\n".encode(),
    "a.html": f"<!DOCTYPE html><p>Leaf <b>rust</b> is a fungal disease.<p>{FROST}".encode(),
    "a.pdf": pdf([(RUST, 700), (FROST, 670)]),
    "a.docx": word(RUST, FROST),
    "a.jsonl": "".join(json.dumps({"id": 1, "text": text}) + "\n" for text in (RUST, FROST)).encode(),
    "a.csv": f"id,text\n1,{RUST}\n2,{FROST}\n".encode(),
    "a.tsv": f"id\ttext\n1\t{RUST}\n2\t{FROST}\n".encode(),
}
TEXTUAL = [name for name in SAMPLES if name not in ("a.pdf", "a.docx")]
SCRATCH = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".BZ2", bz2.compress), (".xz", lzma.compress)]
)
def test_every_format_gives_the_same_sentences(saved, name, suffix, pack):
    path = saved(name + suffix, pack(SAMPLES[name]))
    assert texts(path, field="text") == [RUST, FROST]
    whole = "".join(line.text for line in read_lines(*find_sources([path]), "text"))
    for sentence in reader_of(path, field="text"):
        assert (sentence.text if sentence.document != sentence.source else whole)[sentence.start :].startswith(
            sentence.text
        )


@pytest.mark.parametrize("name", TEXTUAL)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_and_line_ends_change_nothing(saved, name, encoding):
    odd = saved("odd" + name, SAMPLES[name].decode().replace("\n", "\r\n").encode(encoding))
    assert placed(odd, field="text") == placed(saved(name, SAMPLES[name]), field="text")


@pytest.mark.parametrize("name", ["a.html", "a.pdf", "a.docx", "a.jsonl", "a.tsv"])
def test_content_tells_the_format_when_the_name_does_not(saved, name):
    assert texts(saved("download", SAMPLES[name]), field="text") == [RUST, FROST]


@SCRATCH
@given(st.sampled_from(list(SAMPLES)), st.integers(0), st.binary(max_size=8), st.booleans())
def test_a_damaged_file_is_read_or_named(saved, name, place, junk, is_cut):
    place %= len(content := SAMPLES[name])
    path = saved(name, content[:place] + junk + (b"" if is_cut else content[place + len(junk) :]))
    try:
        assert all(texts(path, field="text"))
    except InputError as error:
        assert name in str(error)


def test_markdown_loses_its_markup_and_keeps_its_lines(saved):
    markdown = """---
title: Front matter is no prose
---
# Diseases {#diseases}

- [Rust](#rust)
- [Frost](#frost)

Leaf *rust*[^1] is a ~~viral~~ [fungal](https://example.org/a_b)
disease. The `spore` count ![chart](c.png) rises &amp; falls <!-- by hand -->
with <em>rain</em>. It costs $5 or $6.

```python
print("Code causes bugs.")
```

    indented = "code"

> [!NOTE]
> Frost kills plants.

| Pest | Harm |
|---|---|
| Borer | It eats seeds. |

- [x] Prune the trees

[^1]: Rust is orange.
"""
    assert placed(saved("notes.md", markdown)) == [
        ("line 4", "Diseases"),
        ("line 9", RUST),
        ("line 10", "The spore count rises & falls with rain."),
        ("line 11", "It costs $5 or $6."),
        ("line 20", "Frost kills plants."),
        ("line 22", "Pest"),
        ("line 22", "Harm"),
        ("line 24", "Borer"),
        ("line 24", "It eats seeds."),
        ("line 26", "Prune the trees"),
        ("line 28", "Rust is orange."),
    ]


def test_html_loses_its_menus_and_keeps_its_lines(saved):
    page = """<?xml version="1.0" encoding="UTF-8"?><html><head><title>Site</title>
<style>p { color: red }</style><script>let a = "<p>Scripts cause bugs.</p>"</script></head>
<body class="has-sidebar"><header>The Growers' Site</header><nav>Home</nav><div id="cookie-banner">We use cookies.</div>
<ul><li><a href="/">Shop</a><li><a href="/a">About us</a></ul><!-- a
comment --><div class="nav-content"><h1>Diseases<a class="headerlink" href="#d">#</a></h1>
<p>Leaf&nbsp;<i>rust</i><sup><a href="#n">1</a></sup> is a
   <a href="f">fungal</a> dis<wbr>ease.<sup>[2]</sup> It covers 5 m<sup>2</sup>.
<pre>rust = 1
</pre><p hidden>Hidden text.</p><p>Shade trees, as every grower in the valley knows, shelter the<br>
young plants.<br><br>Wind<br>Rain falls.</div>
<aside>Read next</aside><footer>All rights reserved.</footer></body></html>
<p>Frost kills plants."""
    assert placed(saved("page.html", page)) == [
        ("line 5", "Diseases"),
        ("line 6", RUST),
        ("line 7", "It covers 5 m2."),
        ("line 9", "Shade trees, as every grower in the valley knows, shelter the young plants."),
        ("line 10", "Wind"),
        ("line 10", "Rain falls."),
        ("line 12", "Frost kills plants."),
    ]


def test_a_page_with_a_main_part_is_read_there_only(saved):
    page = f"<div>Sign in today.</div><div><main><header><h1>Rust</h1></header><p>{RUST}</main> Buy now.</div>"
    assert texts(saved("page.html", page)) == ["Rust", RUST]


def test_html_past_the_limits_is_refused(saved, monkeypatch):
    with pytest.raises(InputError, match="too deeply"):
        texts(saved("deep.html", "<div>a" * 3000))
    monkeypatch.setattr(html, "MAX_MARKUP_MB", 1)
    with pytest.raises(InputError, match="more than 1 MB"):
        reader_of(saved("big.html.gz", gzip.compress(b"<p>a" * 300_000)))


def book_page(number, *lines):
    return [("Growers' handbook, second edition.", 770), *lines, (f"Page {number} of 2", 90)]


def test_pdf_loses_its_headers_footers_code_and_hyphens(saved):
    first = book_page(
        1,
        ("Diseases of the leaf and of the young fruit", 730, "Times-Bold", 11),
        ("Leaf rust is a fungal disease that slows the photo-", 716),
        ("synthesis of a shade-grown plant. Rust on shade-", 702),
        ("grown farms is common in the hills of southern", 688),
        ("Brazil.", 674),
        ('print("Code causes bugs.")', 650, "Courier", 11),
        ("Frost causes the failure of the crop and the defoli-", 626),
        ("A footnote stands here.", 120, "Times-Roman", 8),
    )
    second = book_page(2, ("ation of trees. Pre- and post-harvest losses grow.", 730))
    assert placed(saved("book.pdf", pdf(first, second))) == [
        ("page 1", "Diseases of the leaf and of the young fruit"),
        ("page 1", "Leaf rust is a fungal disease that slows the photosynthesis of a shade-grown plant."),
        ("page 1", "Rust on shade-grown farms is common in the hills of southern Brazil."),
        ("page 1", "Frost causes the failure of the crop and the defoliation of trees."),
        ("page 2", "Pre- and post-harvest losses grow."),
        ("page 1", "A footnote stands here."),
    ]


def test_a_single_page_loses_its_header_but_not_its_first_line(saved):
    headed = pdf([("Growers' handbook", 805), (RUST, 740), ("7", 60)])
    crowded = pdf([("Leaf rust is a", 805), ("fungal disease.", 785)])
    typewritten = pdf([(RUST, 700, "Courier", 12)])
    assert [texts(saved("a.pdf", content)) for content in (headed, crowded, typewritten)] == [[RUST]] * 3


def test_pdf_columns_note_marks_and_turned_pages(saved):
    def page(canvas):
        canvas.setPageRotation(90)
        canvas.translate(595, 0)
        canvas.rotate(90)
        text = canvas.beginText(72, 400)
        text.textOut("Leaf rust")
        for size, rise, part in (7, 4, "12"), (12, 0, " is a fungal disease that"):
            text.setFont("Helvetica", size)
            text.setRise(rise)
            text.textOut(part)
        canvas.drawText(text)
        canvas.drawString(72, 386, "grows on all the plantations of")
        canvas.drawString(320, 400, "Brazil and kills 12 trees a day.")

    expected = "Leaf rust is a fungal disease that grows on all the plantations of Brazil and kills 12 trees a day."
    assert texts(saved("paper.pdf", pdf(page))) == [expected]


def test_scanned_pages_are_counted(saved):
    reader = reader_of(saved("mixed.pdf", pdf(scanned_page, [(RUST, 700)])))
    assert [(sentence.location, sentence.text) for sentence in reader] == [("page 2", RUST)]
    assert "left out 1 of 2 pages as pictures" in reader.notes[0]


def test_word_loses_its_headers_and_code(saved):
    content = word(
        ("Diseases", "Heading 1"), RUST, "", ("x = 1 causes y", "Source Code"), ("Shade", "List Bullet"), FROST
    )
    expected = enumerate(["Diseases", RUST, "Shade", FROST], 1)
    assert placed(saved("a.docx", content)) == [(f"paragraph {number}", text) for number, text in expected]


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: pdf(scanned_page), "no text layer"),
        ("a.pdf", lambda: pdf([(RUST, 700)], encrypt="secret"), "locked with a password"),
        ("a.pdf", lambda: b"%PDF-1.4 and no more", "damaged"),
        ("a.docx", lambda: SAMPLES["a.docx"][:500], "damaged"),
        ("a.docx", lambda: zipped("word/document.xml", b" " * ((limits.MAX_MARKUP_MB << 20) + 1)), "more than 64 MB"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "locked with a password"),
        ("a.doc", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "old Office format"),
        ("a.xlsx", lambda: zipped("xl/workbook.xml", ""), "not Word"),
        ("a.doc", lambda: rb"{\rtf1 Rust}", "Rich Text"),
        ("a.txt", lambda: bytes(range(256)), "binary"),
        ("a.txt.xz", lambda: lzma.compress(b"Rust")[:20] + bytes(30), "Cannot read"),
        ("a.ttl", lambda: b"# Terms\n@prefix : <http://example.org/> .", "is RDF"),
        ("a.csv", lambda: b"Export\nid;body\n1;Rust, frost, and hail kill.", 'no field "text".*fields are id, body'),
        ("a.jsonl", lambda: b'{"id": 1, "body": "Rust."}', 'no field "text".*fields are id, body'),
        ("a.json", lambda: b'[{"text": "Rust."}]', "one whole object on each line"),
    ],
)
def test_an_unreadable_file_is_named_before_any_reading(saved, name, make, cause):
    with pytest.raises(InputError, match=cause) as raised:
        reader_of(saved(name, make()), field="text")
    assert name in str(raised.value)


@pytest.mark.parametrize(("name", "module"), [("a.pdf", "pypdfium2"), ("a.docx", "mammoth")])
def test_a_missing_extra_is_named(saved, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=f"{name} needs the documents extra"):
        reader_of(saved(name, SAMPLES[name]))


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_a_table_without_a_text_field_asks_for_one(saved, name):
    with pytest.raises(InputError, match="choose one with --text-field; its fields are id, text"):
        reader_of(saved(name, SAMPLES[name]))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            'Notes\n\nID; Text ;\n1;"Rust; frost.";\n;;\n2;Hail, wind.;',
            [("row 4", "Rust; frost."), ("row 6", "Hail, wind.")],
        ),
        ('id, text\n1, "Rust, frost."', [("row 2", "Rust, frost.")]),
        ('text,id\n"Rust.\nFrost.",1\nHail.,2', [("row 2", "Rust."), ("row 2", "Frost."), ("row 3", "Hail.")]),
        ("text\nRust, frost.", [("row 2", "Rust, frost.")]),
        ('id\ttext\n1\t"Rust" kills.\n2\tHail.', [("row 2", '"Rust" kills.'), ("row 3", "Hail.")]),
    ],
)
def test_tables_as_people_save_them(saved, table, expected):
    assert placed(saved("a.csv", table), field="text") == expected


@pytest.mark.parametrize(
    ("name", "table", "cause"),
    [
        ("a.csv", 'id,text\n1,Rust.\n2,"Frost.\n3,Hail.\n', "row 3: a quotation mark"),
        ("a.csv", "id,text\n1,Rust, frost.\n", "row 2: there are more cells"),
        ("a.jsonl", '{"text": "Rust."}\n\n{"text": \n', "row 3: JSON Lines"),
    ],
)
def test_a_broken_row_is_named(saved, name, table, cause):
    with pytest.raises(InputError, match=cause):
        texts(saved(name, table), field="text")


def test_a_foreign_row_does_not_take_the_next_with_it(saved):
    table = "text\nDer Kaffee ist ein Getränk und wird aus Samen gemacht.\nFrost causes crop failure.\n"
    assert texts(saved("a.csv", table), field="text") == ["Frost causes crop failure."]


def test_a_page_without_prose_is_noted(saved):
    reader = reader_of(saved("app.html", "<main></main><script>start()</script>"))
    assert list(reader) == []
    assert "none of it is prose" in reader.notes[0]


def test_rows_without_text_are_counted(saved):
    reader = reader_of(saved("a.jsonl", '{"id": 1}\n{"text": null}\n{"text": "Rust \\ud800 kills."}'), field="text")
    assert [sentence.text for sentence in reader] == ["Rust \ufffd kills."]
    assert reader.notes[0].endswith("left out 2 rows with no text.")


@SCRATCH
@given(st.lists(st.lists(st.sampled_from([RUST, FROST, *' \n",;\t'])).map("".join)), st.sampled_from(",;\t"))
def test_each_row_is_a_document_and_offsets_count_its_field(saved, cells, separator):
    csv.writer(table := io.StringIO(), delimiter=separator).writerows([("id", "text"), *enumerate(cells)])
    sentences = list(reader_of(saved("a.csv", table.getvalue()), field="text"))
    for sentence in sentences:
        assert cells[int(sentence.location.split()[1]) - 2][sentence.start :].startswith(sentence.text)
    assert len({sentence.document for sentence in sentences}) == sum("a" in cell for cell in cells)
