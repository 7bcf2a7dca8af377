"""What Home Assistant needs in order to find a site through MQTT."""

from collections.abc import Iterable, Iterator
from typing import Any

from thermogait.service.settings.cameras import VISIBLE
from thermogait.service.store.events import DECISIONS, Event, kind_of

EVENT_TYPES = [*DECISIONS, "lingering", "camera_tampered", "stale"]


def configs(
    site: str, node: str, prefix: str, cameras: Iterable[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """One device, with a connectivity sensor for each camera and an event for each thermal one."""
    shared = {
        "device": {"identifiers": [node], "name": site, "manufacturer": "thermogait"},
        "availability_topic": f"{prefix}/availability",
    }
    for camera in cameras:
        key = camera.replace(".", "--")
        yield (
            f"binary_sensor/{node}/{key}/config",
            shared
            | {
                "name": f"{camera} camera",
                "unique_id": f"{node}-{key}-up",
                "device_class": "connectivity",
                "state_topic": f"{prefix}/cameras/{camera}/availability",
                "payload_on": "online",
                "payload_off": "offline",
            },
        )
        if not camera.endswith(VISIBLE):
            yield (
                f"event/{node}/{key}/config",
                shared
                | {
                    "name": camera,
                    "unique_id": f"{node}-{key}",
                    "state_topic": f"{prefix}/cameras/{camera}/entity",
                    "event_types": EVENT_TYPES,
                },
            )


def state(event: Event, stale: bool) -> dict[str, Any]:
    """An old event has a type of its own and no name, so that no automation acts on it."""
    if stale:
        return {"event_type": "stale", "was": kind_of(event), "time": event["time"]}
    facts = {key: event["data"].get(key) for key in ("person", "score", "reason", "zones")}
    return {"event_type": kind_of(event), "time": event["time"], **facts}
