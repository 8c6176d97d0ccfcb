"""The two outside tests of Shishaev et al. (2023), through `kgx relate`.

    python benchmarks/skos_paper.py EUROVOC_PAIRS TEXEVAL [OPTIONS OF KGX RELATE]

EUROVOC_PAIRS is a gzipped table of term, relation and target. TEXEVAL holds food_en.terms and science_en.terms.
The root test asks whether a term belongs under "food", or "science": half the terms are from the other list.
"""

import gzip
import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def relations(pairs: Sequence[tuple[str, str]], options: list[str]) -> list[str]:
    table = "term1\tterm2\n" + "".join(f"{first}\t{second}\n" for first, second in pairs)
    command = ["kgx", "relate", "-", *options]
    answers = subprocess.run(command, input=table, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return [line.split("\t")[2] for line in answers.splitlines()]


def eurovoc(path: Path, options: list[str]) -> None:
    rows = [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()[1:]]
    answers = relations([(row[0], row[2]) for row in rows], options)
    for relation in "broader", "related":
        found = [answer == relation for row, answer in zip(rows, answers, strict=True) if row[1] == relation]
        print(f"EuroVoc, {relation} links found\t{100 * sum(found) / len(found):.1f} of {len(found)}")


def roots(folder: Path, options: list[str]) -> None:
    lists = {
        root: sorted(
            {line.split("\t")[1] for line in (folder / f"{root}_en.terms").read_text("utf-8").splitlines()} - {root}
        )
        for root in ("food", "science")
    }
    size = min(map(len, lists.values()))
    terms = [(term, root) for root, listed in lists.items() for term in random.Random(0).sample(listed, size)]
    for root in lists:
        answers = relations([(term, root) for term, _ in terms], options)
        under = [home == root for (_, home), answer in zip(terms, answers, strict=True) if answer == "broader"]
        right = 100 * sum(under)
        figures = right / max(len(under), 1), right / size, 2 * right / (len(under) + size)
        print(f"under {root}, precision / recall / F1", " / ".join(f"{figure:.1f}" for figure in figures), sep="\t")


if __name__ == "__main__":
    eurovoc(Path(sys.argv[1]), sys.argv[3:])
    roots(Path(sys.argv[2]), sys.argv[3:])
