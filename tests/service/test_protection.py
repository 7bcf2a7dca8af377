"""Retention, erasure, backup and restore."""

import time

import pytest

from support import Service, holders, records, store_event, thermogait
from thermogait.service import protection
from thermogait.service.site import Site
from thermogait.service.store.events import EventLog
from thermogait.service.store.people import People

DAY = 86400


@pytest.fixture
def database(site):
    with Site.at(site).database() as opened:
        yield opened


def aged(site, database, *days):
    for sequence, age in enumerate(days, 1):
        store_event(site, still=b"still-%d" % sequence)
        for table in ("events", "stills"):
            statement = f"UPDATE {table} SET time = ? WHERE sequence = ?"
            database.run(statement, time.time() - age * DAY, sequence)


def kept(database):
    log = EventLog(database)
    return {int(e["sequence"]): bool(log.still(int(e["sequence"]))) for e in log.since(0)}


def test_retention_removes_what_is_due_unless_it_is_held(site, database):
    aged(site, database, 40, 40, 10, 1)
    database.run("UPDATE events SET held = 1 WHERE sequence = 2")
    for name, days in (("ana", 31), ("ben", 1)):
        People(database).set_expiry(People(database).find(name), time.time() - days * DAY)
    protection.sweep(Site.at(site), database)
    assert len(kept(database)) == 4  # what a site had before it had retention gets its full time

    database.run("UPDATE site SET retained_from = 0")
    protection.sweep(Site.at(site), database)
    assert kept(database) == {2: True, 3: False, 4: True, 5: False}
    assert list(People(database).names().values()) == ["ben"]
    assert holders(site, b"still-1", b"still-3") == []
    assert "Events 1 to 1 have been removed" in thermogait("events", "--site", site).stderr


def test_a_clock_that_jumps_years_ahead_does_not_empty_the_log(site, database, monkeypatch):
    aged(site, database, 2)
    database.run("UPDATE site SET retained_from = 0")
    later = time.time() + 3650 * DAY
    monkeypatch.setattr(protection.time, "time", lambda: later)
    for _ in range(10):
        protection.sweep(Site.at(site), database)
    assert kept(database) == {1: True}


@pytest.mark.parametrize("damaged", [False, True])
def test_a_restore_brings_back_all_but_what_was_erased_since(site, tmp_path, clips, damaged):
    thermogait("people", "set", "ana", "--name", "Anastasia", "--site", site)
    thermogait("tokens", "add", "old", "--site", site)
    with Site.at(site).database() as database:
        aged(site, database, 3, 1)
    with Service(site, {}).running():
        thermogait("backup", tmp_path / "copy.db", "--site", site)
        refused = thermogait("restore", tmp_path / "copy.db", "--yes", "--site", site, status=1)
        assert "is running" in refused.stderr
    log = records("events", "--site", site)[0]["log"]
    thermogait("people", "erase", "Anastasia", "--yes", "--site", site)
    thermogait("tokens", "remove", "old", "--site", site)
    until = time.strftime("%F %R", time.localtime(time.time() - 2 * DAY))
    thermogait("erase-events", "--from", "2001-01-01", "--to", until, "--yes", "--site", site)
    assert (
        "is damaged"
        in thermogait("restore", clips["ana"], "--yes", "--site", site, status=1).stderr
    )
    if damaged:
        (site / "site.db").write_bytes(b"rubbish" * 1000)

    thermogait("restore", tmp_path / "copy.db", "--yes", "--site", site)
    events = records("events", "--site", site)
    assert [(int(e["sequence"]), e["type"][11:]) for e in events] == [
        (2, "unknown"),
        (3, "person_erased"),
    ]
    assert events[0]["log"] != log
    assert holders(site, b"Anastasia", b"still-1") == []
    assert records("tokens", "list", "--site", site) == []
    found = records("identify", clips["passers"], "--fps", 30, "--site", site)
    assert [each["person"] for each in found] == ["ben", None, None]


def test_another_sites_backup_goes_only_into_an_empty_site(site, tmp_path):
    thermogait("init", other := tmp_path / "other", "--purpose", "Test")
    for name, source in (("empty.db", other), ("full.db", site)):
        thermogait("backup", tmp_path / name, "--site", source)
    refused = thermogait("restore", tmp_path / "empty.db", "--yes", "--site", site, status=1)
    assert "another site" in refused.stderr
    assert (
        "no erasures.log"
        in thermogait("restore", tmp_path / "full.db", "--yes", "--site", other).stderr
    )
    assert (
        records("people", "list", "--site", other)
        == records("people", "list", "--site", site)
        != []
    )
