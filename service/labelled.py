"""A folder of people's recordings, for measuring accuracy or for training."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from thermogait.models.gait.periods import RecordedWalk
from thermogait.models.scene.geometry import Geometry
from thermogait.models.spread import Spread
from thermogait.service.errors import UsageError, UserError
from thermogait.service.recording import Recording, clips_by_person
from thermogait.service.settings import View


def read_labelled(
    root: Path, view: View, silhouettes: bool, spread: Spread, warn: Callable[[str], None]
) -> dict[str, dict[str, RecordedWalk]]:
    """Each person's walks, by the name of the clip. A clip that cannot be read is left out."""
    clips = [(name, clip) for name, own in clips_by_person(root).items() for clip in own]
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
