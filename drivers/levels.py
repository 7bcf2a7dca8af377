"""Decoded video to levels, in 16 bits if it has more than 8."""

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from thermogait.drivers.palette import Palette
from thermogait.drivers.protocol import Hints
from thermogait.models.arrays import Pixels


class Levels:
    """For one stream, whose first picture shows whether it is in false colour."""

    def __init__(self, hints: Hints) -> None:
        self._converter = VideoReformatter()  # a picture's own would be set up anew each time
        self._palette: Palette | None = None
        self._examined = hints.visible

    def of(self, picture: av.VideoFrame) -> Pixels:
        if picture.format.components[0].bits > 8:
            return self._convert(picture, "gray16le")
        if not self._examined:
            self._examined, self._palette = True, Palette.of(self._convert(picture, "bgr24"))
        if self._palette:
            return self._palette.levels(self._convert(picture, "bgr24"))
        return self._convert(picture, "gray")

    def _convert(self, picture: av.VideoFrame, form: str) -> Pixels:
        converted = self._converter.reformat(picture, format=form, threads=1).to_ndarray()
        return np.array(converted, np.uint16 if converted.itemsize == 2 else np.uint8)
