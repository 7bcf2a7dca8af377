"""Looking for a face in the visible picture, only where the thermal one shows a head."""

from collections.abc import Sequence

import numpy as np

from thermogait.models.arrays import Floats, Pixels
from thermogait.models.face import finder
from thermogait.models.face.chip import LEAST_EYES_APART, Face
from thermogait.models.scene.geometry import Geometry
from thermogait.models.scene.silhouette import Flaw, Silhouette

INTERVAL = 0.2  # seconds between the visible frames that are used
SILENCE = 1.5  # seconds without one, after which nobody waits for a face
DARK = 24  # level that the brightest hundredth of a usable picture exceeds
# In heights of the body: the eyes' distance, which is 0.037 of a whole adult, and their place.
EYES_APART, CUT_OFF_EYES_APART, EYE_DROP, ASTRAY = (0.026, 0.08), 0.14, 0.075, 0.09
SEARCH_MARGIN = 1.6  # eye distances around that place, which a face takes up

Point = tuple[float, float, float, float]
"""One thing's column and row in the thermal picture, then in the visible one, as shares."""


def pairing(points: Sequence[Point]) -> Floats:
    """(2, 3), from thermal shares to visible ones. Raises ValueError if the points cannot tell."""
    if not points:
        return np.eye(2, 3)
    thermal, visible = np.hsplit(np.array(points, float), 2)
    if len(points) == 2 and abs(thermal[1] - thermal[0]).min() > 0.1:
        scale = (visible[1] - visible[0]) / (thermal[1] - thermal[0])
        matrix = np.column_stack((np.diag(scale), visible[0] - scale * thermal[0]))
    elif len(points) > 2 and np.linalg.svd(thermal - thermal.mean(axis=0))[1].min() > 0.05:
        matrix = np.linalg.lstsq(np.column_stack((thermal, np.ones(len(points)))), visible)[0].T
    else:
        raise ValueError("give two points that lie diagonally apart, or more that are not in a row")
    if min(matrix[0, 0], matrix[1, 1]) <= 0:
        raise ValueError("they show one picture mirrored or turned. Set flip or rotate first")
    return np.asarray(matrix)


def is_dark(picture: Pixels) -> bool:
    step = max(len(picture) // 24, 1)
    return bool(np.mean(picture[::step, ::step] > DARK) < 0.01)


class Lookout:
    def __init__(
        self, geometry: Geometry, points: Sequence[Point], detector: finder.Detector
    ) -> None:
        self._pairing = pairing(points) / (geometry.columns, geometry.rows, 1)
        self._detector = detector
        self._lit_at = -np.inf

    def working(self, time: float) -> bool:
        return time - self._lit_at < SILENCE

    def admit(self, picture: Pixels, time: float) -> bool:
        """Whether there is light enough."""
        lit = not is_dark(picture)
        self._lit_at = time if lit else -np.inf
        return lit

    def face_of(
        self, seen: Silhouette, moved: float, others: Sequence[Silhouette], picture: Pixels
    ) -> Face | None:
        """Their face, if it is good and can be nobody else's. They have `moved` columns since."""
        height, cut_off = seen.bottom - seen.top, seen.flaw is Flaw.CUT_OFF
        if seen.flaw not in (None, Flaw.CUT_OFF, Flaw.NOT_UPRIGHT) or seen.top <= 1:
            return None
        crown = seen.runs[seen.runs[:, 0] < seen.top + 0.1 * height].astype(float)
        if not len(crown):
            return None
        column = np.average(crown[:, 1:].mean(axis=1), weights=crown[:, 2] - crown[:, 1]) + moved
        row, astray = seen.top + EYE_DROP * height, ASTRAY * height * (2 if cut_off else 1)
        for other in others:
            if other.left - astray < column < other.right + astray and other.top < row + 2 * astray:
                return None

        to_pixels = self._pairing * np.array(picture.shape[::-1])[:, None]
        eyes, zoom = to_pixels @ (column, row, 1), to_pixels[1, 1]
        least = max(zoom * height * EYES_APART[0], LEAST_EYES_APART)
        most = zoom * height * (CUT_OFF_EYES_APART if cut_off else EYES_APART[1])
        reach = zoom * astray + SEARCH_MARGIN * most
        left, top = np.maximum(eyes - reach, 0).astype(int).tolist()
        right, bottom = np.maximum(eyes + reach, 0).astype(int).tolist()
        region = picture[top:bottom, left:right]
        if most <= least or min(region.shape) < 3 * least:
            return None
        found = finder.find(region, self._detector, least, most, finder.LEAST_EYES_APART / least)
        if len(found) != 1:
            return None
        spot = found[0].moved(left, top)
        if abs(eyes - spot[:2]).max() > zoom * astray:
            return None
        face = Face.at(picture, spot)
        return None if face.blemish else face
