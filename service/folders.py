"""Folders with one subfolder a person."""

from pathlib import Path

from thermogait.drivers.photo import is_photo
from thermogait.service.errors import UserError

MOST_PHOTOS = 20  # of one person; a folder with more pictures is a clip's frames
LEAST_FRAMES = 8


def entries(folder: Path) -> list[Path]:
    """All but what file managers and archivers leave behind."""
    litter = ("thumbs.db", "desktop.ini", "__macosx", ".")
    return sorted(each for each in folder.iterdir() if not each.name.lower().startswith(litter))


def people_in(root: Path) -> list[Path]:
    if not (found := list(filter(Path.is_dir, entries(root)))):
        raise UserError(f"{root} has no subfolders. Make one for each person, named after them.")
    return found


def holds_photos(folder: Path, cropped: bool, frames_described: bool) -> bool:
    """Whether a folder's own pictures are photos, and not the frames of one clip."""
    most = LEAST_FRAMES - 1 if frames_described else MOST_PHOTOS
    count = sum(map(is_photo, entries(folder)))
    return count > 0 and (cropped or count <= most)


def opened(sources: list[str], cropped: bool, frames_described: bool) -> list[str]:
    """With each folder of photos replaced by them."""
    found = []
    for source in sources:
        if Path(source).is_dir() and holds_photos(Path(source), cropped, frames_described):
            found += [str(each) for each in entries(Path(source)) if not each.is_dir()]
        else:
            found.append(source)
    return found


def clips_in(person: Path) -> list[str]:
    """Their clips, or else the folder itself, as the frames of one."""
    return [str(each) for each in entries(person) if not is_photo(each)] or [str(person)]


def sources_in(person: Path, cropped: bool, frames_described: bool) -> list[str]:
    """Their clips and their photos."""
    if holds_photos(person, cropped, frames_described):
        return opened([str(each) for each in entries(person)], cropped, frames_described)
    return opened(clips_in(person), cropped, frames_described)
