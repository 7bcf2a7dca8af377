"""pydantic's faults in the words of someone who edits `site.toml`."""

import difflib
from collections.abc import Mapping
from typing import Any

from thermogait.service.settings.cameras import MOST_CORNERS
from thermogait.service.settings.section import Section


def explain(fault: Any, sections: Mapping[str, type[Section]]) -> str:
    """The sections are by name, and the whole file is the one with none."""
    place = [str(each) for each in fault["loc"]]
    key = ".".join(place)
    if fault["type"] == "extra_forbidden":
        known = list(
            sections["visible" if len(place) > 3 else "".join(place[:-1][:1])].model_fields
        )
        for section, kind in sections.items():
            if place[-1] in kind.model_fields:
                where = f"under [{section}]" if section in ("retention", "mqtt", "cluster") else ""
                if where or not section:
                    return f"{place[-1]} belongs {where or 'above the first [section]'}."
        if near := difflib.get_close_matches(place[-1].lower(), known, 1):
            return f"{key} is not a setting. Did you mean {near[0]}?"
        return f"{key} is not a setting. Here there are {', '.join(known)}."
    if (
        place[:1] == ["cameras"]
        and len(place) > 2
        and place[2] in ("zones", "ignore")
        and place[-1] != "[key]"
    ):
        area = "[[0, 0], [1, 0], [1, 0.5]]"
        example = f"ignore = [{area}]" if place[2] == "ignore" else f"zones.door = {area}"
        return (
            f"{'.'.join(place[:3])} must be like {example}: each area has 3 to {MOST_CORNERS} "
            "corners, in order around it, in shares of the picture from 0 to 1."
        )
    if fault["type"] == "model_type" and len(place) == 2:
        return f"[{place[0]}] needs a name, as in [{place[0]}.NAME]."
    if fault["type"] == "missing":
        return f"{key} is missing."
    if key == "timezone":
        return "timezone must be a name such as Europe/London."
    if place[-1:] == ["[key]"]:
        return f"the name {place[-2]!r} may hold only letters, digits, - and _."
    text = fault["msg"].removeprefix("Value error, ")
    return f"{key}: {text}." if key else f"{text}."
