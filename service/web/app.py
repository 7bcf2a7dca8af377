"""The console's routes, put together behind the guard."""

import shutil
import sqlite3
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer

from thermogait.service.errors import UserError
from thermogait.service.web import enrolling, events, people, sign_in, watching
from thermogait.service.web.board import Board
from thermogait.service.web.guard import Guard

STATIC = {file.name: file for file in Path(__file__).with_name("static").iterdir()}
page = APIRouter(include_in_schema=False)
ROUTERS = (page, sign_in.router, watching.router, events.router, people.router, enrolling.router)


@page.get("/")
async def index() -> FileResponse:
    return FileResponse(STATIC["index.html"])


@page.get("/static/{name}")
async def static(name: str) -> FileResponse:
    if name not in STATIC:
        raise HTTPException(404)
    return FileResponse(STATIC[name])


def application(board: Board) -> Guard:
    app = FastAPI(
        title="thermogait", version=version("thermogait"), openapi_url="/api/openapi.json",
        docs_url=None, redoc_url=None,  # those pages load scripts from the internet
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the schema; the guard checks
    )  # fmt: skip
    app.state.board, app.state.guesses, app.state.sitting = board, sign_in.Guesses(), None
    shutil.rmtree(board.site.folder / enrolling.UPLOADS, ignore_errors=True)  # left by a crash
    for router in ROUTERS:
        app.include_router(router)

    @app.exception_handler(UserError)
    async def refuse(request: Request, error: UserError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    @app.exception_handler(sqlite3.DatabaseError)
    async def unavailable(request: Request, error: sqlite3.DatabaseError) -> JSONResponse:
        return JSONResponse({"detail": f"The database cannot be used: {error}."}, 503)

    return Guard(app, board.site)
