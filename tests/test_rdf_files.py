"""Reading and writing RDF: whatever goes in comes back."""

import gzip
import io
import json
import time

import pyoxigraph
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.compare import isomorphic

from kgx.errors import InputError, OutputError
from kgx.options import Format
from kgx.output import open_output
from kgx.rdf.reading import FALLBACK_BASE, read_rdf
from kgx.rdf.rows import TYPE, Index, Literal
from kgx.rdf.vocabulary import PREFIXES, RDF, SKOS, XSD
from kgx.rdf.writing import rows_to_rdflib, write_graphs, write_rows
from kgx.text.sources import Source

EX = "http://example.org/"
PARSERS = {
    Format.TURTLE: ("turtle", pyoxigraph.RdfFormat.TURTLE),
    Format.N_TRIPLES: ("nt", pyoxigraph.RdfFormat.N_TRIPLES),
    Format.N_QUADS: ("nt", pyoxigraph.RdfFormat.N_QUADS),
    Format.RDF_XML: ("xml", pyoxigraph.RdfFormat.RDF_XML),
    Format.JSON_LD: ("json-ld", pyoxigraph.RdfFormat.JSON_LD),
}
XML = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:ex="{EX}">{{}}</rdf:RDF>'
every_format = pytest.mark.parametrize("format", PARSERS)


def read(text):
    return read_rdf(Source("file", text=text))


def written(rows, format, prefixes=PREFIXES | {"ex": EX, "": EX + "a/", "urn": EX + "urn/"}):
    stream = io.BytesIO()
    write_rows(rows, stream, format, prefixes)
    return stream.getvalue().decode()


def same_rows(first, second):
    """Exact on literals, where rdflib ignores the case of a language tag."""

    def graph(rows):
        exact = ((s, p, Literal(repr(value)) if isinstance(value, Literal) else value) for s, p, value in rows)
        return rows_to_rdflib(exact, {})

    return isomorphic(graph(first), graph(second))


iris = st.sampled_from([EX + name for name in ("a", "a/b", "a/", "1", "b.", "b-", "c(d)", "é", "x?y=1&z", "%41", "-c")])
resources = iris | st.sampled_from(["_:x", "_:y", "_:z", "urn:kgx:a", RDF + "nil", SKOS + "Concept"])
awkward = st.sampled_from(['"@en-GB', "XMLSchema#", "kgxmask-41z", "\\u0041", "]]>", " a\r\n", "\u2028", 'xml:lang="A'])
texts = st.lists(st.text(st.characters(exclude_categories=("Cc", "Cs", "Cn")), max_size=4) | awkward).map("".join)
numbers = st.sampled_from(["007", "60.16985569", "1.50", "1e3", "+1", "-0", "0.0000001", "12"])
literals = st.one_of(
    st.builds(Literal, texts, st.sampled_from(["", "en", "en-GB", "zh-Hant-TW", "EN"]), st.just("")),
    st.builds(Literal, texts, st.just(""), st.sampled_from([XSD + "string", EX + "type"])),
    st.builds(Literal, numbers, st.just(""), st.sampled_from([XSD + "double", XSD + "decimal", XSD + "integer"])),
)
predicates = st.sampled_from([TYPE, RDF + "first", RDF + "rest", SKOS + "prefLabel", EX + "a/p", "urn:other:p.q"])
row_lists = st.lists(st.tuples(resources, predicates, resources | literals), max_size=8, unique=True)


@every_format
@settings(max_examples=60)
@given(rows=row_lists)
def test_any_rows_come_back_and_both_libraries_read_them(format, rows):
    text = written(rows, format)
    assert same_rows(read(text).rows, rows)
    rdflib_name, oxigraph_format = PARSERS[format]
    assert len(list(pyoxigraph.parse(text, oxigraph_format))) == len(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rdflib, "NORMALIZE_LITERALS", False)
        parsed = rdflib.Graph().parse(data=text, format=rdflib_name)
    assert isomorphic(parsed, rows_to_rdflib(rows, {}))


@every_format
def test_an_invalid_iri_comes_back(format):
    rows = [(EX + "my scheme", EX + "p", EX + "a|b")]
    assert read(written(rows, format)).rows == rows


def test_turtle_is_laid_out_for_people():
    source = f"""@prefix ex: <{EX}> . @prefix skos: <{SKOS}> .
        ex:a ex:list (ex:b "c") ; skos:prefLabel "A"@en-GB, "A"@de ; ex:note [ ex:n 7 ] ; a skos:Concept .
        <{EX}b(c)> ex:n 007 ."""
    document = read(source)
    assert written(document.rows, Format.TURTLE, document.prefixes).split("\n\n")[1:] == [
        'ex:a\n    a skos:Concept ;\n    skos:prefLabel "A"@en-GB ,\n        "A"@de ;\n'
        '    ex:list (\n        ex:b\n        "c"\n    ) ;\n    ex:note [\n        ex:n 7\n    ] .',
        f'<{EX}b(c)>\n    ex:n "007"^^<{XSD}integer> .\n',
    ]


def test_a_long_chain_of_blank_nodes_is_written():
    rows = [(EX + "a", EX + "p", "_:0")] + [(f"_:{n}", EX + "p", f"_:{n + 1}") for n in range(3000)]
    assert len(read(written(rows, Format.TURTLE)).rows) == len(rows)


