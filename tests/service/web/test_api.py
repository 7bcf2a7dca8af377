"""The HTTP API of a running service."""

import csv
import io
import json
import re
import ssl
import subprocess
import threading
import time
import zipfile

import httpx2
import pytest
import trustme

from support import PROGRAM, Service, eventually, records, store_event, thermogait
from thermogait.service.client import follow
from thermogait.service.web.app import ROUTERS

PASSWORD = "correct horse é"
ROUTES = [
    (method, re.sub(r"{\w+}", "1", route.path))
    for router in ROUTERS
    for route in router.routes
    for method in route.methods
] + [("GET", "/api/openapi.json"), ("GET", "/static/app.js")]


@pytest.fixture
def service(site):
    thermogait("users", "add", "guard", "--site", site, input=f"{PASSWORD}\r\n")
    with Service(site, {}).running() as running:
        yield running


def test_without_credentials_every_route_but_two_refuses_and_viewers_only_review(service):
    store_event(service.site)
    nobody, viewer, wrong = service.client(), service.client("viewer"), service.client()
    wrong.headers["Authorization"] = "Bearer tg_wrong"
    assert len(ROUTES) > 25
    for client in (nobody, wrong):
        answered = [
            path for method, path in ROUTES if client.request(method, path).status_code != 401
        ]
        assert sorted(answered) == ["/healthz", "/metrics"]
    changes = {
        (method, path): viewer.request(method, path, json={"review": "rejected"}).status_code
        for method, path in ROUTES
        if method != "GET"
    }
    assert {route: status for route, status in changes.items() if status != 403} == {
        ("PUT", "/api/events/1/review"): 204,
        ("DELETE", "/api/session"): 204,
        ("POST", "/sign-in"): 401,
    }
    for path in ("/api/audit", "/api/audit.csv", "/api/people/1/export", "/api/sitting"):
        assert viewer.get(path).status_code == 403
    assert viewer.get("/api/reviews").json()["unknown"] == {"confirmed": 0, "rejected": 1}
    assert "/api/stream" in viewer.get("/api/openapi.json").json()["paths"]


def test_sessions_resist_other_sites_guessing_and_large_bodies(service):
    store_event(service.site)
    browser, form = service.client(), {"name": "Guard", "password": PASSWORD}
    cookie = browser.post("/sign-in", data=form).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie

    def review(**headers):
        return browser.put("/api/events/1/review", json={"review": "confirmed"}, headers=headers)

    assert review(Origin=service.url).status_code == 204
    assert review(Origin="http://127.0.0.1:1").status_code == 403
    assert review(Origin="null").status_code == 403
    assert browser.get("/api/events", headers={"Host": "rebound.example"}).status_code == 421
    assert browser.post("/sign-in", content=b"x" * 20_000).status_code == 413
    assert browser.post("/sign-in", content=iter([b"x"])).status_code == 411
    assert (
        browser.get("/metrics", headers={"Cookie": "", "X-Forwarded-For": "192.0.2.1"}).status_code
        == 401
    )

    guesses = [service.client().post("/sign-in", data=form | {"password": "no"}) for _ in range(6)]
    assert [each.status_code for each in guesses] == [401] * 5 + [429]
    thermogait("users", "remove", "guard", "--site", service.site)
    assert browser.get("/api/events").status_code == 401
    assert PASSWORD.encode() not in (service.site / "site.db").read_bytes()
    actions = [row["action"] for row in records("audit", "--site", service.site)]
    assert {"add user", "sign in", "review", "fail to sign in", "remove user"} <= set(actions)


