"""`kgx relate`."""

from pathlib import Path
from typing import Annotated

import typer

from kgx.cli.options import DeviceOption, ModelOption, OutputOption
from kgx.options import Device

EXAMPLES = """\b
Examples:
  kgx relate pairs.tsv
  echo "oak,tree" | kgx relate -
"""


def relate(
    pairs: Annotated[str, typer.Argument(metavar="PAIRS", help="Two terms a row, or - for standard input.")],
    output: OutputOption = None,
    device: DeviceOption = Device.AUTO,
    model: ModelOption = None,
) -> None:
    """Say whether the second term of each pair is broader, narrower, related or none of these.

    Rows out: term, term, relation, confidence.
    """
    from kgx.hierarchy import relating
    from kgx.hierarchy.term_lists import read_pairs
    from kgx.models.folder import choose_folder
    from kgx.models.runtime import usable_cores
    from kgx.models.skos import SkosModel
    from kgx.output import open_output, refuse_overwriting
    from kgx.text.sources import one_source

    source = one_source(pairs)
    refuse_overwriting(output, [source.path or Path("/dev/stdin")])
    with open_output(output) as stream:
        given = read_pairs(source)
        skos = SkosModel(choose_folder("skos", model or ()), device, usable_cores())
        for first, second, relation, confidence in relating.relate(skos, given):
            stream.write(f"{first}\t{second}\t{relation}\t{confidence:.2f}\n".encode())
