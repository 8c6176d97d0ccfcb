"""From labelled files to a finished model folder."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pickle import UnpicklingError

import torch

from kgx.errors import InputError
from kgx.evaluation.labelled import LabelledSentence, read_labelled
from kgx.evaluation.scoring import Figures
from kgx.models.folder import open_folder
from kgx.models.relations import RelationModel
from kgx.models.words import split_words
from kgx.rulebook import builtin_rules
from kgx.text.reading import CorpusReader
from kgx.text.sources import find_sources
from kgx.training.onnx_export import base_tokenizer
from kgx.training.relations.calibration import calibrate
from kgx.training.relations.examples import Example, mark_capitals, read_task8, to_example
from kgx.training.relations.export import export
from kgx.training.relations.fit import Schedule, TrainingData, fit
from kgx.training.relations.network import Architecture, RelationNetwork
from kgx.training.relations.teaching import choose_sentences, teach

DEV_SENTENCES = 1000
TASK8_DEV_RECORDS = 800


@dataclass(frozen=True, kw_only=True)
class Recipe:
    labelled: Sequence[Path]
    base: str
    layers: int | None = None
    encoder_dropout: float = 0.0
    schedule: Schedule = field(default_factory=Schedule)
    task8: Path | None = None
    teacher: Path | None = None
    texts: Sequence[Path] = ()
    taught: int = 0
    start_from: Path | None = None


def split_dev(sentences: Sequence[LabelledSentence]) -> tuple[list[LabelledSentence], list[LabelledSentence]]:
    """Training and dev sentences. Dev comes from the uniformly drawn ones, if any are marked so."""
    pool = [index for index, sentence in enumerate(sentences) if sentence.uniform] or range(len(sentences))
    dev = set(random.Random(0).sample(pool, min(DEV_SENTENCES, len(pool) // 5)))
    return [s for index, s in enumerate(sentences) if index not in dev], [sentences[index] for index in sorted(dev)]


def training_data(
    recipe: Recipe, relations: Sequence[str], sentences: Sequence[LabelledSentence], work: Path
) -> TrainingData:
    tokenizer = base_tokenizer(recipe.base)
    labelled, dev = ([to_example(s, tokenizer, relations) for s in part] for part in split_dev(sentences))
    task8 = read_task8(recipe.task8, tokenizer) if recipe.task8 else []
    random.Random(0).shuffle(task8)
    taught = []
    if recipe.teacher:
        teacher = RelationModel(open_folder(recipe.teacher))
        if teacher.relations != list(relations):
            raise InputError(f"The teacher in {recipe.teacher} knows other relations than the labelled sentences have.")
        reader = CorpusReader(find_sources(recipe.texts), builtin_rules())
        texts = choose_sentences((sentence.text for sentence in reader), sentences, recipe.taught)
        answers = zip(texts, teach(teacher, texts, work), strict=True)
        taught = [Example(split_words(text, tokenizer), scores) for text, scores in answers]
    mark_capitals([*labelled, *taught])
    return TrainingData(labelled, dev, task8[min(TASK8_DEV_RECORDS, len(task8) // 10) :], taught)


def train(recipe: Recipe, folder: Path, work: Path) -> Figures:
    """Train into `folder` and return the dev figures. A run with the same recipe and `work` folder resumes."""
    sentences = [sentence for path in recipe.labelled for sentence in read_labelled(path)]
    relations = tuple(sorted({edge[1] for sentence in sentences for edge in sentence.edges}))
    if not relations:
        raise InputError("The labelled sentences have no edges to learn from.")
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(recipe.schedule.seed)
    architecture = Architecture(recipe.base, recipe.layers, relations, encoder_dropout=recipe.encoder_dropout)
    network = RelationNetwork(architecture).to("cuda" if torch.cuda.is_available() else "cpu")
    if recipe.start_from:
        try:
            network.load_state_dict(torch.load(recipe.start_from, map_location="cpu", mmap=True)["network"])
        except (OSError, RuntimeError, KeyError, UnpicklingError) as error:
            raise InputError(f"{recipe.start_from} is not a checkpoint with this encoder and relations.") from error
    fingerprint = hashlib.blake2b(repr((recipe, sentences)).encode(), digest_size=6).hexdigest()
    fit(network, training_data(recipe, relations, sentences, work), recipe.schedule, work / f"{fingerprint}.pt")
    export(network, folder, task8=bool(recipe.task8))
    return calibrate(folder, split_dev(sentences)[1])
