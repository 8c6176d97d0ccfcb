"""`kgx classify`."""

from functools import partial
from typing import Annotated

import typer

from kgx.cli.options import DeviceOption, ModelOption, OutputOption
from kgx.cli.progress import say
from kgx.options import Device

EXAMPLES = """\b
Examples:
  kgx classify TEST_FILE.txt -o answers.txt
  echo 'The <e1>storm</e1> caused a <e2>flood</e2>.' | kgx classify -
"""


def classify(
    sentences: Annotated[str, typer.Argument(metavar="SENTENCES", help="Task 8's lines, or - for standard input.")],
    output: OutputOption = None,
    device: DeviceOption = Device.AUTO,
    model: ModelOption = None,
) -> None:
    """Label marked pairs with the 19 classes of SemEval-2010 Task 8.

    If the file has labels too, the official macro-F1 goes to standard error.
    """
    from kgx import task8
    from kgx.models.folder import choose_folder
    from kgx.models.relations import RelationModel
    from kgx.models.runtime import usable_cores
    from kgx.output import open_output, refuse_overwriting
    from kgx.parallel import ordered_map
    from kgx.text.sources import one_source

    source = one_source(sentences)
    refuse_overwriting(output, filter(None, [source.path]))
    records = task8.read_records(source)
    with open_output(output) as stream:
        relation_model = RelationModel(choose_folder("relations", model or ()), device)
        answers = list(ordered_map(partial(task8.classify, relation_model), records, usable_cores()))
        stream.writelines(f"{record.id}\t{answer}\n".encode() for record, answer in zip(records, answers, strict=True))
    labels = [record.label for record in records if record.label]
    if labels and len(labels) == len(records):
        say(f"Macro-F1 {task8.macro_f1(labels, answers):.1f} on {len(records):,} sentences")
