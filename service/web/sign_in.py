"""Signing in and out, and slowing those who guess."""

import html
import math
import threading
import time
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from thermogait.service.settings.addresses import host_and_port
from thermogait.service.site import Site
from thermogait.service.store.accounts import SESSION, Accounts
from thermogait.service.store.audit import Audit
from thermogait.service.store.database import Database
from thermogait.service.web.context import Store, TheBoard, TheSite

FREE_TRIES, LONGEST_WAIT, MOST_REMEMBERED = 5, 300.0, 10_000
router = APIRouter(tags=["session"])


class Guesses:
    """Past a few wrong passwords, each doubles the wait for that address, and for that name."""

    def __init__(self) -> None:
        self.lock = threading.Lock()  # one hash at a time, since each takes 64 MB
        self._failures: dict[str, tuple[int, float]] = {}

    def wait(self, *keys: str) -> float:
        return max(self._failures.get(key, (0, 0))[1] for key in keys) - time.monotonic()

    def note(self, right: bool, *keys: str) -> None:
        for key in keys:
            count = self._failures.pop(key, (0, 0))[0] + 1
            if not right:
                wait = min(2.0 ** min(count - FREE_TRIES, 20), LONGEST_WAIT) * (count >= FREE_TRIES)
                self._failures[key] = count, time.monotonic() + wait
        while len(self._failures) > MOST_REMEMBERED:
            del self._failures[next(iter(self._failures))]


def cookie_name(site: Site) -> str:
    """A browser shares cookies between all ports of a host, and so between its sites."""
    return f"thermogait-{host_and_port(site.settings.http)[1]}"


def sign_in_page(message: str = "", status: int = 401) -> HTMLResponse:
    page = Path(__file__).with_name("sign_in.html").read_text()
    return HTMLResponse(page.replace("{message}", html.escape(message)), status)


@router.post("/sign-in", include_in_schema=False)
def sign_in(
    request: Request, board: TheBoard, database: Store,
    name: Annotated[str, Form()] = "", password: Annotated[str, Form()] = "",
) -> Response:  # fmt: skip
    guesses: Guesses = request.app.state.guesses
    name = " ".join(unicodedata.normalize("NFC", name).split())
    keys = f"address {request.state.client}", f"name {name.casefold()[:100]}"
    with guesses.lock:
        if (wait := guesses.wait(*keys)) > 0:
            return sign_in_page(f"Too many wrong passwords. Try again in {math.ceil(wait)} s.", 429)
        account = Accounts(database).with_password(name, password)
        guesses.note(account is not None, *keys)
    if account is None:  # the name is left out, since passwords get typed there
        board.own_counts["sign_in_failures",] += 1
        Audit(database).note("nobody", "fail to sign in", None, request.state.client)
        return sign_in_page("That name and password do not match.")
    return _signed_in(request, board.site, database, account.name)


@router.get("/sign-in", include_in_schema=False)
def follow_link(request: Request, site: TheSite, database: Store, key: str = "") -> Response:
    """The key is a session, which is exchanged for one that no history holds."""
    if account := Accounts(database).with_session(key):
        Accounts(database).close_session(key)
        return _signed_in(request, site, database, account.name)
    return sign_in_page("That link has been used." if key else "")


def _signed_in(request: Request, site: Site, database: Database, name: str) -> Response:
    Audit(database).note(name, "sign in", None, request.state.client)
    response = RedirectResponse("./", 303)
    response.set_cookie(
        cookie_name(site), Accounts(database).open_session(name), SESSION,
        secure=request.state.secure, httponly=True, samesite="strict",
    )  # fmt: skip
    return response


@router.get("/api/session")
def session(request: Request, site: TheSite) -> dict[str, Any]:
    """Who is asking, and of which site."""
    settings, account = site.settings, request.state.account
    cameras = {
        name: camera.model_dump(include={"hfov", "zones", "ignore"})
        for name, camera in settings.cameras.items()
    }
    about = {"site": site.name, "purpose": settings.purpose, "cameras": cameras}
    zone = settings.timezone.key if settings.timezone else None
    return about | {"timezone": zone, "name": account.name, "role": account.role}


@router.delete("/api/session", status_code=204)
def sign_out(request: Request, site: TheSite, database: Store) -> None:
    Accounts(database).close_session(request.cookies.get(cookie_name(site), ""))
