"""`run`, `status`, and each process alone."""

import importlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from thermogait.service.cli.options import Json, SiteFolder, open_site
from thermogait.service.cli.output import emit, note
from thermogait.service.errors import UsageError, UserError
from thermogait.service.processes import ROLES


def run(folder: SiteFolder = None) -> None:
    """Run the whole service until Ctrl-C or SIGTERM. SIGHUP applies a changed site.toml."""
    from thermogait.service.supervisor import supervise

    site = open_site(folder)
    if not site.settings.cameras:
        note("The site has no camera yet. Add one to site.toml, and send SIGHUP or restart.")
    supervise(site)


def edge(folder: Annotated[Path, Option("--site", metavar="DIR")]) -> None:
    """Run an edge's cameras. Nomad starts this."""
    from thermogait.service.nomad import unpack_edge
    from thermogait.service.supervisor import supervise

    supervise(unpack_edge(folder))


def status(folder: SiteFolder = None, as_json: Json = False) -> None:
    """Show the running service's processes and cameras."""
    from thermogait.service.status import ask

    site = open_site(folder)
    site.enter()
    found = ask()
    if found is None:
        raise UserError(f"The service is not running on {site.folder}. Start it with `run`.")
    lines = ["ready" if found.ready else "not ready"]
    lines += [
        f"  {each.role:10}  pid {each.pid}" + (f" on {each.edge}" if each.edge else "")
        for each in found.processes
    ]
    lines += [
        f"  camera {each.name} is {'up' if each.up else f'down: {each.reason}'}"
        for each in found.cameras
    ]
    emit(found.model_dump(), as_json, "\n".join(lines))


def alone(role: str) -> Callable[..., None]:
    def sharded(
        folder: SiteFolder = None,
        shard: Annotated[int, Option(min=0, help="Which share of the cameras, from 0.")] = 0,
        shards: Annotated[int, Option(min=1, help="How many shares there are.")] = 1,
    ) -> None:
        from thermogait.service.processes.process import Process

        if shard >= shards:
            raise UsageError("--shard counts from 0, so it must be less than --shards.")
        with closing(Process(open_site(folder), role, shard, shards)) as process:
            importlib.import_module(f"thermogait.service.processes.{role}").serve(process)

    def single(folder: SiteFolder = None) -> None:
        sharded(folder)

    return sharded if ROLES[role].sharded else single
