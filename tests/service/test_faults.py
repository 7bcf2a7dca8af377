"""The service through whatever its machine does to it."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import numpy as np
import pytest
import zmq

from isolation import mounted
from support import Service, eventually, records, thermogait
from thermogait.service import wire
from thermogait.service.site import Site
from thermogait.service.store.migrations import MIGRATIONS
from thermogait.service.store.people import People

DECISIONS = ("match", "unknown", "insufficient")


@pytest.fixture
def walkers(clips):
    return {"gate": f'source = "{clips["ana"]}"\nfps = 30\nloop = true'}


def none_lost(site, clips):
    """Ana passes once in each loop of her clip."""
    events = [e for e in records("events", "--site", site) if e["type"][11:] in DECISIONS]
    gaps = np.diff(sorted(event["data"]["first_seen"] for event in events))
    return len(gaps) > 1 and np.allclose(gaps, len(np.load(clips["ana"], "r")) / 30, atol=0.3)


def test_a_full_disk_and_a_locked_database_only_delay_decisions(site, tmp_path, clips, walkers):
    (tmp_path / "disk").mkdir()
    with mounted(tmp_path / "disk", 2**22) as disk:
        site = shutil.copytree(site, disk / "site")
        with Service(site, walkers).running() as service:
            with suppress(OSError):
                (disk / "filler").write_bytes(bytes(2**22))
            eventually(lambda: service.metric("store_errors_total") > 2)
            errors, heard = service.metric("store_errors_total"), len(service.heard("match"))
            (disk / "filler").unlink()
            eventually(lambda: len(service.heard("match")) > heard)
            with closing(sqlite3.connect(site / "site.db")) as other:
                other.execute("BEGIN IMMEDIATE")
                errors = service.metric("store_errors_total")
                eventually(lambda: service.metric("store_errors_total") > errors + 1)
                heard = len(service.heard("match"))
            eventually(lambda: len(service.heard("match")) > heard)
            assert service.metric("process_restarts_total") == 0
        assert none_lost(site, clips)


def test_a_damaged_database_stops_the_start_with_a_message_and_is_left_alone(site, walkers):
    Service(site, walkers)
    damaged = (site / "site.db").read_bytes()[:4096] + bytes(200_000)
    (site / "site.db").write_bytes(damaged)
    assert "Restore it from a backup" in thermogait("run", "--site", site, status=1).stderr
    assert (site / "site.db").read_bytes() == damaged


def test_garbage_on_every_socket_and_a_subscriber_that_never_reads_do_no_harm(
    site, walkers, monkeypatch
):
    monkeypatch.chdir(site)
    rng, doors = random.Random(0), [(zmq.DEALER, wire.REPORTS), (zmq.DEALER, wire.STATUS)]
    doors += [
        (zmq.PUB, each) for each in (wire.CONSOLE_PULSE, wire.SUPERVISOR_PULSE, wire.PREVIEWS)
    ]
    doors += [(zmq.XSUB, wire.FRAMES.format(shard=0))]
    envelope = wire.Envelope(serial=1, sent_at=0).encode()
    with Service(site, walkers).running() as service, zmq.Context() as context:
        context.linger, sockets = 0, []
        for kind, address in [*doors, (zmq.SUB, service.events), (zmq.SUB, doors[-1][1])]:
            sockets.append(socket := context.socket(kind))
            socket.connect(address)
        for deaf in sockets[-2:]:
            deaf.rcvhwm = 1
            deaf.subscribe(b"")
        time.sleep(0.5)
        for socket in sockets[:-2] * 40:
            parts = [
                rng.choice((b"", b"{}", b"[1", envelope, rng.randbytes(99)))
                for _ in range(rng.randint(1, 4))
            ]
            socket.send_multipart(parts)
        heard = len(service.heard("match"))
        eventually(lambda: len(service.heard("match")) > heard + 1)
        assert service.metric("bad_messages_total") > 80
        assert (
            service.metric("process_restarts_total") == service.metric("frames_dropped_total") == 0
        )
        context.destroy()


def test_a_clock_that_steps_restarts_nothing_and_loses_nothing(
    site, tmp_path, walkers, monkeypatch
):
    (clock := tmp_path / "clock").symlink_to("0")  # a link is read and replaced in one step
    (tmp_path / "sitecustomize.py").write_text(
        f"import os, time\ntime.time = lambda real=time.time: real() + int(os.readlink('{clock}'))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Service(site, walkers).running() as service:
        for step in (0, 86400, -86400):
            (tmp_path / "next").symlink_to(str(step))
            (tmp_path / "next").replace(clock)
            eventually(
                lambda step=step: any(
                    abs(e["data"]["settled_at"] - time.time() - step) < 2
                    for e in service.heard("match")
                )
            )
        assert (
            service.metric("process_restarts_total") == service.metric("frames_dropped_total") == 0
        )
    assert [event for _, event in service.received if event["type"].endswith("down")] == []


def test_a_broken_cache_is_rebuilt_and_none_is_needed(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "twice.py").write_text(
        "from thermogait.models.kernel import kernel\n"
        "twice = kernel(lambda x: 2 * x)\n"
        "print(twice(21), sum(twice.stats.cache_hits.values()))"
    )

    def run():
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "home")}
        return subprocess.check_output([sys.executable, tmp_path / "twice.py"], env=environment)

    with mounted(tmp_path):
        assert run() == b"42 0\n"
    assert [run(), run()] == [b"42 0\n", b"42 1\n"]
    for pattern in ("*.nbc", "*.nbi"):
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:40])
        assert [run(), run()] == [b"42 0\n", b"42 1\n"]


def test_sighup_applies_good_settings_refuses_bad_ones_and_leaves_other_cameras_be(
    site, clips, walkers
):
    other = f'source = "{clips["ben"]}"\nfps = 30\nloop = true'
    service, file = Service(site, walkers | {"old": other}), site / "site.toml"
    good = file.read_text().replace("cameras.old", "cameras.new")
    with service.running():
        for count, bad in enumerate(
            (
                good + "\nhvof = 1",
                good.replace(service.events, f"tcp://127.0.0.1:{service.http}"),
                'gait_model = "none"\n' + good,
            ),
            1,
        ):
            file.write_text(bad)
            service.processes[0].send_signal(signal.SIGHUP)
            eventually(lambda count=count: service.metric("settings_refused_total") == count)
        os.kill(service.pids()["matcher"], signal.SIGKILL)  # its successor has the old settings
        heard = len(service.heard("match"))
        eventually(lambda: len(service.heard("match")) > heard)

        file.write_text("false_match_rate = 0.05\n" + good)
        service.processes[0].send_signal(signal.SIGHUP)
        eventually(lambda: "new" in [e["data"]["camera"] for e in service.heard("match")])
        assert [each["name"] for each in service.status()["cameras"]] == ["gate", "new"]
    events = records("events", "--site", site)
    changes = [(e["type"][18:], e["data"]["camera"]) for e in events if "camera_" in e["type"]]
    assert sorted(changes) == [("down", "old"), ("up", "gate"), ("up", "new"), ("up", "old")]
    gate = [e["data"] for e in events if e["source"] == "/site/gate" and e["data"].get("person")]
    assert gate[-1]["threshold"] < gate[0]["threshold"]
    assert np.ptp(np.diff([each["first_seen"] for each in gate])) < 0.3


CHURN = """
import sys
from pathlib import Path
from thermogait.models.gait.view_model import ViewModel
from thermogait.service import enrolment, protection
from thermogait.service.recording import Recording
from thermogait.service.settings.cameras import View
from thermogait.service.site import Site
from thermogait.service.store import database as schema
from thermogait.service.store.people import People

