"""`kgx classify`."""

from pathlib import Path
from typing import Annotated

import typer

from kgx.cli.options import DeviceOption, ModelOption, OutputOption
from kgx.cli.progress import say
from kgx.errors import OutputError
from kgx.options import Device

EXAMPLES = """\b
Examples:
  kgx classify TEST_FILE.txt -o answers.txt --explain attention.html
  echo 'The <e1>storm</e1> caused a <e2>flood</e2>.' | kgx classify -
"""


def classify(
    sentences: Annotated[str, typer.Argument(metavar="SENTENCES", help="Task 8's lines, or - for standard input.")],
    output: OutputOption = None,
    explain: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Draw the model's attention and latent types.")
    ] = None,
    device: DeviceOption = Device.AUTO,
    model: ModelOption = None,
) -> None:
    """Label marked pairs with the 19 classes of SemEval-2010 Task 8, or with a trained model's own.

    If the file has labels too, the official macro-F1 goes to standard error.
    """
    from kgx import task8
    from kgx.evaluation.explaining import explanation_page
    from kgx.evaluation.marked import macro_f1
    from kgx.models.folder import choose_folder
    from kgx.models.relations import RelationModel
    from kgx.output import open_output, refuse_overwriting
    from kgx.text.sources import one_source

    if explain and (explain.suffix.lower() not in (".html", ".htm") or explain == output):
        raise OutputError(f"--explain writes a web page of its own: name it {explain.stem}.html, and -o otherwise.")
    source = one_source(sentences)
    for path in output, explain:
        refuse_overwriting(path, filter(None, [source.path]))
    records = task8.read_records(source)
    with open_output(output) as stream:
        relation_model = RelationModel(choose_folder("relations", model or ()), device)
        if explain:
            with open_output(explain) as page:
                page.write(explanation_page(relation_model, records).encode(errors="replace"))
        answers = task8.classify_all(relation_model, records)
        stream.writelines(f"{record.id}\t{answer}\n".encode() for record, answer in zip(records, answers, strict=True))
    labels = [record.label for record in records if record.label]
    if labels and len(labels) == len(records):
        say(f"Macro-F1 {macro_f1(labels, answers):.1f} on {len(records):,} sentences")
