"""Faces through the commands and the running service."""

import http.server
import threading
from contextlib import closing

import cv2
import numpy as np
import onnx
import pillow_heif
import pytest
from onnx import helper, numpy_helper
from PIL import Image

from support import Service, eventually, records, thermogait
from thermogait.drivers.protocol import Hints
from thermogait.drivers.sources import read_frames
from thermogait.models.face.finder import yunet
from thermogait.models.synthetic.daylight import portrait_of
from thermogait.service.video_writer import VideoWriter

TOWARD = "sim://?people=5,12,6&headings=0&walks=3&seed=2"
DECISIONS = ("match", "unknown", "insufficient")


def photo(folder, name, picture):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(folder / name), picture)
    return folder / name


def enroll(site, *words, **options):
    return thermogait("enroll", *words, "--basis", "form 5", "--site", site, **options)


@pytest.fixture
def pictured(tmp_path):
    """A site where eve and fay are enrolled by one photo each."""
    thermogait("init", site := tmp_path / "pictured", "--purpose", "Test")
    for name, number in (("eve", 5), ("fay", 6)):
        photo(tmp_path, f"people/{name}/me.png", portrait_of(number))
    enroll(site, "--from", tmp_path / "people")
    return site


@pytest.mark.parametrize("name", ["IMG_1.JPG", "IMG_1.HEIC", "deep.png"])
def test_a_photo_as_a_phone_saves_it_is_named(pictured, tmp_path, name):
    pillow_heif.register_heif_opener()
    side = 12 if name.endswith("JPG") else 3
    large = np.pad(np.kron(portrait_of(5, 3), np.ones((side, side), "u1")), 60 * side, "edge")
    if name == "deep.png":
        photo(tmp_path, name, large.astype("u2") * 200)
    else:
        exif = Image.Exif()
        exif[0x0112] = 6  # lying on its side
        lying = Image.fromarray(np.rot90(large)).convert("RGB")
        lying.save(tmp_path / name, exif=exif.tobytes())
    (found,) = records("identify", tmp_path / name, "--site", pictured)
    assert (found["person"], found["first_seen"], found["evidence"]["gait"]) == ("eve", None, None)


def test_bad_photos_are_refused_with_the_reason(pictured, tmp_path):
    one = portrait_of(7)
    both = np.hstack((portrait_of(5, 1), portrait_of(6, 1)))
    bad = {
        "no face": photo(tmp_path, "wall.png", np.full((300, 300), 90, "u1")),
        "2 faces": photo(tmp_path, "both.png", both),
        "face blurred": photo(tmp_path, "soft.png", cv2.GaussianBlur(one, (0, 0), 3.5)),
        "face too small": photo(tmp_path, "far.png", cv2.resize(one, None, fx=0.3, fy=0.3)),
        "not a picture": tmp_path / "text.jpg",
        "already enrolled as eve": tmp_path / "people/eve/me.png",
    }
    bad["not a picture"].write_text("hello")
    said = enroll(pictured, "gus", *bad.values(), status=1).stderr
    assert [reason for reason in bad if reason not in said] == []
    assert [each["faces"] for each in records("people", "list", "--site", pictured)] == [1, 1]
    assert {each["person"] for each in records("identify", bad["2 faces"], "--site", pictured)} == {
        "eve",
        "fay",
    }


def test_enrolling_someone_elses_photo_gives_a_warning(pictured, tmp_path):
    again, stranger = (photo(tmp_path, f"{n}.png", portrait_of(n, 2)) for n in (5, 12))
    assert "Warning" not in enroll(pictured, "eve", again).stderr
    assert "a photo of eve is unlike their others" in enroll(pictured, "eve", stranger).stderr
    taken = photo(tmp_path, "fay.png", portrait_of(6, 2))
    assert "a photo of gus is taken for fay" in enroll(pictured, "gus", taken).stderr


