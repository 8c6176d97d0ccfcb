"""Score `kgx arrange` on the TExEval-2 term lists: distinct lower-cased edges against the direct gold edges.

    python benchmarks/texeval.py FOLDER [OPTIONS OF KGX ARRANGE]

FOLDER holds NAME.terms (id, term) and NAME.taxo (id, term, hypernym) for each list.
"""

import subprocess
import sys
from pathlib import Path


def edges(text: str, first_column: int) -> set[tuple[str, ...]]:
    return {tuple(line.lower().split("\t")[first_column : first_column + 2]) for line in text.splitlines() if line}


def main(folder: Path, options: list[str]) -> None:
    print("list\tprecision\trecall\tF1")
    for terms in sorted(folder.glob("*.terms")):
        command = ["kgx", "arrange", str(terms), "-f", "tsv", *options]
        found = edges(subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout, 0)
        gold = edges(terms.with_suffix(".taxo").read_text("utf-8"), 1)
        right = 100 * len(found & gold)
        figures = right / len(found), right / len(gold), 2 * right / (len(found) + len(gold))
        print(terms.stem, *(f"{figure:.1f}" for figure in figures), sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
