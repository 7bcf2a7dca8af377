"""Areas of the picture, as polygons in shares of its sides. Feet decide who is in one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from thermogait.models.scene.silhouette import Silhouette

Polygon = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Zones:
    named: Mapping[str, Polygon] = field(default_factory=dict)
    ignored: Sequence[Polygon] = ()


def standing_in(polygon: Polygon, seen: Silhouette, rows: int, columns: int) -> bool:
    """By the even-odd rule."""
    x, y = seen.centre / columns, (seen.bottom - 0.5) / rows
    inside, (x0, y0) = False, polygon[-1]
    for x1, y1 in polygon:
        if (y0 > y) != (y1 > y) and x < x0 + (x1 - x0) * (y - y0) / (y1 - y0):
            inside = not inside
        x0, y0 = x1, y1
    return inside