def test_walkers_are_named_by_their_faces_live_and_from_a_recording(pictured):
    camera = f'source = "{TOWARD}"\n[cameras.gate.visible]\nsource = "{TOWARD}"'
    with Service(pictured, {"gate": camera}).running() as service:
        eventually(lambda: len(service.heard(*DECISIONS)) == 3)
        live = [event["data"] for event in service.heard(*DECISIONS)]
    assert [each["person"] for each in live] == ["eve", None, "fay"]
    assert live[0]["evidence"]["face"]["faces"] == 3
    thermogait("record", "gate", "--seconds", 6, "--out", "a.mkv", cwd=pictured)
    found = records("identify", "a.mkv", "--visible", "a.visible.mkv", cwd=pictured)
    assert found[0]["person"] == "eve"
    thermogait("cameras", "pair", "gate", "--out", "pair.png", "--seconds", 1, cwd=pictured)
    assert cv2.imread(str(pictured / "pair.png")).shape == (720, 1920, 3)


def filmed(path, source, change):
    with closing(VideoWriter(path, "libx264", "yuv420p", crf="16", preset="ultrafast")) as video:
        for pixels, time in read_frames(source, Hints(visible=True)):
            video.write(np.ascontiguousarray(change(pixels)), time)
    return path


def test_points_line_up_a_narrower_camera(pictured, tmp_path):
    walk = "sim://?people=5&headings=0&walks=1"
    video = filmed(tmp_path / "v.mp4", walk, lambda pixels: pixels[480:1440, 960:2240])
    for points, person in (("[]", None), ("[[0.375, 0.25, 0, 0], [0.875, 0.75, 1, 1]]", "eve")):
        camera = f'source = "x"\n[cameras.gate.visible]\nsource = "y"\npoints = {points}'
        Service(pictured, {"gate": camera})
        (found,) = records("identify", walk, "--visible", video, "--site", pictured)
        assert found["person"] == person


def test_a_picture_with_no_warm_body_under_it_gets_no_name(pictured, tmp_path):
    def poster(pixels):
        pixels[800:1020, 100:288] = portrait_of(5, 4)
        return pixels

    walk = "sim://?people=12&headings=180&walks=1"
    video = filmed(tmp_path / "v.mp4", walk, poster)
    (found,) = records("identify", walk, "--visible", video, "--site", pictured)
    assert (found["reason"], found["evidence"]["face"]) == ("face not seen", None)


def test_in_the_dark_gait_goes_on_without_waiting(site, clips, tmp_path):
    video = filmed(tmp_path / "v.mp4", "sim://?walks=3", lambda pixels: pixels[::8, ::8] // 16)
    words = "identify", clips["passers"], "--fps", 30, "--site", site
    alone, dark = records(*words), records(*words, "--visible", video)
    for key in ("person", "score", "settled_at"):
        assert [each[key] for each in dark] == [each[key] for each in alone]


def test_evaluate_train_and_relight_work_on_a_folder_of_photos(tmp_path):
    for number in range(4):
        for seed in range(10 - (number == 2)):
            photo(tmp_path, f"set/{number}/{seed}.png", portrait_of(number, seed))
    figures = records("evaluate", "set", "--faces", cwd=tmp_path)
    shares = {each["series"]: each["percent"] for each in figures}
    assert (shares["strangers named"], shares["enrolled named"]) == (0, 100)
    assert (
        "1 photo missing"
        in thermogait("train", "light", "set", "--out", "m.npz", cwd=tmp_path).stderr
    )
    words = "relight", "set/0/0.png", "--like", "set/1", "--model", "m.npz"
    thermogait(*words, "--out", "lit", cwd=tmp_path)
    assert [cv2.imread(str(each), 0).shape for each in (tmp_path / "lit").iterdir()] == [
        (128, 112)
    ] * 10
    assert "overwrite" in thermogait(*words, "--out", "set/1", cwd=tmp_path, status=2).stderr


def network(path, nodes, outputs, weights, size):
    real = onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("input", real, [1, 3, *size])],
        [helper.make_tensor_value_info(name, real, None) for name in outputs],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in weights.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path


