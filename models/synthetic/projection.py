"""Draws figures as a camera sees them."""

import numpy as np

from thermogait.models.arrays import Floats, Ints, Pixels
from thermogait.models.kernel import kernel
from thermogait.models.scene.geometry import Geometry
from thermogait.models.synthetic.figure import Figure, Surface

DEFAULT_MOUNT_HEIGHT = 1.2  # metres
NEAREST = 0.3  # metres from the lens; nothing closer is drawn

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES)))
_NO_JITTER = np.zeros(1)


class Projection:
    """A figure's knots as ellipses in the picture, for each of its frames."""

    def __init__(
        self, figure: Figure, origin: Floats, axes: Floats, geometry: Geometry, roll: float = 0.0
    ) -> None:
        """`roll` is the degrees by which the camera is off level, unknown to its owner."""
        positions, self._radii, self._links = figure.arrays()
        mount = geometry.optics.mount_height or DEFAULT_MOUNT_HEIGHT
        cos, sin = np.cos(np.radians(roll)), np.sin(np.radians(roll))
        to_camera = geometry.axes.T @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        self._axes = axes @ to_camera
        self._seen = positions @ self._axes + ((origin - (0, mount, 0)) @ to_camera)[:, None]
        self._focal = geometry.focal
        depths = self._seen[:, self._links[:, :2], 2].sum(axis=2)
        depths[:, self._links[:, 2] == Surface.HOLE] = -np.inf
        self._far_to_near = np.argsort(-depths, axis=1)

    def depth(self, frame: int) -> float:
        return float(self._seen[frame, :, 2].mean())

    def draw(
        self, frame: int, canvas: Pixels, grow: float = 0.0, jitter: Floats = _NO_JITTER
    ) -> tuple[slice, slice]:
        """Paint each link's surface number, and return the part of the canvas that was touched.

        Outlines move out by `grow` pixels, and each row's ends by successive `jitter` values.
        """
        top, bottom, left, right = _draw(
            self._seen[frame], self._radii[frame], self._axes[frame], self._links,
            self._far_to_near[frame], self._focal, grow, jitter, canvas,
        )  # fmt: skip
        return np.s_[top : max(top, bottom), left : max(left, right)]


@kernel
def _draw(
    seen: Floats, radii: Floats, axes: Floats, links: Ints, order: Ints,
    focal: float, grow: float, jitter: Floats, canvas: Pixels,
) -> tuple[int, int, int, int]:  # fmt: skip
    rows, columns = canvas.shape
    sides = len(_DIRECTIONS)
    # The point of each ellipse that lies furthest in each direction.
    rims = np.empty((len(seen), sides, 2))
    for knot in range(len(seen)):
        depth = max(seen[knot, 2], NEAREST)
        u, v, scale = seen[knot, 0] / depth, seen[knot, 1] / depth, focal / depth
        uu = uv = vv = 0.0
        for axis in range(3):
            du = scale * radii[knot, axis] * (axes[axis, 0] - u * axes[axis, 2])
            dv = scale * radii[knot, axis] * (axes[axis, 1] - v * axes[axis, 2])
            uu, uv, vv = uu + du * du, uv + du * dv, vv + dv * dv
        for side in range(sides):
            cos, sin = _DIRECTIONS[side, 0], _DIRECTIONS[side, 1]
            du, dv = uu * cos + uv * sin, uv * cos + vv * sin
            reach = 1 / np.sqrt(du * cos + dv * sin + 1e-9)
            margin = grow if uu else 0.0
            rims[knot, side, 0] = columns / 2 + focal * u + du * reach + margin * cos
            rims[knot, side, 1] = rows / 2 + focal * v + dv * reach + margin * sin

    hull, starts, stops = np.empty((sides, 2)), np.empty(rows), np.empty(rows)
    top, bottom, left, right = rows, 0, columns, 0
    for link in order:
        a, b = links[link, 0], links[link, 1]
        if min(seen[a, 2], seen[b, 2]) < NEAREST:
            continue
        for side in range(sides):
            lead = (rims[a, side, 0] - rims[b, side, 0]) * _DIRECTIONS[side, 0]
            lead += (rims[a, side, 1] - rims[b, side, 1]) * _DIRECTIONS[side, 1]
            outer = a if lead > 0 else b
            hull[side, 0], hull[side, 1] = rims[outer, side, 0], rims[outer, side, 1]
        first = max(int(np.ceil(hull[3 * sides // 4, 1] - 0.5)), 0)
        end = min(int(np.ceil(hull[sides // 4, 1] - 0.5)), rows)
        for row in range(first, end):
            starts[row], stops[row] = columns, 0
        for side in range(sides):
            x0, y0, x1, y1 = hull[side - 1, 0], hull[side - 1, 1], hull[side, 0], hull[side, 1]
            slope = (x1 - x0) / (y1 - y0)
            low, high = int(np.ceil(min(y0, y1) - 0.5)), int(np.ceil(max(y0, y1) - 0.5))
            for row in range(max(low, first), min(high, end)):
                x = x0 + slope * (row + 0.5 - y0)
                starts[row], stops[row] = min(starts[row], x), max(stops[row], x)
        for row in range(first, end):
            start = max(int(starts[row] + jitter[row % len(jitter)] + 0.5), 0)
            stop = min(int(stops[row] + jitter[-1 - row % len(jitter)] + 0.5), columns)
            if start < stop:
                canvas[row, start:stop] = links[link, 2]
                top, bottom = min(top, row), max(bottom, row + 1)
                left, right = min(left, start), max(right, stop)
    return top, bottom, left, right
