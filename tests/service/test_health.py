from thermogait.service.health import SILENCE, Health
from thermogait.service.processes import ROLES
from thermogait.service.wire import Heartbeat


def beat(role, pid=1, shard=0, shards=1, ready=True, frames=0, up=False):
    counts, cameras = (
        [(("frames_captured", "gate"), frames)],
        {"gate": None if up else "gone"} if role == "capture" else {},
    )
    return Heartbeat(
        role=role, shard=shard, shards=shards, pid=pid, ready=ready, counts=counts, cameras=cameras
    )


def test_counters_never_go_back_when_a_process_is_replaced():
    health = Health(["gate"])
    for pid, frames in ((1, 40), (1, 50), (2, 3)):
        health.hear(beat("capture", pid, frames=frames), 0)
    assert health.counts() == {("frames_captured", "gate"): 53}


def test_ready_needs_every_shard_of_every_role_to_be_heard_lately():
    health = Health(["gate"])
    for role in ROLES:
        health.hear(beat(role, shards=2 if role == "tracker" else 1, up=role == "capture"), 0)
    assert not health.status(0).ready
    health.hear(beat("tracker", shard=1, shards=2, ready=False), 0)
    assert not health.status(0).ready
    health.hear(beat("tracker", shard=1, shards=2), 0)
    assert health.status(0).ready
    assert health.status(0).cameras[0].up
    assert not health.status(SILENCE).ready
    assert not health.status(SILENCE).cameras[0].up