def embedder(path):
    """Its embedding is the middle of the picture, filtered down to the band that tells people."""
    line = np.exp(-0.5 * (np.arange(-4, 5) / np.array([[0.4], [0.7]])) ** 2)
    blurs = [np.outer(each, each) / each.sum() ** 2 for each in line]
    weights = {"band": np.tile(blurs[0] - blurs[1], (1, 3, 1, 1)).astype("f4")}
    weights |= {"from": [36, 26], "to": [96, 78], "axes": [2, 3]}
    nodes = [
        helper.make_node("Conv", ["input", "band"], ["fine"], kernel_shape=[9, 9]),
        helper.make_node("Slice", ["fine", "from", "to", "axes"], ["middle"]),
        helper.make_node("Flatten", ["middle"], ["output"]),
    ]
    return network(path, nodes, ["output"], weights, (112, 112))


def test_an_embedder_is_fetched_once_by_name_and_scores_the_relit_gallery(
    pictured, tmp_path, monkeypatch
):
    content = embedder(tmp_path / "e.onnx").read_bytes()

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path == "/acme/faces/resolve/main/e.onnx" else 404)
            for header in (
                ("ETag", '"1"'),
                ("X-Repo-Commit", "0" * 40),
                ("Content-Length", len(content)),
            ):
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    probes = tmp_path / "people/fay/me.png", photo(tmp_path, "stranger.png", portrait_of(12))
    before = records("identify", *probes, "--site", pictured)
    with (pictured / "site.toml").open("a") as settings:
        settings.write('face_embedder = "hf://acme/faces/e.onnx"\n')
    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as hub:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        thermogait("check", "--site", pictured)
        hub.shutdown()
    after = records("identify", *probes, "--site", pictured)
    assert [each["person"] for each in after] == ["fay", None]
    assert after[0]["score"] != before[0]["score"]
    (pictured / "downloads/acme/faces/e.onnx").write_text("broken")
    assert (
        "not an ONNX model" in thermogait("identify", *probes, "--site", pictured, status=2).stderr
    )


def test_a_detector_with_yunets_outputs_gives_the_eyes(tmp_path):
    """It finds a face in each white cell of 32 pixels, with its landmarks at fixed places."""
    biases = {
        "cls": [-9],
        "obj": [-9],
        "bbox": [0.5, 0.5, 0.7, 0.7],
        "kps": [0, 0.2, 1, 0.4, 0.5, 0.6, 0, 1, 1, 1],
    }
    nodes, weights = [], {}
    for stride in (8, 16, 32):
        cell = {"kernel_shape": [stride] * 2, "strides": [stride] * 2}
        for kind, bias in biases.items():
            name, gain = (
                f"{kind}_{stride}",
                10 / 255 / 3 / 32**2 * (len(bias) == 1 and stride == 32),
            )
            weights[f"{name}w"] = np.full((len(bias), 3, stride, stride), gain, "f4")
            weights |= {f"{name}b": np.array(bias, "f4"), f"{name}s": [1, -1, len(bias)]}
            nodes += [
                helper.make_node("Conv", ["input", f"{name}w", f"{name}b"], [f"{name}c"], **cell),
                helper.make_node("Transpose", [f"{name}c"], [f"{name}t"], perm=[0, 2, 3, 1]),
                helper.make_node("Reshape", [f"{name}t", f"{name}s"], [name]),
            ]
    outputs = [f"{kind}_{stride}" for kind in biases for stride in (8, 16, 32)]
    picture = np.zeros((128, 160), np.uint8)
    picture[32:64, 96:128] = 255
    (spot,) = yunet(network(tmp_path / "d.onnx", nodes, outputs, weights, ("h", "w")))(
        picture, 9, 99
    )
    assert spot == pytest.approx((112, 41.6, 32.6, 0.197, False), abs=0.05)
