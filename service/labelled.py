"""A folder of people's recordings or photos, for measuring accuracy or for training."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from thermogait.drivers.photo import is_photo
from thermogait.models.arrays import Floats
from thermogait.models.face.chip import GRID, Face
from thermogait.models.face.finder import Detector
from thermogait.models.gait.periods import RecordedWalk
from thermogait.models.scene.geometry import Geometry
from thermogait.models.spread import Spread
from thermogait.service.errors import UsageError, UserError
from thermogait.service.folders import clips_in, entries, people_in
from thermogait.service.photos import only_face
from thermogait.service.recording import Recording
from thermogait.service.settings.cameras import View


def read_labelled(
    root: Path, view: View, silhouettes: bool, spread: Spread, warn: Callable[[str], None]
) -> dict[str, dict[str, RecordedWalk]]:
    """Each person's walks, by the name of the clip. A clip that cannot be read is left out."""
    clips = [(person.name, clip) for person in people_in(root) for clip in clips_in(person)]
    read = spread(partial(_main_walk, view, silhouettes), [clip for _, clip in clips], "Reading")
    people: dict[str, dict[str, RecordedWalk]] = {}
    originals: dict[str, str] = {}
    for (name, clip), walk in zip(clips, read, strict=True):
        if isinstance(walk, UsageError):
            raise walk
        if isinstance(walk, UserError):
            warn(f"{walk} Skipped.")
        elif walk.silhouettes and originals.setdefault(walk.digest, clip) != clip:
            warn(f"{clip}: it is the same walk as {originals[walk.digest]}. Skipped.")
        else:
            people.setdefault(name, {})[Path(clip).name] = walk
    return people


def _main_walk(view: View, silhouettes: bool, clip: str) -> RecordedWalk | UserError:
    """A clip in which nobody is found gives an empty walk, which counts as a miss."""
    try:
        walks = [passage.recorded() for passage in Recording(clip, view, silhouettes).passages()]
    except UserError as error:
        return error
    nobody = RecordedWalk(Geometry(view.hints().optics, 1, 1), [])
    return max(walks, key=lambda walk: sum(seen.area for seen in walk.silhouettes), default=nobody)


def read_photos(
    root: Path, detector: Detector, cropped: bool, warn: Callable[[str], None]
) -> dict[str, dict[str, Face | None]]:
    """Each person's faces, by the name of the photo; None where it does not give exactly one."""
    people: dict[str, dict[str, Face | None]] = {}
    for person in people_in(root):
        for photo in filter(is_photo, entries(person)):
            try:
                face = only_face(str(photo), detector, cropped)
            except UserError as error:
                face = None
                warn(str(error))
            people.setdefault(person.name, {})[photo.name] = face
    return people


def read_lights(
    root: Path, detector: Detector, cropped: bool, warn: Callable[[str], None]
) -> tuple[Floats, NDArray[np.bool]]:
    """(light, person, pixel), and which of those there are. A light is a name that two share."""
    people = [
        {Path(name).stem.casefold(): face.grid() for name, face in own.items() if face}
        for own in read_photos(root, detector, cropped, warn).values()
    ]
    counts = Counter(light for own in people for light in own)
    lights = sorted(light for light, count in counts.items() if count > 1)
    people = [own for own in people if own.keys() & lights]
    photos = np.zeros((len(lights), len(people), GRID[0] * GRID[1]), np.float32)
    for row, light in enumerate(lights):
        for column, own in enumerate(people):
            photos[row, column] = own[light].ravel() if light in own else 0
    return photos, np.asarray(photos.any(axis=2))
