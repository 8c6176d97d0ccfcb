"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from kgx.options import Device

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write here, not to standard output.")
]
DeviceOption = Annotated[Device, typer.Option(case_sensitive=False, help="Where the models run.")]
ModelOption = Annotated[
    list[Path] | None,
    typer.Option("--model", metavar="DIR", help="Use this model folder; once for each kind of model."),
]
MinConfidenceOption = Annotated[
    float | None, typer.Option(metavar="P", min=0, max=1, help="Keep edges this sure, in place of the defaults.")
]
RulesOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Add the rule files in this folder.")]
