"""Alerts, webhooks and MQTT, against local receivers and mosquitto."""

import base64
import json
import re
import time
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import pytest
import standardwebhooks
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from peers import Receiver, mqtt_broker
from support import Service, eventually, records, store_event, thermogait
from thermogait.service.settings.sinks import Alert

DOCS = (Path(__file__).parents[2] / "docs/alerts.md").read_text()
SECRET = base64.b64encode(b"0123456789" * 3).decode()


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


def test_the_night_alert_of_the_docs_holds_across_midnight_and_summer_time(site, receiver):
    (site / "secrets/phone").write_text(f"json://{receiver.address}/phone\r\n")
    (site / "secrets/beat").write_text(f"http://{receiver.address}/beat\n")
    example = re.search(r"```toml\n(.*?)```", DOCS, re.DOTALL)[1]
    service = Service(site, {}, f'heartbeat_file = "secrets/beat"\n{example}')
    thermogait("alerts", "test", "--site", site)
    moments = {  # in UTC; London's clocks go forward on 31 March 2030, and back on 27 October
        "2030-03-30T21:59": None,
        "2030-03-30T22:00": "30 Mar 22:00",
        "2030-03-30T22:00:30": None,  # within the cooldown
        "2030-03-31T00:30": "31 Mar 00:30",
        "2030-03-31T04:59": "31 Mar 05:59",
        "2030-03-31T05:01": None,
        "2030-03-31T21:01": "31 Mar 22:01",
        "2030-10-27T05:30": "27 Oct 05:30",
        "2030-10-27T06:00": None,
        "2030-10-27T21:30": None,
        "2030-10-27T23:59": "27 Oct 23:59",
    }
    with service.running():
        store_event(site, "camera_up", datetime.fromisoformat("2030-03-30T23:00Z").timestamp())
        for moment in moments:
            store_event(site, at=datetime.fromisoformat(f"{moment}Z").timestamp(), still=b"jpeg")
        eventually(lambda: len(receiver.bodies("/phone")) >= 7)
        eventually(lambda: "/beat" in [path for path, _, _ in receiver.taken])
    test, *sent = receiver.bodies("/phone")
    assert test["attachments"]
    assert [each["message"][10:22] for each in sent] == list(filter(None, moments.values()))
    assert {each["title"] for each in sent} == {"Stranger at gate"}
    assert base64.b64decode(sent[0]["attachments"][0]["base64"]) == b"jpeg"


def test_a_night_belongs_to_the_day_on_which_it_begins():
    alert = Alert(notify_file="x", hours="22:00 – 6:00", days=["Fri"])  # noqa: RUF001
    covered = [
        (day, hour)
        for day in (3, 4, 5)
        for hour in (5, 12, 23)
        if alert.covers(datetime(2030, 1, day, hour))
    ]
    assert covered == [(4, 23), (5, 5)]


def test_alerts_keep_to_their_cameras_and_zones(site, receiver):
    (site / "secrets/phone").write_text(f"json://127.0.0.1:9/dead\njson://{receiver.address}/phone")
    alert = '[alerts.door]\nnotify_file = "secrets/phone"\ncameras = ["a"]\nzones = ["door"]'
    camera = 'source = "none"\nzones.door = [[0, 0], [1, 0], [1, 1]]'
    with Service(site, {"a": camera, "b": camera}, alert).running():
        eventually(lambda: receiver.bodies("/phone"))
        for name, zones in (("b", ["door"]), ("a", []), ("a", ["door"])):
            store_event(site, camera=name, zones=zones)
        eventually(lambda: len(receiver.bodies("/phone")) == 2)
    assert [each["title"] for each in receiver.bodies("/phone")] == [
        "Camera a is down",
        "Stranger at a",
    ]
    assert "In door" in receiver.bodies("/phone")[1]["message"]
    (site / "secrets/phone").write_text("hunter2")
    said = thermogait("alerts", "test", "--site", site, status=1).stderr
    assert "Apprise URLs" in said and "hunter2" not in said


def test_webhooks_are_signed_and_wait_through_a_refusal_and_a_restart(site, receiver):
    (site / "secrets/hook").write_text(SECRET)
    hook = f'[webhooks.door]\nurl = "http://{receiver.address}/hook"\nsecret_file = "secrets/hook"'
    service = Service(site, {}, hook)
    store_event(site)  # from before the sink was there
    with service.running():
        store_event(site)
        eventually(lambda: receiver.taken)
        receiver.status = 503
        store_event(site, at=time.time() - 100)
        eventually(lambda: receiver.refused > 1)
        assert service.metric("sink_backlog") == 1
    store_event(site)
    receiver.status = 200
    with service.running():
        eventually(lambda: len(receiver.taken) == 3)
    checked = [
        standardwebhooks.Webhook(SECRET).verify(body, head) for _, head, body in receiver.taken
    ]
    assert [(int(each["sequence"]), each["stale"]) for each in checked] == [
        (2, False),
        (3, True),
        (4, False),
    ]


@contextmanager
def subscribed(port, name):
    client, heard, ready = Client(CallbackAPIVersion.VERSION2, name, clean_session=False), [], []
    client.on_message = lambda _client, _data, message: heard.append(message)
    client.on_subscribe = lambda *_: ready.append(True)
    client.reconnect_delay_set(1, 1)
    client.connect("127.0.0.1", port)
    client.subscribe("#", 1)
    client.loop_start()
    eventually(lambda: ready)
    yield client, heard
    client.loop_stop()


def test_with_the_broker_down_for_a_minute_every_event_arrives_afterwards_in_order(site, tmp_path):
    broker, port = mqtt_broker(tmp_path)
    ana = records("people", "list", "--site", site)[0]["person_id"]
    thermogait("people", "set", "ana", "--name", "a/b#+", "--site", site)
    settings = f'name = "a/b#+"\n[mqtt]\nbroker = "mqtt://127.0.0.1:{port}"'
    service = Service(site, {"gate": 'source = "sim://?people=1,12"\nfps = 10'}, settings)

    def on(part):
        return [json.loads(each.payload) for each in heard if part in each.topic]

    with broker, subscribed(port, "home") as (home, heard), service.running():
        eventually(lambda: on("/events/match/gate"))
        assert (
            eventually(lambda: on(on("homeassistant/event/")[0]["state_topic"]))[0]["person"]
            == "a/b#+"
        )
        home.publish("homeassistant/status", "online")
        eventually(lambda: len(on("homeassistant/event/")) == 2)
        broker.process.terminate()
        broker.process.wait()
        store_event(site, "match", person_id=ana)
        time.sleep(60)
        assert len(service.heard("match", "unknown", "insufficient")) >= 9  # none was delayed
        broker.recover()
        last = int(records("events", "--site", site)[-1]["sequence"])
        eventually(lambda: int(on("/events/")[-1]["sequence"]) >= last)
        with subscribed(port, "late") as (_, retained):
            time.sleep(0.5)
    numbers = list(dict.fromkeys(int(event["sequence"]) for event in on("/events/")))
    assert numbers == list(range(1, len(numbers) + 1))
    assert {(e["stale"], e["data"]["person"]) for e in on("/events/match/")} == {
        (False, "a/b#+"),
        (True, "a/b#+"),
    }
    assert all("person" not in each for each in on("/entity") if each["event_type"] == "stale")
    assert {each.topic.rpartition("/")[2] for each in retained if each.retain} == {"availability"}
    assert re.fullmatch(r"thermogait/a_b__-\w{6}/availability", heard[0].topic)
