"""What every request passes before any route sees it. Whatever is not allowed here is refused."""

import ipaddress
import re
import sqlite3
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thermogait.service.settings.addresses import is_loopback
from thermogait.service.site import Site
from thermogait.service.store.accounts import Account, Accounts
from thermogait.service.web.sign_in import cookie_name, sign_in_page

LARGEST_BODY, LARGEST_UPLOAD = 2**14, 2**29  # bytes
UPLOAD = "/api/people"
READING = ("GET", "HEAD")
VIEWERS_MAY_CHANGE = re.compile(r"/api/events/[^/]+/review|/api/session")
VIEWERS_MAY_NOT_READ = re.compile(r"/api/(audit|sitting|people/[^/]+/export).*")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        self._names = {name.lower() for name in site.settings.http_names} | {"localhost"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer: ASGIApp = self._app
        try:
            if scope["type"] == "http":
                self._admit(Request(scope))
        except HTTPException as refusal:
            answer = _refused(refusal, scope["path"])
        except sqlite3.Error:
            answer = JSONResponse({"detail": "The database cannot be used."}, 503)
        await answer(scope, receive, with_headers)

    def _admit(self, request: Request) -> None:
        path, reading = request.scope["path"], request.method in READING
        local = self._check_origin(request)
        if path == "/healthz" or (path == "/metrics" and local):
            return
        if path != "/sign-in":
            request.state.account = account = account_of(self._site, request)
            if account is None:
                raise HTTPException(401, "Sign in, or send a token as Authorization: Bearer.")
            open_to_all = (
                not VIEWERS_MAY_NOT_READ.fullmatch(path)
                if reading
                else VIEWERS_MAY_CHANGE.fullmatch(path)
            )
            if account.role != "admin" and not open_to_all:
                raise HTTPException(403, "Only an administrator can do that.")
        if "transfer-encoding" in request.headers:
            raise HTTPException(411, "Send a Content-Length.")
        most = LARGEST_UPLOAD if path == UPLOAD else LARGEST_BODY
        if int(request.headers.get("content-length", 0)) > most:
            raise HTTPException(413, f"It is over {most:,} bytes. Send less at a time.")

    def _check_origin(self, request: Request) -> bool:
        """Returns whether it comes from this machine itself."""
        settings, headers = self._site.settings, request.headers
        peer = request.client.host if request.client else ""
        proxied = peer == str(settings.proxy)
        if not (proxied or is_loopback(peer) or settings.tls_key):
            raise HTTPException(403, "Only the proxy may connect here.")
        forwarded = headers.get("x-forwarded-for", "").rpartition(",")[2].strip()
        request.state.client = forwarded[:64] if proxied and forwarded else peer
        request.state.secure = bool(settings.tls_key) or (
            proxied and headers.get("x-forwarded-proto") == "https"
        )
        host = _host_of(f"//{headers.get('host', '')}")
        # Another site can point a name of its own at us, but not an address.
        if not (_is_address(host) or host in self._names):
            raise HTTPException(421, "That name is not this site's. Add it to http_names.")
        if request.method not in READING:
            origin = headers.get("origin")
            foreign = origin is not None and origin.partition("://")[2] != headers.get("host")
            if foreign or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
                raise HTTPException(403, "It comes from another site's page.")
        return is_loopback(peer) and is_loopback(host) and not forwarded


def account_of(site: Site, request: Request) -> Account | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    with site.database() as database:
        if scheme.lower() == "bearer":
            return Accounts(database).with_token(token.strip())
        return Accounts(database).with_session(request.cookies.get(cookie_name(site), ""))


def _refused(refusal: HTTPException, path: str) -> Response:
    if refusal.status_code != 401:
        return JSONResponse({"detail": refusal.detail}, refusal.status_code)
    if path == "/":
        return sign_in_page()
    return JSONResponse({"detail": refusal.detail}, 401, {"WWW-Authenticate": "Bearer"})


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_address(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return False
