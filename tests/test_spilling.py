"""The corpus stage and the writers, at sizes that make them work in parts."""

import io
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_concepts import said

from kgx.concepts import corpus as corpus_module
from kgx.concepts.corpus import Corpus
from kgx.concepts.synonyms import join_synonyms
from kgx.concepts.tables import StoredTable
from kgx.folding import Folding
from kgx.options import Format
from kgx.pipeline import Pipeline, Settings
from kgx.rdf.vocabulary import PREFIXES
from kgx.rdf.writing import write_graphs, write_triples
from kgx.text.sources import find_sources

FOLDING = Folding()
LABELS = st.sampled_from(["CD", "compact disc", "coeliac disease", "maize", "corn", "Corn", "Mayas", "Maya", "æther"])
SAID = st.builds(
    said,
    LABELS,
    st.sampled_from(["same_as", "is_a"]),
    LABELS,
    confidence=st.sampled_from([0.3, 0.6, 0.9]),
    document=st.sampled_from(["a.txt", "a.txt", "b.txt"]),
    wording=st.text("abc", max_size=2),
)


def pooled(analyses, **options):
    corpus = Corpus(FOLDING, pooled_from=0.4, **options)
    for analysis in analyses:
        corpus.add(analysis)
    return join_synonyms(corpus.finish(), FOLDING)


def content(tallies):
    return list(tallies.nodes.items()), list(tallies.edges.items()), dict(tallies.together.items())


@settings(max_examples=60)
@given(st.lists(SAID, min_size=15, max_size=60), st.sampled_from([0, 3000, 6000]))
def test_spilling_changes_nothing(analyses, spill_bytes):
    assert content(pooled(analyses, spill_bytes=spill_bytes)) == content(pooled(analyses))


def test_a_spilled_graph_is_the_same_with_a_thesaurus_too(examples, monkeypatch):
    pipeline = Pipeline(Settings(thesaurus=examples / "thesaurus.ttl"))
    analyses = list(pipeline.analyse(pipeline.read(find_sources([examples / "coffee.txt"]))))
    analyses += [
        said("bond", "causes", f"{company}{number}", document=company)
        for company in ("orbital", "yield")
        for number in range(20)
    ]
    held = list(pipeline.triples(pipeline.build_graph(analyses)))
    monkeypatch.setitem(Corpus.__init__.__kwdefaults__, "spill_bytes", 10_000)
    assert isinstance(pooled(analyses).nodes, StoredTable)
    assert list(pipeline.triples(pipeline.build_graph(analyses))) == held


def test_joined_nodes_count_a_shared_document_once():
    analyses = [said("maize", "same_as", "corn", document=name, wording=name) for name in "ab"]
    analyses += [said(word, "is_a", "cereal", document=name) for word, name in (("maize", "c"), ("corn", "d"))]
    nodes = pooled(analyses, spill_bytes=0).nodes
    assert {key: node.document_count for key, node in nodes.items()} == {"cereal": 2, "maize": 4}


def test_one_huge_document_of_distinct_terms_is_not_held(monkeypatch):
    monkeypatch.setattr(corpus_module, "_MAX_SECTION", 100)
    monkeypatch.setattr(corpus_module, "_MAX_WAITING", 20)

    def peak(spill_bytes):
        folding = Folding()
        folding.key = str.lower  # without its cache, which has a bound of its own
        corpus = Corpus(folding, pooled_from=0.4, spill_bytes=spill_bytes)
        tracemalloc.start()
        for number in range(2000):
            corpus.add(said(f"SN{number}", "is_a", f"part{number}"))
        assert len(corpus.finish().edges) == 2000
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(100_000) < peak(corpus_module.SPILL_BYTES) / 10


@pytest.fixture(scope="module")
def triples():
    pipeline = Pipeline(Settings())
    return pipeline.triples(pipeline.build_graph([said("frost", "causes", "dieback"), said("oak", "is_a", "tree")]))


@pytest.mark.parametrize("name", [None, "urn:load:1"])
@pytest.mark.parametrize("format", [format for format in Format if format.is_rdf])
def test_streamed_triples_are_written_as_held_ones_are(triples, format, name):
    held, streamed = io.BytesIO(), io.BytesIO()
    write_graphs({name: list(triples)}, held, format, PREFIXES)
    write_triples(triples, streamed, format, PREFIXES, name)
    assert streamed.getvalue() == held.getvalue()