@pytest.mark.parametrize("format", [Format.N_QUADS, Format.JSON_LD])
def test_named_graphs_come_back(format):
    graphs = {None: [(EX + "a", EX + "p", Literal("x"))], EX + "g": [(EX + "b", EX + "p", Literal("y", "en-GB"))]}
    stream = io.BytesIO()
    write_graphs(graphs, stream, format, {})
    assert read(stream.getvalue().decode()).graphs == graphs


@pytest.mark.parametrize("row", [(EX + "a", EX + "1", EX + "b"), (EX + "a", EX + "p", Literal("\x01"))])
def test_what_xml_cannot_hold_is_refused(row):
    with pytest.raises(OutputError, match="write Turtle instead"):
        written([row], Format.RDF_XML)


def test_relative_iris_get_one_base_and_a_note():
    document = read("<#a> <http://example.org/p> <b> .")
    assert document.rows == [(FALLBACK_BASE + "#a", EX + "p", FALLBACK_BASE + "b")]
    assert "relative IRIs" in document.notes[0]
    assert not read(f"@base <{EX}> . <#a> <p> <b> .").notes


def test_xml_is_read_as_xml_defines_it(tmp_path):
    body = '<ex:C rdf:about="&ex;a" xml:lang="en-GB"><ex:p>Łódź\r\n</ex:p><ex:p xml:lang="">b</ex:p>'
    body += '<ex:p rdf:parseType="Literal"><b>c</b></ex:p></ex:C>'
    head = f"<?xml version='1.0' encoding='ISO-8859-2'?><!DOCTYPE r [<!ENTITY ex '{EX}'>]>"
    (tmp_path / "a.txt").write_bytes(gzip.compress((head + XML.format(body)).encode("iso-8859-2")))
    assert read_rdf(tmp_path / "a.txt").index.objects(EX + "a", EX + "p") == [
        Literal("Łódź\n", "en-GB"),
        Literal("b"),
        Literal("<b>c</b>", "", RDF + "XMLLiteral"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "<a:a> <a:b> <a:c> .\n\n<a:a> ex:b 1 .\n",
        "<a:a> <a:b> <a:c> <a:g> .\n\n<a:a> <a:b> .\n",
        '{\n"@id": "a:a",\n,}',
        XML.format("\n\n<ex:a></ex:b>\n\n"),
        XML.format("\n\n<ex:a>text</ex:a>\n\n"),
        XML.format("\n\n<ex:a/>").removesuffix("</rdf:RDF>"),
    ],
)
def test_a_syntax_error_names_file_and_line(text):
    with pytest.raises(InputError, match=r"^file, line 3, is not valid RDF: [^\n]+$"):
        read(text)


def test_reading_opens_no_other_file(tmp_path):
    (tmp_path / "other").write_text('{"@context": {}}')
    address = (tmp_path / "other").as_uri()
    entity = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{address}">]>' + XML.format("<ex:a><ex:p>&e;</ex:p></ex:a>")
    for text in entity, json.dumps({"@context": address}), json.dumps({"@context": {"@import": address}}):
        with pytest.raises(InputError, match="never opens"):
            read(text)


def test_an_expansion_bomb_is_refused_quickly():
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(11))
    started = time.process_time()
    with pytest.raises(InputError, match="amplification"):
        read(f"<!DOCTYPE r [{entities}]>" + XML.format("<ex:a><ex:p>&e11;</ex:p></ex:a>"))
    assert time.process_time() - started < 5


def test_json_nested_without_end_is_refused():
    with pytest.raises(InputError, match="nested too deeply"):
        read('{"a:p":' * 100_000 + "1" + "}" * 100_000)


def test_a_gz_name_gets_the_same_gzipped_bytes_every_time(tmp_path):
    for name in "a.ttl.gz", "b.ttl.GZ":
        with open_output(tmp_path / name) as stream:
            stream.write(b"content")
    packed = (tmp_path / "a.ttl.gz").read_bytes()
    assert gzip.decompress(packed) == b"content"
    assert packed == (tmp_path / "b.ttl.GZ").read_bytes()
    assert packed[4:8] == bytes(4)


def test_finding_a_row_does_not_scan_its_neighbours():
    rows = [("urn:x:scheme", "urn:x:has", f"urn:x:{number}") for number in range(50_000)]
    index, start = Index(rows), time.process_time()
    assert all(row in index for row in rows) and ("urn:x:scheme", "urn:x:has", "urn:x:other") not in index
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    "body",
    [
        '<x:p xml:lang="en-GB"> a &amp; &#233;\n&#13;b </x:p><x:q/><x:r rdf:resource="b"/><x:s> </x:s>',
        "<x:p xml:lang='en-GB'>a</x:p>",
        '<x:p xml:lang = "en-GB">a\r\nb</x:p>',
        '<x:p x:q="a\tb\nc"/>',
        '<x:p rdf:datatype="http://www.w3.org/2001/XMLSchema&#35;string">a<![CDATA[<b>]]></x:p>',
        '<x:p rdf:parseType="Literal"><b/></x:p>',
    ],
)
def test_xml_reads_the_same_with_and_without_a_comment(body):
    start = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="urn:x:">'
    text = f'{start}<rdf:Description rdf:about="urn:x:a">{body}</rdf:Description></rdf:RDF>'
    plain, commented = (read(text + end).rows for end in ("", "<!-- end -->"))
    assert plain == commented != []
