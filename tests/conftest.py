import os
import shutil

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("THERMOGAIT_SITE", None)

from isolation import leave_the_network

leave_the_network()  # before any library starts a thread

import numpy as np
import pytest
from hypothesis import settings

from peers import RtspServer
from support import simulated, thermogait
from thermogait.models.gait.view_model import ViewModel

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    return ViewModel.load()


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """Thermal recordings at 30 frames/s: one for enrolling each person, and one of passers-by."""
    folder = tmp_path_factory.mktemp("clips")
    scripts = {
        "ana": "people=1&walks=1&seed=1",
        "ben": "people=2&walks=1&seed=2",
        "cy": "people=3&walks=1&seed=3",
        "passers": "people=2,12,1&walks=3&headings=90&seed=4",
    }
    for name, query in scripts.items():
        np.save(folder / f"{name}.npy", simulated(query))
    return {name: folder / f"{name}.npy" for name in scripts}


@pytest.fixture(scope="session")
def enrolled_once(tmp_path_factory, clips):
    folder = tmp_path_factory.mktemp("enrolled") / "site"
    thermogait("init", folder, "--purpose", "Test")
    for name in ("ana", "ben"):
        thermogait("enroll", name, clips[name], "--fps", 30, "--basis", "form 1", "--site", folder)
    return folder


@pytest.fixture
def site(tmp_path, enrolled_once):
    """A site of the test's own, with ana and ben enrolled."""
    return shutil.copytree(enrolled_once, tmp_path / "site")


@pytest.fixture
def rtsp(tmp_path):
    with RtspServer(tmp_path) as server:
        yield server
        server.recover()
        server.hide()
