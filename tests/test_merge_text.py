"""An editor's Turtle file comes back as they wrote it."""

import pytest
import rdflib
from merging import DISEASES, HEADER, RUST, T, save, stated, write_graph

from kgx import merge_graphs, undo_merge
from kgx.rdf.reading import read_rdf

TEXT = "# Checked in May, café and all.\n" + HEADER + "# -- diseases --\n" + "".join(DISEASES)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "t.ttl"


@pytest.fixture
def graph(tmp_path):
    return write_graph(tmp_path / "g.ttl", edges=[RUST])


def text_of(path):
    return path.read_bytes().decode()


@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", "\r\n"), TEXT + "# no line end", TEXT + "\n\n"])
def test_a_merge_appends_and_an_undo_restores_every_byte(file, graph, text):
    file.write_bytes(text.encode())
    merged = text_of(save(merge_graphs(file, graph), file))
    assert merged.startswith(text) and merged.count("\r") in (0, merged.count("\n"))
    assert (rdflib.URIRef(T + "leaf-rust"), rdflib.SKOS.broader, rdflib.URIRef(T + "fungal")) in rdflib.Graph().parse(
        file
    )
    assert text_of(save(merge_graphs(file, graph), file)) == merged
    assert text_of(save(undo_merge(file, graph), file)) == text


def test_one_of_two_merges_is_undone_around_the_editors_later_lines(file, graph, tmp_path):
    later, other = ':damage skos:note "Hail."@en . # mine\n', tmp_path / "h.ttl"
    file.write_text(TEXT, "utf-8")
    save(merge_graphs(file, graph), file).write_text(text_of(file) + later, "utf-8")
    save(merge_graphs(file, write_graph(other, edges=[stated("corn smut", "fungal disease")])), file)
    half = text_of(save(undo_merge(file, graph), file))
    assert half.startswith(TEXT + later) and "Corn smut" in half and "Leaf rust" not in half
    assert text_of(save(undo_merge(file, other), file)) == TEXT + later


def test_an_edit_inside_the_section_survives_an_undo(file, graph):
    file.write_text(TEXT, "utf-8")
    merged = text_of(save(merge_graphs(file, graph), file))
    file.write_text(merged.replace("# End of", ':damage skos:note "Hail."@en .\n# End of'), "utf-8")
    undone = text_of(save(undo_merge(file, graph), file))
    assert undone.startswith(TEXT) and "Hail." in undone and "kgx:" not in undone


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_comments_inside_the_section_survive_an_undo(file, graph, line_end):
    file.write_text(TEXT, "utf-8")
    typed = """# Is "leaf rust" right?\n:damage skos:note "No #1", '''a\n# b''', <urn:a#b>, :c\\#d . # it's mine\n"""
    merged = text_of(save(merge_graphs(file, graph), file)).replace("# End of", typed + "# End of")
    file.write_text(merged, "utf-8", newline=line_end)
    undone = text_of(save(undo_merge(file, graph), file))
    assert undone.startswith(f"""{TEXT}# Is "leaf rust" right?\n# it's mine\n\n# Added by""".replace("\n", line_end))
    assert undone.count("No #1") == 1


def test_additions_outside_their_section_are_undone_with_their_prefixes(file, graph):
    file.write_text(TEXT, "utf-8")
    before = read_rdf(file)
    file.write_text(text_of(save(merge_graphs(file, graph), file)).replace("# Added by kgx", "# From a"), "utf-8")
    result = undo_merge(file, graph)
    after = read_rdf(save(result, file))
    assert set(after.rows) == set(before.rows)
    assert after.prefixes.keys() - before.prefixes.keys() == set()
    assert "lacks its comments" in result.notes[-1]


@pytest.mark.parametrize(
    "text",
    [TEXT.replace(f"<{T}>", "<#>"), TEXT + "[] a skos:Collection ; skos:member :mildew, :fungal ."],
    ids=["relative IRIs", "a blank collection"],
)
def test_what_cannot_be_appended_is_written_afresh(file, graph, text):
    file.write_text(text, "utf-8")
    result = merge_graphs(file, graph)
    merged = rdflib.Graph().parse(save(result, file))
    assert len(merged) == len(result.thesaurus.document.rows)
    assert all((parent, rdflib.SKOS.prefLabel, None) in merged for parent in merged.objects(None, rdflib.SKOS.broader))
    assert all((holder, rdflib.RDF.type, None) in merged for holder in merged.subjects(rdflib.SKOS.member))
