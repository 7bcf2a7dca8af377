"""The console in a real browser. Set SCREENSHOTS to a folder to see every page."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from isolation import program
from support import Service, eventually, holders, store_event, thermogait
from thermogait.service.site import Site
from thermogait.service.store.people import People

PAGES = ("Live", "Events", "People", "Health", "Audit")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium", "Debian"), args=QUIET
        )
        page, faults = browser.new_page(viewport={"width": 1280, "height": 760}), []
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda r: re.match("data:|http://127.0.0.1:", r.url) or faults.append(r))
        yield page
        assert faults == []


def sign_in(page, service, role="admin"):
    """By keyboard."""
    words = "users", "add", role, "--role", role, "--site", service.site
    thermogait(*words, input="long enough password\n")
    page.goto(service.url)
    page.get_by_label("Name").focus()
    for text, key in ((role, "Tab"), ("long enough password", "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Live")).to_be_visible()


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).press("Enter")
    expect(page.get_by_role("heading", name=name, level=1)).to_be_visible()


def shoot(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def tour(page, state):
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 760})
        for name in PAGES:
            go(page, name)
            page.wait_for_timeout(1500 if os.environ.get("SCREENSHOTS") else 300)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            expect(page.locator("#notice")).to_be_hidden()
            shoot(page, f"{state}-{name}-{width}")


def test_someone_is_enrolled_named_reviewed_and_erased_without_trace(page, site):
    camera = (
        'source = "sim://?people=3&headings=90&seed=6"\nzones.door = [[0.7, 0.5], [1, 0.5], [1, 1]]'
    )
    name = "José 李"
    with Service(site, {"gate": camera}).running() as service:
        sign_in(page, service)
        go(page, "People")
        page.get_by_role("button", name="Enrol by walking").click()
        page.get_by_label("Name").fill(name)
        page.get_by_label("Basis").fill(f"form signed by {name}")
        page.get_by_role("button", name="Start watching").click()
        expect(page.get_by_role("checkbox")).to_have_count(2)
        shoot(page, "sitting")
        page.get_by_role("button", name="Save ticked walks").click()
        expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()

        go(page, "Live")
        expect(page.get_by_role("heading", name=name).first).to_be_visible()
        go(page, "Events")
        page.get_by_label("Person", exact=True).select_option(label=name)
        expect(page.get_by_role("article").filter(has_not_text=name)).to_have_count(0)
        event = page.get_by_role("article").last
        expect(event).to_contain_text(re.compile(r"Score [\d.]+, threshold .*left to right"))
        eventually(lambda: event.get_by_role("img").evaluate("image => image.naturalHeight") > 60)
        event.get_by_role("button", name="Reject").click()
        expect(page.get_by_text("Of 1 reviewed names, 1 wrong")).to_be_visible()
        tour(page, "full")

        with Site.at(site).database() as database:
            person = People(database).find(name)
            stored = database.run(
                "SELECT silhouettes FROM walks WHERE person_id = ?1 UNION ALL SELECT vectors"
                " FROM embeddings JOIN walks ON id = walk_id WHERE person_id = ?1 UNION ALL"
                " SELECT jpeg FROM stills JOIN events USING (sequence) WHERE person_id = ?1",
                person,
            )
            traces = [name.encode(), rb"Jos\u00e9", *(blob[700:732] for (blob,) in stored)]
        assert len(traces) > 6 and holders(site, *traces)
        go(page, "People")
        page.get_by_role("article").filter(has_text=name).get_by_role(
            "button", name="Erase"
        ).click()
        page.get_by_role("button", name="Erase for good").click()
        expect(page.get_by_role("article")).to_have_count(2)
        assert holders(site, *traces) == []
        go(page, "Events")
        expect(page.get_by_text("Someone now erased").first).to_be_visible()


def test_a_decision_is_drawn_on_the_live_picture_and_pictures_stop_when_nobody_looks(page, site):
    with Service(
        site, {"gate": 'source = "sim://?people=1,12,2&headings=90&seed=4"'}
    ).running() as service:
        sign_in(page, service, "viewer")
        expect(page.get_by_role("img", name="Camera gate: ben")).to_be_visible()
        shoot(page, "named")
        go(page, "People")
        expect(page.get_by_role("article")).to_have_count(2)
        expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)
        page.wait_for_timeout(3500)
        assert service.client("viewer").get("/api/cameras/gate/live").json()["picture"] is None
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()
        shoot(page, "sign-in")


def test_an_empty_site_and_odd_names(page, tmp_path, clips):
    thermogait("init", site := tmp_path / "site", "--purpose", "Test")
    with Service(site, {}).running() as service:
        sign_in(page, service)
        tour(page, "empty")
        go(page, "People")
        page.get_by_role("button", name="Enrol from files").click()
        page.get_by_label("Name").fill("first")
        page.get_by_label("Basis").fill("<b>form</b>")
        page.get_by_label("Clips and photos").set_input_files(clips["cy"])
        page.get_by_role("button", name="Enrol", exact=True).click()
        expect(page.get_by_role("dialog")).to_contain_text("no timestamps")
        page.get_by_label("Frames a second").fill("30")
        page.get_by_role("button", name="Enrol", exact=True).click()
        expect(page.get_by_text("<b>form</b>")).to_be_visible()
        store_event(
            site,
            "match",
            person_id=service.client("viewer").get("/api/people").json()[0]["person_id"],
        )
        for name in (
            "<script>alert(1)</script>",
            "<img src=x onerror=alert(1)>",
            "=1+1",
            "a/b#+",
            "../x",
        ):
            go(page, "People")
            page.get_by_role("button", name="Change").click()
            page.get_by_role("dialog").get_by_label("Name").fill(name)
            page.get_by_role("button", name="Save").click()
            expect(page.get_by_role("heading", level=3)).to_have_text(name)
            go(page, "Events")
            expect(page.get_by_role("heading", level=3)).to_have_text(name)
