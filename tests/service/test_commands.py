import json
import shutil

import av
import cv2
import numpy as np
import pytest

from support import film, records, thermogait
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.walk import Route, Walk


def enroll(site, *words, **options):
    return thermogait("enroll", *words, "--fps", 30, "--basis", "form 2", "--site", site, **options)


def listed(site):
    return {each["name"]: each for each in records("people", "list", "--site", site)}


def test_identify_names_the_enrolled_and_not_the_stranger(site, clips):
    found = records("identify", clips["passers"], "--fps", 30, "--site", site)
    assert [(r["decision"], r["person"]) for r in found] == [
        ("match", "ben"),
        ("unknown", None),
        ("match", "ana"),
    ]
    assert [each["person"] for each in found[0]["candidates"]] == ["ben", "ana"]
    assert records("events", "--site", site) == []


def test_one_bad_file_does_not_stop_the_others(site, clips, tmp_path):
    (tmp_path / "empty.mp4").touch()
    files = "missing.npy", tmp_path / "empty.mp4", clips["ana"]
    done = thermogait("identify", *files, "--fps", 30, "--site", site, status=1)
    assert "missing.npy: no such file" in done.stderr
    assert "empty.mp4: it is empty" in done.stderr
    assert "match ana" in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [((), "--fps"), (("--fps", 0), "--fps"), (("--camera", "gate"), "no camera 'gate'")],
)
def test_wrong_usage_exits_with_two(site, clips, words, message):
    assert message in thermogait("identify", clips["ana"], *words, "--site", site, status=2).stderr


def test_enrolling_again_adds_unless_it_replaces(site, clips):
    said = enroll(site, "ana", "sim://?people=1&walks=1&headings=270").stdout
    assert "periods, heading 270" in said
    assert "0 new walks" in enroll(site, "ana", clips["ana"]).stdout
    assert listed(site)["ana"]["headings"] == [90, 270]
    enroll(site, "ana", clips["ana"], "missing.npy", "--replace", status=1)
    assert listed(site)["ana"]["walks"] == 2
    enroll(site, "ana", clips["ana"], "--replace", "--expires", "2999-01-01")
    assert listed(site)["ana"]["walks"] == 1
    assert "expires 2999-01-01" in thermogait("people", "list", "--site", site).stdout


def test_a_clip_of_two_walkers_is_refused(site, clips, tmp_path):
    walks = [Walk(person(5), Route(0, 7, 90, 7), 1), Walk(person(6), Route(0, 8, 270, 7), 1)]
    np.save(tmp_path / "two.npy", [frame for _, frame in film(walks)])
    assert "two walkers" in enroll(site, "dee", tmp_path / "two.npy", status=1).stderr
    assert "different people" in enroll(site, "dee", clips["passers"], status=1).stderr
    assert list(listed(site)) == ["ana", "ben"]


def test_a_folder_of_people_enrols_those_it_can(site, clips, tmp_path):
    for name in ("José 李", "nobody"):
        (tmp_path / "people" / name).mkdir(parents=True)
        (tmp_path / "people" / name / "notes.txt").write_text("hello")
    (tmp_path / "people" / "José 李" / "walk.npy").symlink_to(clips["cy"])
    done = enroll(site, "--from", tmp_path / "people", status=1)
    assert "nobody was not enrolled" in done.stderr
    assert set(listed(site)) == {"ana", "ben", "José 李"}


def test_track_reports_and_draws_without_a_site(clips, tmp_path):
    outputs = "--masks", "masks", "--video", "seen.mp4", "--plot", "plan.png"
    (found,) = records("track", clips["ana"], "--fps", 30, *outputs, cwd=tmp_path)
    frames = len(np.load(clips["ana"], "r"))
    assert all(abs(period["heading"] - 90) < 8 for period in found["periods"])
    assert len(found["periods"]) >= 3
    assert len(list((tmp_path / "masks").iterdir())) == frames
    assert 1000 < np.count_nonzero(cv2.imread(str(tmp_path / "masks" / "000130.png"), 0)) < 3000
    with av.open(tmp_path / "seen.mp4") as video:
        pictures = [frame.to_ndarray(format="rgb24") for frame in video.decode()]
    assert len(pictures) == frames
    green = [
        np.sum(picture[..., 1] > picture[..., 0] + 40.0) for picture in (pictures[0], pictures[130])
    ]
    assert green[0] == 0 < green[1]
    assert cv2.imread(str(tmp_path / "plan.png")).std() > 10


def test_a_recording_is_never_written_over(clips, tmp_path):
    copy = shutil.copy(clips["ana"], tmp_path)
    thermogait("track", copy, "--fps", 30, "--masks", tmp_path, status=2)
    thermogait("track", tmp_path, "--fps", 30, "--plot", tmp_path / "000001.png", status=2)
    assert np.array_equal(np.load(copy), np.load(clips["ana"]))


def test_init_leaves_an_existing_site_alone(site):
    assert "a site already" in thermogait("init", site, "--purpose", "Other", status=1).stderr
    assert 'purpose = "Test"' in (site / "site.toml").read_text()


def test_a_damaged_database_is_reported(site):
    (site / "site.db").write_bytes(b"rubbish" * 1000)
    assert "site.db" in thermogait("people", "list", "--site", site, status=1).stderr


def test_the_demo_decides_and_compares():
    done = thermogait("demo", "--seconds", 7, "--json")
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert events[-1]["data"]["person"] == "sim-ana"
    assert "1 right, 0 wrong" in done.stderr


def test_enroll_warns_of_a_look_alike_and_asks_for_missing_headings(site, clips):
    said = enroll(site, "anna", "sim://?people=1&walks=2&seed=8").stderr
    assert "anna walks very like ana" in said
    assert "would help anna: toward the camera; away from it." in said
    assert "very like" not in enroll(site, "cy", clips["cy"]).stderr


def test_a_person_can_be_renamed_and_then_erased_without_trace(site, clips):
    thermogait("people", "set", "ana", "--name", "BEN", "--site", site, status=1)
    thermogait("people", "set", "ana", "--name", "Anastasia", "--site", site)
    person_id = listed(site)["Anastasia"]["person_id"]
    thermogait("people", "erase", "Anastasia", "--site", site, status=2, input="")
    thermogait("people", "erase", "Anastasia", "--yes", "--site", site)
    assert list(listed(site)) == ["ben"]
    assert not any(b"Anastasia" in path.read_bytes() for path in site.glob("site.db*"))
    assert [event["data"] for event in records("events", "--site", site)] == [
        {"person_id": person_id}
    ]
    assert records("identify", clips["ana"], "--fps", 30, "--site", site)[0]["person"] is None


def test_a_source_that_never_ends_is_refused(site):
    assert "walks=2" in thermogait("identify", "sim://", "--site", site, status=1).stderr