site, model, released = Site.at(Path(sys.argv[1])), ViewModel.load(), schema.MIGRATIONS
material = enrolment.material_in(Recording(sys.argv[2], View(fps=30)), model)
print(flush=True)
while True:
    with site.database() as database:
        enrolment.enroll(database, model, "cy", material, enrolment.Terms("test"))
        protection.erase_person(site, database, "test", People(database).find("cy"))
    # A migration that ends in the format that it began in, so that it can be run again.
    schema.MIGRATIONS = (*released, "CREATE TABLE kept AS SELECT * FROM walks; DELETE FROM walks;"
        " INSERT INTO walks SELECT * FROM kept; DROP TABLE kept")
    with site.database() as database:
        database.run(f"PRAGMA user_version = {len(released)}")
    schema.MIGRATIONS = released
"""


def test_a_kill_during_an_enrolment_erasure_or_migration_leaves_the_site_whole(site, clips):
    rng = random.Random(0)
    for _ in range(10):
        with subprocess.Popen(
            [sys.executable, "-c", CHURN, site, clips["cy"]], stdout=subprocess.PIPE
        ) as churn:
            churn.stdout.readline()
            time.sleep(rng.uniform(0, 0.2))
            assert churn.poll() is None
            churn.kill()
        with closing(sqlite3.connect(site / "site.db")) as raw:
            raw.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        with Site.at(site).database() as database:
            assert database.value("PRAGMA integrity_check") == "ok"
            people = People(database)
            assert [each.name for each in people.all()] == sorted(people.names().values())
            assert people.names().keys() and {each.walks for each in people.all()} == {1}
            assert {"ana", "ben"} <= set(people.names().values())
        assert not list(site.glob("*.before-upgrade"))


def test_many_files_give_the_same_decisions_on_all_cores(site, clips):
    files = [clips["passers"], "missing.npy", clips["ana"]] * 30
    found = records("identify", *files, "--fps", 30, "--site", site, status=1)
    assert [each["person"] for each in found] == ["ben", None, "ana", "ana"] * 30
    assert len({each["track"] for each in found}) == len(found)
