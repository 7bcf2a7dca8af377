"""Enrolling, from uploaded files or from a camera. The mathematics is imported on first use."""

import base64
import re
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Request, UploadFile
from pydantic import BaseModel, Field

from thermogait.service import protection
from thermogait.service.errors import UserError
from thermogait.service.site import RUN, Site
from thermogait.service.store.people import clean_name
from thermogait.service.web.context import Actor, TheSite

if TYPE_CHECKING:
    from thermogait.service.enrolment import Material, Terms
    from thermogait.service.sitting import WatchedSitting

UPLOADS = f"{RUN}/uploads"
router = APIRouter(prefix="/api", tags=["people"])


class Enrolment(BaseModel):
    name: str
    basis: str
    expires: str | None = None
    camera: str | None = None

    def terms(self, site: Site, actor: str) -> "Terms":
        from thermogait.service.enrolment import Terms

        ends = protection.end_of_day(self.expires, site.settings.timezone) if self.expires else None
        return Terms(self.basis.strip(), ends, actor=actor)


class Upload(Enrolment):
    files: Annotated[list[UploadFile], Field(min_length=1, max_length=100)]
    fps: float | None = None


@router.post("/people")
def enrol_from_files(
    upload: Annotated[Upload, Form(media_type="multipart/form-data")], site: TheSite, actor: Actor
) -> dict[str, Any]:
    """Enrol from clips and photos, or add to a person. The files are not kept."""
    from thermogait.service.cli.described import Described
    from thermogait.service.enrolment import Material, Reader

    name, terms = clean_name(upload.name), upload.terms(site, actor)
    parts, skipped = [], []
    (site.folder / UPLOADS).mkdir(exist_ok=True)
    for file in upload.files:
        with tempfile.TemporaryDirectory(dir=site.folder / UPLOADS) as scratch:
            ending = re.search(r"\.\w{1,8}$", file.filename or "", re.ASCII)
            path = Path(scratch, f"upload{ending[0] if ending else ''}")
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            recording = Described(upload.camera or None, upload.fps).recordings(site, [str(path)])[
                1
            ]
            try:
                parts.append(Reader(site, recording, cropped=False).read(str(path)))
            except UserError as error:
                skipped.append(str(error).replace(str(path), file.filename or "A file"))
    if not parts:
        raise UserError(" ".join(skipped))
    return _store(site, name, Material.of(parts), terms, skipped)


@router.put("/sitting", status_code=204)
def start_sitting(enrolment: Enrolment, request: Request, site: TheSite, actor: Actor) -> None:
    """Watch a camera while someone walks past. There is one sitting at a time."""
    from thermogait.service.sitting import WatchedSitting

    name, terms = clean_name(enrolment.name), enrolment.terms(site, actor)
    end_sitting(request)
    request.app.state.sitting = WatchedSitting(site, enrolment.camera or "", name, terms)


@router.get("/sitting")
def sitting(request: Request) -> dict[str, Any]:
    """The walks seen so far, each with a silhouette as PNG in base64."""
    from thermogait.service.pictures import encoded

    present = _present(request)
    walks = [
        {
            "id": each.track,
            "periods": each.periods,
            "headings": each.headings,
            "face": bool(each.material.faces),
            "doubt": each.doubt,
            "figure": base64.b64encode(encoded(each.figure(), ".png")).decode(),
        }
        for each in present.seen
    ]
    facts = {"periods_in_view": present.in_view, "alike": present.alike, "ended": present.ended}
    return {"walks": walks, **facts}


class Choice(BaseModel):
    walks: Annotated[list[str], Field(min_length=1)]


@router.post("/sitting/save")
def save_sitting(choice: Choice, request: Request, site: TheSite) -> dict[str, Any]:
    from thermogait.service.enrolment import Material

    present = _present(request)
    chosen = [each.material for each in present.seen if each.track in choice.walks]
    if len(chosen) != len(set(choice.walks)):
        raise HTTPException(409, "Those walks are of another sitting. Start again.")
    result = _store(site, present.name, Material.of(chosen), present.terms, [])
    end_sitting(request)
    return result


@router.delete("/sitting", status_code=204)
def end_sitting(request: Request) -> None:
    """Forget everyone who was seen."""
    present, request.app.state.sitting = request.app.state.sitting, None
    if present:
        present.stop()


def _present(request: Request) -> "WatchedSitting":
    present: WatchedSitting | None = request.app.state.sitting
    if present is None:
        raise HTTPException(404, "No sitting is under way.")
    return present


def _store(
    site: Site, name: str, material: "Material", terms: "Terms", skipped: list[str]
) -> dict[str, Any]:
    from thermogait.service import enrolment
    from thermogait.service.advice import advice
    from thermogait.service.judge import view_model

    model = view_model(site)
    with site.database() as database:
        walks, faces = enrolment.enroll(database, model, name, material, terms)
        notes = [*skipped, *advice(site, database, model, [name])]
        return {"person": name, "new_walks": walks, "new_faces": faces, "notes": notes}
