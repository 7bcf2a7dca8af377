"""What routes ask for by their parameters' types."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Path, Request

from thermogait.service.site import Site
from thermogait.service.store.database import Database
from thermogait.service.web.board import Board


async def _board(request: Request) -> Board:
    board: Board = request.app.state.board
    return board


TheBoard = Annotated[Board, Depends(_board)]


async def _site(board: TheBoard) -> Site:
    return board.site


def _database(board: TheBoard) -> Iterator[Database]:
    with board.site.database() as database:
        yield database


async def _actor(request: Request) -> str:
    return str(request.state.account.actor)


TheSite = Annotated[Site, Depends(_site)]
Store = Annotated[Database, Depends(_database)]
Actor = Annotated[str, Depends(_actor)]
Sequence = Annotated[int, Path(ge=1, lt=2**63 - 1)]


def download(name: str) -> dict[str, str]:
    """Headers, for a name that is ours and no user's text."""
    return {"Content-Disposition": f'attachment; filename="{name}"'}
