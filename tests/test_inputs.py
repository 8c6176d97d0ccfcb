import bz2
import gzip
import json
import lzma
import os
import socket
import textwrap
import unicodedata

import pytest
from document_samples import pdf, reader_of, scanned_page, texts, word

from kgx.errors import InputError
from kgx.options import Format
from kgx.pipeline import Pipeline, Settings
from kgx.rdf.vocabulary import PREFIXES
from kgx.rdf.writing import write_rows
from kgx.statements.writing import write_statements
from kgx.text.documents import is_output
from kgx.text.sources import find_sources

SMOKING = "Smoking causes lung cancer."
PROSE = (
    "The café’s coffee is a beverage that is made from roasted seeds, and the coffee plant produces caffeine. Heavy "
    "rain causes soil erosion on the steep farms of São Paulo, and drought causes water stress in shade trees.\n\n"
    "Fungal diseases such as leaf rust and berry disease cause defoliation.\n"
)
VARIANTS = {
    "byte-order mark": PROSE.encode("utf-8-sig"),
    "UTF-16": PROSE.encode("utf-16"),
    "Windows-1252": PROSE.encode("cp1252"),
    "CRLF": PROSE.replace("\n", "\r\n").encode(),
    "decomposed accents": unicodedata.normalize("NFD", PROSE).encode(),
    "non-breaking spaces": PROSE.replace(" ", "\u00a0").encode(),
    "wrapped": "\n\n".join(textwrap.fill(paragraph, 72) for paragraph in PROSE.split("\n\n")).encode(),
    "no blank lines": PROSE.replace("\n\n", "\n").encode(),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.txt").write_text(SMOKING)
    return tmp_path / "docs"


@pytest.mark.parametrize("variant", VARIANTS)
def test_encodings_and_layouts_give_the_same_edges(extractor, tmp_path, variant):
    def edges(statements):
        return [(s.subject.label, s.relation, s.object.label, s.confidence) for s in statements]

    (tmp_path / "a.txt").write_bytes(VARIANTS[variant])
    assert edges(extractor.statements(tmp_path / "a.txt")) == edges(extractor.statements(text=PROSE)) != []


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize(
    ("name", "form"), [("a.txt", "{}\n"), ("a.html", "<p>{}</p>"), ("a.jsonl", '{{"text": "{}"}}\n')]
)
def test_progress_follows_the_sentences(tmp_path, pack, name, form):
    sentences = (f"The farm with the number {number} is in the {'very ' * 30}far north." for number in range(1000))
    (tmp_path / name).write_bytes(pack("".join(map(form.format, sentences)).encode()))
    reader = reader_of(tmp_path / name, field="text")
    (source,) = reader.sources
    assert source.bytes_done == 0
    shares = [source.bytes_done / source.size for _ in reader]
    assert shares == pytest.approx([number / 1000 for number in range(1000)], abs=0.06)
    assert source.bytes_done == source.size


def test_odd_entries_of_a_folder_are_named_and_never_opened(folder, monkeypatch):
    monkeypatch.chdir(folder)
    os.mkfifo("fifo")
    (folder / "dangling").symlink_to("nowhere")
    (folder / "loop").symlink_to("loop")
    (folder / "up").symlink_to("..")
    (folder / "here").symlink_to(".")
    (folder / "~$a.docx").write_bytes(bytes(50))
    (folder.parent / "outside.txt").write_text("This is not in the folder.")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
    reader = reader_of(".")
    assert reader.problems == [
        "Cannot read dangling: the link is broken.",
        "Cannot read fifo: it is a pipe, socket or device, not a file.",
        "Cannot read loop: too many levels of symbolic links.",
        "Cannot read socket: it is a pipe, socket or device, not a file.",
    ]
    assert [sentence.text for sentence in reader] == [SMOKING]


def test_a_linked_folder_is_read_once(folder):
    (folder.parent / "links").mkdir()
    for name in "first", "second":
        (folder.parent / "links" / name).symlink_to(folder)
    assert texts(folder.parent / "links") == [SMOKING]


def test_a_named_file_must_be_readable_even_if_its_folder_is_named_too(folder):
    (folder / "b.png").write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match="binary"):
        reader_of(folder, folder / "b.png")


def test_a_mixed_folder_is_done_despite_unreadable_files(run_kgx, folder):
    (folder / "b.pdf").write_bytes(pdf([(SMOKING, 700)]))
    (folder / "c.docx").write_bytes(word(SMOKING))
    (folder / "d.csv").write_text(f"id,text\n1,{SMOKING}\n")
    (folder / "scan.pdf").write_bytes(pdf(scanned_page))
    (folder / "z.bin").write_bytes(bytes(range(256)))
    assert len(reader_of(folder, field="text").news()) == 2

    arguments = "extract", "docs", "--text-field", "text", "--jobs", "1", "-o", "docs/out.jsonl"
    for _ in range(2):
        messages = run_kgx(*arguments, status=1).stderr
        assert (messages.count("scan.pdf has no text layer"), messages.count("z.bin is a binary file")) == (1, 1)
        records = map(json.loads, (folder / "out.jsonl").read_text().splitlines())
        assert {record["source"]: record["location"] for record in records} == {
            "docs/a.txt": "line 1",
            "docs/b.pdf": "page 1",
            "docs/c.docx": "paragraph 1",
            "docs/d.csv": "row 2",
        }


@pytest.mark.parametrize("inputs", [["docs"], ["docs", "docs/out.ttl"]])
def test_a_document_or_a_named_input_is_never_overwritten(run_kgx, folder, inputs):
    content = SMOKING if inputs == ["docs"] else "@prefix : <http://example.org/> ."
    (folder / "out.ttl").write_text(content)
    assert "is also an input" in run_kgx("extract", *inputs, "-o", "docs/out.ttl", status=2).stderr
    assert (folder / "out.ttl").read_text() == content


def test_rows_on_standard_input(run_kgx):
    result = run_kgx("extract", "-", "--text-field", "body", "-f", "csv", stdin=f"id;body\n1;\n2;{SMOKING}\n")
    assert f",row 3,{SMOKING}" in result.stdout
    assert "left out 1 row with no text" in result.stderr


def test_own_output_is_recognised_whatever_its_name(extractor, folder):

    pipeline = Pipeline(Settings(jobs=1))
    triples = pipeline.triples(pipeline.build_graph(pipeline.analyse(reader_of(folder))))
    for number, format in enumerate(Format):
        with (folder / f"out{number}.txt").open("wb") as stream:
            if format.is_rdf:
                write_rows(triples, stream, format, PREFIXES)
            else:
                write_statements(extractor.statements(text=SMOKING), stream, format, evidence=True)
    (folder / "review.html").write_text('<!DOCTYPE html>\n<meta name="generator" content="kgx"><p>Rust kills.')
    (folder / "decisions.csv").write_text("decision;kind;term;relation\naccept;term;rust;\n", "utf-8-sig")
    (folder / "pairs.tsv").write_text("rust\tdisease\tbroader\t0.91\n")
    assert [source.name for source in find_sources([folder]) if not is_output(source)] == [str(folder / "a.txt")]
    assert texts(folder, field="sentence") == [SMOKING]
