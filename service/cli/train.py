"""`train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from thermogait.service.cli import options
from thermogait.service.cli.output import note
from thermogait.service.errors import UsageError


def gait(
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the model.")],
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 1,
    people: Annotated[int, Option(min=200, max=20_000, help="Simulated walkers.")] = 4000,
    folder: options.SiteFolder = None,
) -> None:
    """Learn the view model from simulated walkers. The defaults rebuild the shipped one."""
    if out.is_dir() or not out.absolute().parent.is_dir():
        raise UsageError(f"--out must name a file in a folder that exists, and {out} does not.")
    from thermogait.models.gait.training import train
    from thermogait.service.cli.workers import spread

    out.write_bytes(train(seed, people, spread).to_bytes())
    note(f'Wrote {out}. To use it, set gait_model = "{out.absolute()}" in site.toml.')
