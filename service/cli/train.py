"""`train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from thermogait.service.cli import options
from thermogait.service.cli.described import Described, takes_recordings
from thermogait.service.cli.output import counted, note
from thermogait.service.errors import UsageError

if TYPE_CHECKING:
    from thermogait.models.scene.geometry import Optics
    from thermogait.service.site import Site

LEAST_REAL_PEOPLE = 5


@takes_recordings
def gait(
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the model.")],
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 1,
    people: Annotated[int, Option(min=200, max=20_000, help="Simulated walkers.")] = 8000,
    walks: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Also learn from real walks: a subfolder a person, five or more.",
        ),
    ] = None,
    folder: options.SiteFolder = None,
    *,
    described: Described,
) -> None:
    """Learn the view model: for a site's own camera mounts, or else the shipped one."""
    options.check_writable(out)
    site = options.site_if_any(folder)
    from thermogait.models.gait.training import Recipe, train
    from thermogait.service.cli.workers import spread
    from thermogait.service.labelled import read_labelled

    cameras, real = _mounted_cameras(site) if site else [], []
    if not walks and described != Described():
        raise UsageError(
            "Those options describe --walks. To fit a mount, give its site with --site."
        )
    note(f"Fitting {counted(len(cameras), 'camera mount')}." if cameras else "Fitting any camera.")
    if walks:
        _, view = described.view(site)
        for clips in read_labelled(walks, view, described.silhouettes, spread, note).values():
            if len(usable := [walk.periods for walk in clips.values() if walk.periods]) > 1:
                real.append(usable)
        if len(real) < LEAST_REAL_PEOPLE:
            raise UsageError(f"--walks needs {LEAST_REAL_PEOPLE} people with two good walks each.")
        note(f"Also learning from {sum(map(len, real))} real walks of {len(real)} people.")
    note(f"Simulating {people} people, which takes about {1 + people // 2000} min on two cores.")
    out.write_bytes(train(Recipe(seed, people, cameras), spread, real).to_bytes())
    note(f'Wrote {out}. To use it, set gait_model = "{out.absolute()}" in site.toml.')
    note("`evaluate` and `study changes` show whether it is better than the shipped one.")


def _mounted_cameras(site: "Site") -> "list[Optics]":
    from thermogait.models.scene.geometry import Geometry
    from thermogait.models.synthetic.population import usable_distances

    cameras = {name: camera.hints().optics for name, camera in site.settings.cameras.items()}
    if not all(optics.mount_height for optics in cameras.values()):
        note("Not every camera has a mount_height, so the model cannot be fitted to them.")
        return []
    for name, optics in cameras.items():
        if not len(usable_distances(Geometry(optics, 240, 320))):
            raise UsageError(
                f"Camera {name} sees a whole walker well at no distance. "
                "Check its mount_height, pitch and hfov."
            )
    return list(dict.fromkeys(cameras.values()))
