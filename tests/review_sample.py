"""A small extraction and thesaurus for the review tests, built by hand so that no model's answer matters."""

from kgx.folding import Folding
from kgx.graph import Edge, Evidence, KnowledgeGraph, Node
from kgx.options import DEFAULT_BASE, Format
from kgx.rdf.triples import graph_triples
from kgx.rdf.vocabulary import PREFIXES, Namespace
from kgx.rdf.writing import write_rows

ORCHARD = "http://orchard.example/"
THESAURUS = f"""
@prefix : <{ORCHARD}> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:scheme a skos:ConceptScheme ; skos:prefLabel "Orchard"@en ; skos:hasTopConcept :diseases, :fruit, :tools, :weather .
:diseases a skos:Concept ; skos:inScheme :scheme ; skos:prefLabel "plant diseases"@en ; skos:narrower :fungal .
:fungal a skos:Concept ; skos:inScheme :scheme ; skos:prefLabel "fungal diseases"@en ; skos:broader :diseases .
:fruit a skos:Concept ; skos:inScheme :scheme ; skos:prefLabel "fruit"@en ; skos:narrower :citrus .
:citrus a skos:Concept ; skos:inScheme :scheme ; skos:prefLabel "citrus fruit"@en ; skos:altLabel "lemons"@en ;
    skos:broader :fruit .
:tools a skos:Concept ; skos:inScheme :scheme ; skos:prefLabel "garden tools"@en .
:weather a skos:Concept ; skos:inScheme :scheme ; skos:prefLabel "weather"@en ; skos:narrower :frost .
:frost a skos:Concept ; skos:inScheme :scheme ; skos:prefLabel "frost"@en ; skos:broader :weather .
"""
MARKUP, FORMULA = "</script><script>alert(1)</script><!--", "=SUM(A1)"
_key = Folding().key


def _evidence(sentence, *arguments):
    starts = [100 + sentence.lower().index(argument) for argument in arguments]
    spans = [(start, start + len(argument)) for start, argument in zip(starts, arguments, strict=True)]
    return Evidence("orchard.txt", 100, "line 3", sentence, *spans)


def _term(label, score, sentence=None, **fields):
    quote = _evidence(sentence or f"We saw {label} today.")
    return Node(_key(label), label, True, score=score, best_sentence=quote, is_defined=bool(sentence), **fields)


def _edge(subject, relation, target, confidence, sentence):
    return Edge(_key(subject), relation, _key(target), confidence, "model", 1, (_evidence(sentence, subject, target),))


def sample_graph(*more_labels):
    nodes = [
        _term("apple scab", 9, "Apple scab is a fungal disease.", alt_labels=("black spot",), frequency=7),
        _term("leaf drop", 8),
        _term("pruning saw", 7),
        _term("hoarfrost", 6),
        _term("crème fraîche", 5),
        _term(MARKUP, 2),
        _term(FORMULA, 1),
        _term("fungal disease", 4, frequency=9),
        _term("frost", 4, frequency=2),
        _term("lemon", 4, frequency=5),
        Node("tuesday", "Tuesday", is_concept=False),
        *(_term(label, 20) for label in more_labels),
    ]
    edges = [
        _edge("apple scab", "broader", "fungal disease", 0.97, "Apple scab is a fungal disease."),
        _edge("apple scab", "causes", "leaf drop", 0.9, "🍎 Leaf drop <b>follows</b> apple scab."),
        _edge("frost", "causes", "leaf drop", 0.55, "Frost causes leaf drop."),
    ]
    return KnowledgeGraph("Orchard", {node.key: node for node in nodes}, edges)


def write_graph(graph, path, **options):
    with path.open("wb") as stream:
        write_rows(graph_triples(graph, Namespace(DEFAULT_BASE), **options), stream, Format.TURTLE, PREFIXES)
    return path


def write_sample(folder):
    (folder / "thesaurus.ttl").write_text(THESAURUS, encoding="utf-8")
    write_graph(sample_graph(), folder / "graph.ttl")
