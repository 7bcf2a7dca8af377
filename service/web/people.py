"""Who is enrolled."""

import io
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from thermogait.service import protection
from thermogait.service.export import export_person
from thermogait.service.store.people import People, Person
from thermogait.service.web.context import Actor, Store, TheSite, download

router = APIRouter(prefix="/api/people", tags=["people"])


def _enrolled(person_id: str, database: Store) -> str:
    if person_id not in People(database).names():
        raise HTTPException(404, "Nobody with that id is enrolled.")
    return person_id


PersonId = Annotated[str, Depends(_enrolled)]


class Change(BaseModel, extra="forbid"):
    name: str | None = None
    expires: str | None = None  # a date, or "never"


@router.get("", response_model=list[Person])
def list_people(database: Store) -> JSONResponse:
    return JSONResponse([vars(person) for person in People(database).all()])


@router.patch("/{person_id}", status_code=204)
def change(person: PersonId, to: Change, site: TheSite, database: Store, actor: Actor) -> None:
    """Rename them, or set their expiry to a date or to `never`."""
    protection.change_person(site, database, actor, person, to.name, to.expires)


@router.get("/{person_id}/export")
def export(person: PersonId, database: Store, actor: Actor) -> Response:
    """A zip archive of everything that is held on them."""
    export_person(database, actor, person, archive := io.BytesIO())
    return Response(archive.getvalue(), 200, download(f"{person}.zip"), "application/zip")


@router.delete("/{person_id}", status_code=204)
def erase(person: PersonId, site: TheSite, database: Store, actor: Actor) -> None:
    protection.erase_person(site, database, actor, person)
