"""Small thesauri and graphs for the merge tests, and what every merge must satisfy."""

from kgx import MergeSettings, merge_graphs, undo_merge
from kgx.check import check_thesaurus
from kgx.graph import BROADER, Edge, Evidence, KnowledgeGraph, Node
from kgx.options import DEFAULT_BASE, Format
from kgx.output import open_output
from kgx.rdf.triples import graph_triples
from kgx.rdf.vocabulary import PREFIXES, Namespace
from kgx.rdf.writing import write_rows
from kgx.thesaurus.view import read_thesaurus

T = "https://example.org/t/"
HEADER = f"""
@prefix : <{T}> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


def concept(name, label, parent=None, more="", tag="@en"):
    place = f"skos:broader :{parent} . :{parent} skos:narrower :{name}" if parent else "skos:topConceptOf :scheme"
    return f':{name} a skos:Concept ; skos:prefLabel "{label}"{tag} ; skos:inScheme :scheme ; {more} {place} .\n'


def write_thesaurus(path, *parts):
    path.write_text(HEADER + ":scheme a skos:ConceptScheme .\n" + "".join(parts), encoding="utf-8")
    return path


def node(label, sentence=None, **fields):
    quote = Evidence("a.txt", 0, "line 1", sentence) if sentence else None
    return Node(label.lower(), label, **{"is_concept": True, "score": 1, "best_sentence": quote} | fields)


def stated(subject, target, relation=BROADER, confidence=0.99, source="a.txt"):
    sentence = f"Every {subject} is a {target}." if relation == BROADER else f"The {subject} affects the {target}."
    evidence = Evidence(source, 0, "line 1", sentence, (0, 1), (2, 3))
    return Edge(subject.lower(), relation, target.lower(), confidence, "model", 1, (evidence,))


DISEASES = (
    concept("diseases", "Plant diseases"),
    concept("fungal", "Fungal diseases", "diseases"),
    concept("mildew", "Powdery mildew", "fungal"),
    concept("bacterial", "Bacterial diseases", "diseases"),
    concept("damage", "Crop damage"),
)
RUST = stated("leaf rust", "fungal disease")


def write_graph(path, nodes=(), edges=(), evidence=True, base=DEFAULT_BASE):
    """An end of an edge that `nodes` lacks is a concept."""
    ends = [node(key) for edge in edges for key in (edge.subject, edge.object)]
    graph = KnowledgeGraph("test", {each.key: each for each in (*ends, *nodes)}, list(edges))
    with open_output(path) as stream:
        write_rows(graph_triples(graph, Namespace(base), evidence=evidence), stream, Format.TURTLE, PREFIXES)
    return path


def save(result, path):
    with open_output(path) as stream:
        result.write(stream)
    return path


def findings(thesaurus):
    return {(finding.rule, finding.resources) for finding in check_thesaurus(thesaurus)}


def merge_unharmed(thesaurus, *graphs, may_share_labels=False, **options):
    """Merge, and check that nothing is lost, no fault is new, a repeat adds nothing, and undoing restores all."""
    before, settings = read_thesaurus(thesaurus), MergeSettings(**options)
    result = merge_graphs(thesaurus, *graphs, settings=settings)
    merged = save(result, thesaurus.with_name("merged.ttl"))
    after = read_thesaurus(merged)
    assert set(after.document.rows) == {*before.document.rows, *result.added}
    assert not {fault for fault in findings(after) - findings(before) if not (may_share_labels and "label" in fault[0])}
    assert merge_graphs(merged, *graphs, settings=settings).added == []
    assert set(undo_merge(merged, *graphs).thesaurus.document.rows) == set(before.document.rows)
    return result
