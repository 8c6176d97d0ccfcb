"""The model card that a trained folder gets, and the test that it reports."""

from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path

from kgx.hierarchy.placement import Taxonomy, place
from kgx.links import Links
from kgx.models.folder import ModelFolder
from kgx.models.skos import SkosModel
from kgx.options import Device, PairFeature
from kgx.training.relations.card import cell
from kgx.training.skos.vocabularies import Vocabulary


def placing_report(
    vocabulary: Vocabulary, leaves: Sequence[str], before: ModelFolder | None, after: ModelFolder
) -> str:
    if not leaves:
        return f"{vocabulary.name} has too few leaves to test the model on."
    terms = {leaf: vocabulary.labels[leaf] for leaf in leaves}
    rest = {concept: label for concept, label in vocabulary.labels.items() if concept not in terms}

    def figures(folder: ModelFolder) -> str:
        model = SkosModel(folder, Device.CPU)
        placed = place(model, terms, Taxonomy(rest, vocabulary.parents, model.embed(list(rest.values()))))
        right = [[parent.id in vocabulary.parents[leaf] for parent in placed[leaf]] for leaf in leaves]
        first, in_five = (sum(any(marks[:top]) for marks in right) / len(leaves) for top in (1, 5))
        return f"first for {first:.0%} and in the first five for {in_five:.0%}"

    return (
        f"Of {len(leaves)} leaves of {vocabulary.name}, held out until the last quarter of the run, the right parent "
        f"came {figures(after)}" + (f"; with the model it started from, {figures(before)}." if before else ".")
    )


def _named(given: str) -> str:
    """A folder's path is of no use to those who are given the model."""
    return cell(Path(given).name if Path(given).exists() else given)


def _count(links: Links) -> int:
    return sum(map(len, links.values()))


def model_card(
    vectors: str | None,
    base: str | None,
    features: Collection[PairFeature],
    seen: Sequence[Vocabulary],
    held_out: Sequence[Vocabulary],
    report: Sequence[str],
) -> str:
    if vectors:
        extras = f", with the features {', '.join(sorted(features))}" if features else ""
        network = f"It is the classifier of Shishaev et al. (2023) on word vectors from {_named(vectors)}{extras}."
    else:
        network = f"It started from {_named(base) if base else 'the SKOS model that comes with kgx'}."
    if held_out:
        rankers = "The rankers of parents were fitted on the held-out files."
    elif vectors or (base and not Path(base, "model.json").exists()):
        rankers = "The rankers of parents were fitted on the training files, so their confidences run high."
    else:
        rankers = "The calibration and the rankers of parents are those of that model."
    rows = [
        f"| {cell(v.name)}{note} | {len(v.labels):,} | {_count(v.parents):,} | {_count(v.related) // 2:,} |"
        for group, note in ((seen, ""), (held_out, " (held out)"))
        for v in group
    ]
    lines = [
        "# A kgx SKOS model",
        "",
        f"Made by `kgx train skos`, version {version('kgx-extract')}. {network} {rankers}",
        "",
        "| file | terms | broader links | related links |",
        "|---|---|---|---|",
        *rows,
        "",
        " ".join(report),
    ]
    return "\n".join(lines) + "\n"
