"""The stages in order: sentences, statements, concepts, hierarchy, triples."""

from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from kgx.collecting import fewer_collections
from kgx.concepts.appraisal import Appraiser
from kgx.concepts.corpus import Corpus
from kgx.concepts.selection import Selector
from kgx.concepts.synonyms import join_synonyms
from kgx.concepts.tallies import Tallies
from kgx.errors import InputError, ModelError
from kgx.folding import Folding
from kgx.graph import IS_A, SAME_AS, KnowledgeGraph
from kgx.hierarchy.linking import Linker
from kgx.inputs import Inputs
from kgx.models.folder import choose_folder
from kgx.models.runtime import usable_cores
from kgx.models.skos import SkosModel
from kgx.options import DEFAULT_BASE, Device
from kgx.rdf.triples import Triples
from kgx.rdf.vocabulary import Namespace, own_predicates
from kgx.rulebook import load_rules
from kgx.scratch import scratch_failures_named
from kgx.statements.types import Analysis, Statement
from kgx.text.sentences import Sentence
from kgx.text.sources import Source
from kgx.thesaurus.adoption import Adopter
from kgx.thesaurus.view import read_thesaurus
from kgx.workers.analysis import SentenceStage
from kgx.workers.finder import Recipe

# A statement this likely can lift an edge that other sentences state too.
_POOLED_FROM = 0.4


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `kgx extract`. None stands for an option that is not given."""

    base: str = DEFAULT_BASE
    thesaurus: str | Path | None = None
    min_confidence: float | None = None
    min_count: int | None = None
    evidence: bool = True
    rules: str | Path | None = None
    text_field: str | None = None
    models: Sequence[str | Path] = ()
    device: Device | str = Device.AUTO
    jobs: int | None = None
    cache: str | Path | None = None
    cluster: str | None = None


class Pipeline:
    """Loads the rules and models once, for any number of corpora."""

    def __init__(self, settings: Settings) -> None:
        if not 0 <= (settings.min_confidence or 0) <= 1:
            raise InputError("The minimum confidence must be between 0 and 1.")
        if settings.jobs is not None and settings.jobs < 1:
            raise InputError("The number of jobs must be at least 1.")
        self._settings = settings
        self._names = Namespace(settings.base)
        self._rules = load_rules(None if settings.rules is None else Path(settings.rules))
        self._folding = Folding(self._rules)
        self._jobs = settings.jobs or usable_cores()
        folders, device = settings.models, Device.named(settings.device)
        model = choose_folder("relations", folders)
        if not model.settings["relations"]:
            raise ModelError(f"The model in {model.path} only classifies marked pairs: use it with kgx classify.")
        self._relations = {IS_A, SAME_AS, *model.settings["relations"]}
        self._predicates = own_predicates(model.settings["relations"], model.settings.get("predicates", {}))
        self._sentence_stage = SentenceStage(
            Recipe.of(model.path, self._rules, device),
            jobs=self._jobs,
            cache=None if settings.cache is None else Path(settings.cache),
            cluster=settings.cluster,
        )
        least = settings.min_confidence
        self.threshold: float = model.settings["threshold"] if least is None else least
        self._skos_folder, self._device = choose_folder("skos", folders), device
        self._adopter = None
        if settings.thesaurus is not None:
            self._adopter = Adopter(read_thesaurus(settings.thesaurus), self._skos_model, self._folding)

    @cached_property
    def _skos_model(self) -> SkosModel:
        return SkosModel(self._skos_folder, self._device, self._jobs)

    @cached_property
    def _shipped_skos_model(self) -> SkosModel:
        shipped = choose_folder("skos")
        return self._skos_model if shipped == self._skos_folder else SkosModel(shipped, self._device, self._jobs)

    def read(self, sources: Sequence[Source]) -> Inputs:
        return Inputs(sources, self._rules, self._settings.text_field, self._relations)

    def analyse(self, sentences: Iterable[Sentence]) -> Generator[Analysis, None, None]:
        yield from self._sentence_stage.analyse(sentences)
        if isinstance(sentences, Inputs):
            yield from sentences.saved.analyses()

    def statements(self, analyses: Iterable[Analysis]) -> Iterator[Statement]:
        return (s for analysis in analyses for s in analysis.statements if s.confidence >= self.threshold)

    @scratch_failures_named()
    @fewer_collections()
    def build_graph(self, analyses: Iterable[Analysis]) -> KnowledgeGraph:
        corpus = Corpus(self._folding, pooled_from=min(_POOLED_FROM, self.threshold))
        for analysis in analyses:
            corpus.add(analysis)
        tallies = join_synonyms(corpus.finish(), self._folding)
        appraiser, least = Appraiser(self._shipped_skos_model, self._rules), self._settings.min_confidence
        selector = Selector(
            self._rules, self._folding, appraiser, min_confidence=least, min_count=self._settings.min_count
        )
        linker = Linker(self._skos_model, appraiser, self._rules, least)

        def select(tallies: Tallies, known: Collection[str] = ()) -> KnowledgeGraph:
            return selector.select(tallies, "Extracted concepts", known)

        if not self._adopter:
            return linker.link(select(tallies), tallies.together)
        tallies, graph = self._adopter.adopt(tallies, select)
        return self._adopter.reconcile(graph, linker.link(graph, tallies.together))

    def triples(self, graph: KnowledgeGraph) -> Triples:
        return Triples(replace(graph, predicates=self._predicates), self._names, evidence=self._settings.evidence)
