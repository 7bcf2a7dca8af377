import json
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from support import records
from thermogait.service import enrolment
from thermogait.service.errors import UserError
from thermogait.service.recording import Recording
from thermogait.service.settings.cameras import View
from thermogait.service.site import Site
from thermogait.service.store import database as schema
from thermogait.service.store.events import EventLog
from thermogait.service.store.people import People, clean_name
from thermogait.service.store.walks import Walks


@pytest.fixture
def database(site):
    with closing(Site.at(site).database()) as opened:
        yield opened


def test_a_repeated_key_stores_nothing_and_leaves_no_gap(database):
    log = EventLog(database)
    with database.transaction():
        stored = [log.append(key, "camera_up", "/site/gate", {"camera": "gate"}) for key in "aab"]
    assert stored == [True, False, True]
    assert [int(event["sequence"]) for event in log.since(0)] == [1, 2]
    assert [int(event["sequence"]) for event in log.since(1)] == [2]


def test_an_event_holds_no_name_until_it_is_read(database):
    log, data = EventLog(database), {"person": "ana", "person_id": People(database).find("ana")}
    with database.transaction():
        log.append("track", "match", "/site/gate", data)
    assert "ana" not in database.value("SELECT data FROM events")
    assert next(log.since(0))["data"] == data


def test_an_enrolment_that_fails_midway_stores_nothing(database, model, clips):
    new, taken = (
        enrolment.material_in(Recording(str(clips[name]), View(fps=30)), model).walks
        for name in ("cy", "ana")
    )
    before = People(database).all(), People(database).state(), People(database).names()
    with pytest.raises(UserError, match="already enrolled as ana"):
        enrolment.enroll(
            database, model, "cy", enrolment.Material(new + taken), enrolment.Terms("form 2")
        )
    assert (People(database).all(), People(database).state(), People(database).names()) == before


def test_a_new_model_needs_no_new_enrolment(database, model):
    before = Walks(database, model).embeddings()
    after = Walks(database, replace(model, basis=-model.basis)).embeddings()
    assert before.keys() == after.keys()
    for person, (walk,) in before.items():
        assert np.allclose(after[person][0].vectors, -walk.vectors, atol=0.05)


def test_an_expired_person_leaves_the_gallery(database, model):
    people = People(database)
    ana, state = people.find("ana"), people.state()
    people.set_expiry(ana, 1.0)
    assert not people.may_be_named(ana)
    assert people.state() != state
    assert list(Walks(database, model).embeddings()) == [people.find("ben")]


def test_a_newer_format_is_refused(site, database):
    database.run("PRAGMA user_version = 999")
    with pytest.raises(UserError, match="newer"):
        Site.at(site).database()


def test_a_migration_keeps_what_is_stored_or_else_changes_nothing(site, monkeypatch):
    released = schema.MIGRATIONS
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, "DELETE FROM walks; no such statement"))
    with pytest.raises(schema.sqlite3.OperationalError):
        Site.at(site).database()
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, "ALTER TABLE people ADD note TEXT"))
    with closing(Site.at(site).database()) as database:
        assert [person.walks for person in People(database).all()] == [1, 1]
        assert database.value("PRAGMA user_version") == len(released) + 1
    assert not list(site.glob("*before-upgrade*"))


def test_only_the_owner_can_read_the_database(enrolled_once):
    assert (enrolled_once / "site.db").stat().st_mode & 0o077 == 0


def test_a_name_is_the_same_however_it_was_typed():
    assert clean_name(" Jose\u0301\u00a0 李 ") == "José 李"
    with pytest.raises(UserError):
        clean_name("ana\x1b[2J")


def test_a_site_of_format_1_opens_whole(site, clips, model, monkeypatch):
    before = records("identify", clips["passers"], "--fps", 30, "--site", site)
    (site / "site.db").rename(site / "new.db")
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:1])
        with closing(schema.Database(site / "site.db")) as old:
            old.run("ATTACH ? AS new", str(site / "new.db"))
            for table in ("people", "walks", "embeddings"):
                old.run(f"INSERT INTO main.{table} SELECT * FROM new.{table}")
            old.run(
                "INSERT INTO main.events SELECT 1, 'E', 'K', 'match', '/site/gate', ?, id, 1, ?"
                " FROM main.people WHERE name = 'ben'",
                time.time(),
                json.dumps(before[0] | {"camera": "gate", "person": None}),
            )
    after = records("identify", clips["passers"], "--fps", 30, "--site", site)
    assert [each["candidates"] for each in after] == [each["candidates"] for each in before]
    assert [event["data"]["person"] for event in records("events", "--site", site)] == ["ben"]
    assert [each["walks"] for each in records("people", "list", "--site", site)] == [1, 1]
