"""From labelled files to a finished model folder."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch

from kgx.errors import InputError
from kgx.models.folder import open_folder, write_settings
from kgx.models.relations import RelationModel
from kgx.models.words import split_words
from kgx.options import Ablation
from kgx.output import make_work_folder, open_output_folder
from kgx.rdf.vocabulary import checked_predicates
from kgx.rulebook import builtin_rules
from kgx.text.reading import CorpusReader
from kgx.text.sources import find_sources
from kgx.training.relations import starting
from kgx.training.relations.calibration import calibrate, score_marked
from kgx.training.relations.card import Outcome, model_card
from kgx.training.relations.examples import Example, mark_capitals, to_example, to_marked_pair
from kgx.training.relations.export import export
from kgx.training.relations.fit import TrainingData, fit
from kgx.training.relations.material import Material, read_material
from kgx.training.relations.network import RelationNetwork
from kgx.training.relations.parts import Architecture
from kgx.training.relations.pruning import prune
from kgx.training.relations.schedule import Schedule
from kgx.training.relations.teaching import choose_sentences, teach

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """With a published schedule, `base` names word vectors. `task8` teaches marked pairs only, never extraction."""

    labelled: Sequence[Path]
    base: str
    layers: int | None = None
    encoder_dropout: float = 0.0
    without: Sequence[Ablation] = ()
    schedule: Schedule = field(default_factory=Schedule)
    task8: Path | None = None
    teacher: Path | None = None
    texts: Sequence[Path] = ()
    taught: int = 0
    start_from: Path | None = None
    prune: float = 0.0
    # Left out of the fingerprint, so that other IRIs need no new training.
    predicates: Mapping[str, str] = field(default_factory=dict, repr=False)


def _network(recipe: Recipe, material: Material) -> RelationNetwork:
    torch.manual_seed(recipe.schedule.seed)
    architecture = Architecture(
        recipe.base,
        recipe.layers,
        material.relations,
        encoder_dropout=recipe.encoder_dropout,
        labels=material.labels,
        without=tuple(sorted(part.value for part in recipe.without)),
    )
    if recipe.schedule.published:
        network = starting.on_word_vectors(architecture, material.texts)
    else:
        network = starting.on_transformer(architecture)
    if recipe.start_from:
        starting.start_from(network, recipe.start_from)
    return network.to("cuda" if torch.cuda.is_available() else "cpu")


def training_data(recipe: Recipe, architecture: Architecture, material: Material, work: Path) -> TrainingData:
    tokenizer, taught = architecture.tokenizer(), []
    labelled, dev = (
        [to_example(sentence, tokenizer, architecture.relations) for sentence in part]
        for part in (material.sentences, material.dev_sentences)
    )
    marked, marked_dev = (
        [to_marked_pair(record, tokenizer, architecture.labels) for record in part]
        for part in (material.records, material.dev_records)
    )
    edges = sum(len(set(sentence.edges)) for sentence in material.sentences)
    if lost := edges - round(sum(example.targets.relations.sum() for example in labelled)):
        why = "an edge needs whole words, and a pair of head words to itself"
        log.warning("%d of %d edges are left out: %s", lost, edges, why)
    if recipe.teacher:
        teacher = RelationModel(open_folder(recipe.teacher))
        if not labelled or teacher.relations != list(architecture.relations):
            raise InputError(f"The teacher in {recipe.teacher} knows other relations than the labelled sentences have.")
        unlabelled = (sentence.text for sentence in CorpusReader(find_sources(recipe.texts), builtin_rules()))
        texts = choose_sentences(unlabelled, material.sentences + material.dev_sentences, recipe.taught)
        answers = zip(texts, teach(teacher, texts, work), strict=True)
        taught = [Example(split_words(text, tokenizer), scores) for text, scores in answers]
    mark_capitals([*labelled, *taught])
    return TrainingData(labelled, dev, marked, marked_dev, taught)


def train(recipe: Recipe, folder: Path, work: Path) -> Outcome:
    """Train into `folder`, which appears whole or not at all. A run with the same recipe and `work` folder resumes."""
    material = read_material(recipe.labelled, recipe.task8, extract_from_records=not recipe.schedule.published)
    predicates = checked_predicates(material.relations, recipe.predicates)
    network = _network(recipe, material)
    make_work_folder(work, for_model=folder)
    data = training_data(recipe, network.architecture, material, work)
    log.info("training on %s", ", ".join(f"{name} ({size:,})" for name, size in material.sizes))
    if recipe.prune:
        log.info("pruning the encoder")
        prune(network, [example.words for example in data.labelled or data.task8], recipe.prune)
    fingerprint = hashlib.blake2b(repr((recipe, material)).encode(), digest_size=6).hexdigest()
    epochs = fit(network, data, recipe.schedule, work / f"{fingerprint}.pt")
    with open_output_folder(folder) as draft:
        export(network, draft, sample=material.texts, task8=bool(material.records))
        names = {"predicates": predicates, "labels": material.labels}
        write_settings(draft, "relations", open_folder(draft).settings | names)
        outcome = Outcome(
            *epochs,
            statements=calibrate(draft, material.dev_sentences) if material.relations else None,
            macro_f1=score_marked(draft, material.dev_records) if material.dev_records else None,
        )
        card = model_card(network.architecture, recipe.schedule, material, open_folder(draft).settings, outcome)
        (draft / "MODEL_CARD.md").write_text(card, "utf-8")
    return outcome
