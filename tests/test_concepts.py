"""The corpus stage, fed with statements that the test spells out."""

from kgx.concepts.corpus import Corpus
from kgx.concepts.selection import LARGE_CORPUS, Selector
from kgx.concepts.synonyms import join_synonyms
from kgx.folding import Folding
from kgx.rulebook import builtin_rules
from kgx.statements.types import Analysis, Mention, Statement
from kgx.text.sentences import Sentence

EVERYDAY = {"sample", "people", "table", "chair", "Chile"}


def said(subject, relation, target, *, confidence=0.9, document="a.txt", wording=""):
    text = f"{subject} {relation} {target} {wording}."
    sentence = Sentence(document, document, "line 1", 0, text)
    mentions = [
        Mention(label, label, start, start + len(label), 0.1 if label in EVERYDAY else 0.9, label[0].isupper())
        for label, start in ((subject, 0), (target, text.rindex(target)))
    ]
    return Analysis(sentence, tuple(mentions), (Statement(sentence, mentions[0], relation, mentions[1], confidence),))


def graph_of(*analyses, min_count=None, min_confidence=0.6):
    folding = Folding()
    corpus = Corpus(folding, pooled_from=0.4)
    for analysis in analyses:
        corpus.add(analysis)
    selector = Selector(builtin_rules(), folding, min_confidence=min_confidence, min_count=min_count)
    return selector.select(join_synonyms(corpus.finish(), folding), "test")


def edges(graph):
    return {(edge.subject, edge.relation, edge.object) for edge in graph.edges}


def test_an_abbreviation_shares_its_long_forms_edges_within_its_document():
    graph = graph_of(
        said("ATP", "contained_in", "cytoplasm"),
        said("ATP", "same_as", "adenosine triphosphate"),
        said("ATP", "produced_by", "mitochondrion"),
        said("tennis player", "member_of", "ATP", document="b.txt"),
    )
    assert edges(graph) == {
        ("adenosine triphosphate", "contained_in", "cytoplasm"),
        ("adenosine triphosphate", "produced_by", "mitochondrion"),
        ("tennis player", "member_of", "ATP"),
    }
    node = graph.nodes["adenosine triphosphate"]
    assert (node.alt_labels, node.frequency, node.document_count) == (("ATP",), 4, 1)


def test_a_short_form_follows_its_latest_definition():
    graph = graph_of(
        said("CD", "same_as", "compact disc"),
        said("CD", "originates_from", "polycarbonate"),
        said("CD", "same_as", "coeliac disease"),
        said("gluten", "causes", "CD"),
    )
    assert edges(graph) == {
        ("compact disc", "originates_from", "polycarbonate"),
        ("gluten", "causes", "coeliac disease"),
    }


def test_a_synonym_joins_only_when_stated_in_two_different_sentences():
    once = said("maize", "same_as", "corn")
    assert len(graph_of(once, once).nodes) == 2
    [node] = graph_of(once, said("corn", "same_as", "maize", wording="again")).nodes.values()
    assert {node.label, *node.alt_labels} == {"corn", "maize"}


def test_synonyms_never_join_through_a_third():
    stated = [said(word, "same_as", "corn", wording=wording) for word in ("maize", "callus") for wording in "ab"]
    assert not any({"maize", "callus"} <= {n.label, *n.alt_labels} for n in graph_of(*stated).nodes.values())


def test_repeats_raise_confidence_and_copies_do_not():
    first, second = (said("frost", "causes", "crack", confidence=0.7, wording=wording) for wording in "ab")
    [copied], [repeated] = graph_of(first, first, first).edges, graph_of(first, second).edges
    assert (copied.confidence, copied.count, len(copied.evidence)) == (0.7, 3, 1)
    assert repeated.confidence > 0.7


def test_what_means_nothing_without_its_sentence_is_left_out():
    graph = graph_of(
        said("pregnancy", "is_a", "disruption"),
        said("bacterium", "contained_in", "sample"),
        said("hammer", "used_by", "people"),
        said("heating", "causes", "heating"),
        said("chair", "component_of", "table"),
        said("latter enzyme", "causes", "browning"),
    )
    assert not graph.edges
    assert not {"people", "sample", "chair", "latter enzyme"} & graph.nodes.keys()


def test_a_compound_of_an_empty_word_can_be_a_parent():
    assert edges(graph_of(said("butter", "is_a", "dairy product"), said("ash", "is_a", "product"))) == {
        ("butter", "is_a", "dairy product")
    }


def test_a_name_is_an_instance_outside_the_scheme():
    graph = graph_of(said("Chile", "is_a", "republic"))
    assert edges(graph) == {("chile", "instance_of", "republic")}
    assert [node.label for node in graph.concepts] == ["republic"]


def test_min_count_drops_rare_nodes_and_their_edges():
    graph = graph_of(said("frost", "causes", "crack"), said("frost", "causes", "dieback"), min_count=2)
    assert (list(graph.nodes), graph.edges) == (["frost"], [])


def test_a_word_in_quite_different_company_is_flagged_for_review():
    def uses(term, company, document):
        return [said(term, "causes", f"{company}{number}", document=document) for number in range(20)]

    graph = graph_of(
        *uses("bond", "orbital", "chemistry.txt"),
        *uses("water", "river", "chemistry.txt"),
        *uses("bond", "yield", "finance.txt"),
        *uses("water", "river", "finance.txt"),
    )
    assert "chemistry.txt" in graph.nodes["bond"].note and "yield0" in graph.nodes["bond"].note
    assert graph.nodes["water"].note is None


def test_a_large_corpus_drops_terms_mentioned_once_in_passing():
    linked = said("frost", "causes", "crack")
    passing = [said("soil", "causes", f"term{number}", confidence=0.1) for number in range(LARGE_CORPUS)]
    assert set(graph_of(linked, *passing).nodes) == {"frost", "crack", "soil"}
    assert "term0" in graph_of(linked, *passing, min_count=1).nodes
    assert "term0" in graph_of(linked, *passing[:10]).nodes
