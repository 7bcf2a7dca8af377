"""`relight` and `train light`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.output import Failures, counted, note, progress
from thermogait.service.errors import UsageError, UserError

LEAST_PEOPLE, LEAST_LIGHTS = 3, 9


def relight(
    photo: Annotated[Path, Argument(metavar="PHOTO", help="Whose face to draw.")],
    like: Annotated[Path, Option(metavar="PATH", help="A photo whose light to copy, or a folder.")],
    out: Annotated[Path, Option(metavar="DIR", help="Pictures keep the names of --like, as PNG.")],
    bases: Annotated[int | None, Option(min=1, help="Lighting bases to use. Default: 20.")] = None,
    model: Annotated[Path | None, Option(metavar="FILE", help="From `train light`.")] = None,
    cropped: options.Cropped = False,
    folder: options.SiteFolder = None,
) -> None:
    """Draw the person in one photo under the light of others."""
    site = options.site_if_any(folder)
    from thermogait.drivers.photo import is_photo
    from thermogait.models.face import relighting
    from thermogait.service import pictures
    from thermogait.service.face_kit import face_kit, light_model
    from thermogait.service.folders import entries
    from thermogait.service.photos import only_face

    kit = face_kit(site)
    light = light_model(model) if model else kit.light
    if bases and bases > light.bases:
        raise UsageError(f"--bases can be at most {light.bases} with this model.")
    likes = list(filter(is_photo, entries(like))) if like.is_dir() else [like]
    targets = {out / f"{each.stem}.png": each for each in likes}
    if not likes or len(targets) < len(likes):
        raise UserError(f"{like} must hold photos, and no two of one name but for the ending.")
    if {each.resolve() for each in targets} & {each.resolve() for each in (photo, *likes)}:
        raise UsageError(f"--out {out} would overwrite the photos themselves. Name another folder.")
    person, failures = only_face(str(photo), kit.detector, cropped), Failures()
    out.mkdir(parents=True, exist_ok=True)
    with progress("Relighting", len(likes)) as advance:
        for done, (target, source) in enumerate(targets.items(), 1):
            with failures.noted():
                lamp = only_face(str(source), kit.detector, cropped)
                picture = relighting.relight(light, person, lamp, bases or min(20, light.bases))
                pictures.write_private(target, pictures.encoded(picture, ".png"))
            advance(done)
    note(f"The pictures are in {out}.")
    failures.exit()


def train_light(
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the model.")],
    root: Annotated[
        Path | None,
        Argument(
            metavar="DIR",
            help="A subfolder a person, and a file name a light. Default: our rendered heads.",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Of the rendered heads.")] = 1,
    cropped: options.Cropped = False,
    folder: options.SiteFolder = None,
) -> None:
    """Learn a lighting model: from your own photos, or else the shipped one."""
    options.check_writable(out)
    site = options.site_if_any(folder)
    from thermogait.service.pictures import write_private

    if root is None:
        from thermogait.models.face.training import train
        from thermogait.service.cli.workers import spread

        out.write_bytes(train(seed, spread).to_bytes())
    else:
        from thermogait.models.face.tensor import decompose
        from thermogait.service.face_kit import detector, light_model
        from thermogait.service.labelled import read_lights

        photos, present = read_lights(root, detector(site), cropped, note)
        lights, people = present.shape
        if people < LEAST_PEOPLE or lights < LEAST_LIGHTS:
            raise UserError(
                f"{LEAST_PEOPLE} people under {LEAST_LIGHTS} lights are needed, and {root} has "
                f"{people} under {lights}. Give one light the same file name in every subfolder."
            )
        missing = counted(int((~present).sum()), "photo")
        note(f"Learning from {people} people under {lights} lights, with {missing} missing.")
        model = replace(light_model(None), tensor=decompose(photos, present))
        write_private(out, model.to_bytes())
    note(f'Wrote {out}. To use it, set light_model = "{out.absolute()}" in site.toml.')
