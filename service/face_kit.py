"""The face models that a site names, from its folder or from huggingface.co."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import cv2

from thermogait.models.face import finder
from thermogait.models.face.embedder import Embedder
from thermogait.models.face.gallery import FaceKit
from thermogait.models.face.lighting import SHIPPED, LightModel
from thermogait.service.errors import UsageError
from thermogait.service.site import DOWNLOADS, Site

HUB = "hf://"
Loaded = TypeVar("Loaded")


def face_kit(site: Site | None) -> FaceKit:
    if site is None:
        return FaceKit(light_model(None))
    own = site.settings.light_model
    embedder = _network(site, "face_embedder", Embedder, "SFace")
    return FaceKit(light_model(site.folder / own if own else None), detector(site), embedder)


def detector(site: Site | None) -> finder.Detector:
    return (site and _network(site, "face_detector", finder.yunet, "YuNet")) or finder.cascade


def light_model(path: Path | None) -> LightModel:
    try:
        return LightModel.load(path or SHIPPED)
    except OSError as error:
        raise UsageError(f"Cannot read the lighting model, {path}: {error.strerror}.") from error
    except (ValueError, LookupError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise UsageError(
            f"{path} is no lighting model of this version. Make one with `thermogait train light`."
        ) from error


def _network(site: Site, setting: str, load: Callable[[Path], Loaded], kind: str) -> Loaded | None:
    named: str | None = getattr(site.settings, setting)
    if named is None:
        return None
    path = _download(site, setting, named) if named.startswith(HUB) else site.folder / named
    if path.is_dir() and len(inside := list(path.glob("*.onnx"))) == 1:
        (path,) = inside
    if not path.is_file():
        raise UsageError(f"The {setting}, {path}, is neither a file nor a folder with one .onnx.")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        return load(path)
    except cv2.error as error:
        raise UsageError(f"The {setting}, {path}, is not an ONNX model like {kind}.") from error


def _download(site: Site, setting: str, named: str) -> Path:
    """Once; from then on the site needs no network."""
    parts = named.removeprefix(HUB).split("/")
    if len(parts) < 3 or not all(parts) or ".." in parts:
        raise UsageError(f"The {setting} must be like {HUB}OWNER/MODEL/FILE.onnx.")
    path = site.folder.joinpath(DOWNLOADS, *parts)
    if not path.exists():
        from huggingface_hub import hf_hub_download

        folder = site.folder.joinpath(DOWNLOADS, *parts[:2])
        try:
            hf_hub_download("/".join(parts[:2]), "/".join(parts[2:]), local_dir=folder)
        except Exception as error:  # its errors and those of its HTTP client share no base
            raise UsageError(
                f"Cannot download the {setting}, {named} ({type(error).__name__}). "
                f"Check its name, or fetch it elsewhere and put it at {path}."
            ) from error
    return path