def test_events_are_filtered_paged_and_exported_with_names_as_text(service):
    admin = service.client("admin")
    ana, ben = (each["person_id"] for each in admin.get("/api/people").json())
    assert admin.patch(f"/api/people/{ana}", json={"name": "=1+1"}).is_success
    assert admin.patch(f"/api/people/{ben}", json={"name": '../x, "José 李"'}).is_success
    assert "in the past" in admin.patch(f"/api/people/{ben}", json={"expires": "2001-01-01"}).text
    for number in range(12):
        if number == 6:
            middle = time.time()
        person = (ana, ben, None)[number % 3]
        kind = "match" if person else "unknown"
        store_event(service.site, kind, camera="ab"[number % 2], person_id=person, still=b"jpeg")
    admin.put("/api/events/4/hold", json={"held": True})

    def found(**filters):
        return [int(each["sequence"]) for each in admin.get("/api/events", params=filters).json()]

    assert found(limit=3) + found(limit=3, before=10) == [12, 11, 10, 9, 8, 7]
    assert found(camera="a", type="match") == [11, 7, 5, 1]
    assert found(person_id=ana, camera="b") == [10, 4]
    assert (found(start=middle, type="unknown"), found(end=middle, type="unknown")) == (
        [12, 9],
        [6, 3],
    )
    assert (found(held=True), found(camera="' OR 1 --")) == ([4], [])
    rows = csv.DictReader(io.StringIO(admin.get("/api/events.csv").content.decode("utf-8-sig")))
    assert {row["person"] for row in rows} == {"'=1+1", '../x, "José 李"', ""}
    exported = admin.get(f"/api/people/{ben}/export")
    assert exported.headers["content-disposition"] == f'attachment; filename="{ben}.zip"'
    with zipfile.ZipFile(io.BytesIO(exported.content)) as archive:
        assert len(json.loads(archive.read("events.json"))) == 4
        assert {"walks/2.npz", "stills/2.jpg", "person.json"} <= set(archive.namelist())


def test_enrolling_from_files_keeps_none_of_them(service, clips):
    admin, form = service.client("admin"), {"name": "a/b#+", "basis": "form 3", "fps": "30"}
    files = [("files", ("../../cy.npy", clips["cy"].read_bytes())), ("files", ("x.jpg", b"no"))]
    result = admin.post("/api/people", data=form, files=files).json()
    assert (result["person"], result["new_walks"]) == ("a/b#+", 1)
    assert result["notes"][0].startswith("x.jpg: ")
    assert "not a picture" in admin.post("/api/people", data=form, files=files[1:]).json()["detail"]
    assert not list(service.site.parent.rglob("*.npy"))


class EnoughError(Exception):
    pass


def test_the_client_follows_with_no_gap_or_repeat_across_restarts_of_both_ends(site, tmp_path):
    service, heard = Service(site, {}), []
    token = thermogait("tokens", "add", "door", "--site", site).stdout.strip()

    def listen(until):
        def handle(event):
            if int(event["sequence"]) > until:
                raise EnoughError
            heard.append(int(event["sequence"]))

        with pytest.raises(EnoughError):
            follow(service.url, token, handle, tmp_path / "cursor")

    listener = threading.Thread(target=lambda: [listen(until) for until in (2, 7)], daemon=True)
    listener.start()
    for count in (4, 7):
        store_event(site)
        with service.running():
            for _ in range(3):
                store_event(site)
            eventually(lambda count=count: len(heard) == count)
    listener.join(10)
    assert heard == [1, 2, 3, 4, 5, 6, 7]


def test_beyond_loopback_it_needs_tls_and_events_follow_over_it(site, monkeypatch):
    service = Service(site, {}, 'tls_certificate = "tls.pem"\ntls_key = "tls.pem"')
    settings = (site / "site.toml").read_text().replace('http = "127.0.0.1', 'http = "0.0.0.0')
    (site / "site.toml").write_text(re.sub("tls_.*", "", settings))
    assert "needs tls_certificate" in thermogait("run", "--site", site, status=2).stderr
    (site / "site.toml").write_text(settings.replace('http = "0.0.0.0', 'http = "127.0.0.1'))
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(site / "tls.pem")
    authority.cert_pem.write_to_path(site / "ca.pem")
    for _ in range(3):
        store_event(site)
    thermogait(
        "erase-events", "--from", "2001-01-01", "--to", "2999-01-01", "--yes", "--site", site
    )
    store_event(site)
    url = service.url.replace("http", "https")
    monkeypatch.setenv("SSL_CERT_FILE", str(site / "ca.pem"))
    monkeypatch.setenv(
        "THERMOGAIT_TOKEN", thermogait("tokens", "add", "far", "--site", site).stdout
    )
    with service.running():
        far = thermogait("events", "--url", url, "--since", 1, "--json")
        assert "Events 2 to 3 have been removed" in far.stderr
        assert [json.loads(far.stdout)] == records("events", "--site", site)
        trusting = ssl.create_default_context(cafile=site / "ca.pem")
        assert httpx2.get(f"{url}/healthz", verify=trusting).is_success
        words = [*PROGRAM, "events", "--url", url, "--since", "4", "--follow"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as following:
            store_event(site, "camera_up")
            assert b"camera_up" in following.stdout.readline()
            thermogait("tokens", "remove", "far", "--site", site)
            assert b"token is wrong" in following.stderr.read()
