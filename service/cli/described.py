"""The options that describe a recording, for every command that reads one."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from thermogait.service.errors import UsageError

if TYPE_CHECKING:
    from thermogait.service.recording import Recording
    from thermogait.service.settings.cameras import View
    from thermogait.service.site import Site

    Recordings = tuple[str | None, Callable[..., Recording]]

_option = partial(Option, rich_help_panel="The recording")


@dataclass(frozen=True)
class Described:
    camera: Annotated[
        str | None,
        _option(
            metavar="NAME", help="Take the rest from this camera. Implied if there is only one."
        ),
    ] = None
    fps: Annotated[float | None, _option(help="Frame rate, for files with no timestamps.")] = None
    hfov: Annotated[
        float | None, _option(help="Horizontal field of view in degrees. Default: 50.")
    ] = None
    mount_height: Annotated[float | None, _option(help="The camera's height in metres.")] = None
    pitch: Annotated[float | None, _option(help="Degrees by which the camera looks down.")] = None
    rotate: Annotated[int | None, _option(help="Degrees clockwise: 0, 90, 180 or 270.")] = None
    flip: Annotated[bool | None, _option("--flip/--no-flip", help="Mirror it, after rotating.")] = (
        None
    )
    silhouettes: Annotated[bool, _option("--silhouettes", help="The frames are already masks.")] = (
        False
    )

    cropped: Annotated[bool, _option("--cropped", help="The photos show the face alone.")] = False
    visible: Annotated[
        str | None, _option(metavar="VIDEO", help="The paired recording in visible light.")
    ] = None

    @property
    def of_frames(self) -> bool:
        """Whether the user has spoken of frames, so that a few pictures are no photos."""
        return self.silhouettes or self.fps is not None

    def recordings(self, site: "Site | None", sources: Sequence[str]) -> "Recordings":
        """The camera's name, and what makes a recording of a source. Photos need no camera."""
        from thermogait.drivers.photo import is_photo
        from thermogait.service.face_kit import detector
        from thermogait.service.recording import Recording
        from thermogait.service.settings.cameras import View, Visible

        clips = sum(not is_photo(Path(source)) for source in sources)
        if self.visible is not None and (clips != 1 or not self.visible.strip()):
            raise UsageError(
                "--visible takes a video, and goes with exactly one thermal recording."
            )
        name, view = self.view(site) if clips else (None, View())
        visible = None
        if self.visible:
            own = site.camera(name).visible if site and name else None
            visible = (own or Visible(source=self.visible)).model_copy(
                update={"source": self.visible}
            )
            visible.beside(view)
        make = partial(
            Recording,
            view=view,
            silhouettes=self.silhouettes,
            visible=visible,
            detector=detector(site) if visible else None,
        )
        return name, make

    def view(self, site: "Site | None") -> "tuple[str | None, View]":
        """The camera that the recording is from, if known, and its settings under these options."""
        from pydantic import ValidationError

        from thermogait.service.settings.cameras import View

        cameras, camera = site.settings.cameras if site else {}, self.camera
        names = ", ".join(cameras) or "none"
        if camera is None and len(cameras) == 1:
            (camera,) = cameras
        if camera is None and cameras and self.hfov is None:
            raise UsageError(
                f"Say which camera this is from with --camera ({names}), or give --hfov."
            )
        if camera is not None and site is None:
            raise UsageError("--camera needs a site. Name one with --site.")
        chosen = site.camera(camera).model_dump() if site and camera is not None else {}
        chosen |= {key: value for key, value in asdict(self).items() if value is not None}
        try:
            return camera, View(**{key: chosen[key] for key in chosen.keys() & View.model_fields})
        except ValidationError as error:
            fault = error.errors()[0]
            raise UsageError(
                f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}."
            ) from error


def takes_recordings(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each field of the command's `described` parameter as an option of its own."""
    own, shared = inspect.signature(command), inspect.signature(Described).parameters
    parameters = [
        *(each for each in own.parameters.values() if each.name != "described"),
        *shared.values(),
    ]

    @wraps(command)
    def gathered(**values: Any) -> None:
        described = Described(**{name: values.pop(name) for name in shared})
        command(**values, described=described)

    gathered.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
