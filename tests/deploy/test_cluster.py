"""A site on a real Nomad cluster. Each machine is a network namespace, joined by a bridge."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pytest
from zmq.auth import create_certificates

from isolation import lacking, program
from support import PROGRAM, eventually, records, thermogait

MACHINES = {"hub": "10.77.0.1", "one": "10.77.0.2", "two": "10.77.0.3"}
SKEW = {"one": "+3600", "two": "-900"}  # seconds by which the edges' clocks are wrong
# Without the first three an agent would look for updates, Consul, clouds and Docker.
AGENT = """
disable_update_check = true
consul {{
  auto_advertise   = false
  server_auto_join = false
  client_auto_join = false
}}
client {{
  enabled = true
  servers = ["10.77.0.1"]
  network_interface = "eth0"
  cpu_total_compute = 8000
  gc_disk_usage_threshold = 100
  options = {{
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
    "driver.allowlist"     = "raw_exec"
  }}
}}
name = "{name}"
data_dir = "{folder}/{name}"
bind_addr = "{address}"
plugin "raw_exec" {{ config {{ enabled = true }} }}
server {{
  enabled = {serves}
  bootstrap_expect = 1
  min_heartbeat_ttl = "2s"
  heartbeat_grace = "2s"
}}
"""


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self._stack, self.agents = folder, stack, {}
        self.nomad, self._ip = program("nomad", "conda-forge"), program("ip", "Debian's iproute2")
        if os.geteuid():
            lacking("Nomad's clients need root")
        self._holders = {name: self._namespace() for name in ("switch", *MACHINES)}
        self.ip("switch", "link add bridge up type bridge")
        for name, address in MACHINES.items():
            self.ip(
                "switch",
                f"link add {name} up master bridge type veth peer eth0 netns {self._holders[name]}",
            )
            for words in (
                f"address add {address}/24 dev eth0",
                "link set eth0 up",
                "link set lo up",
            ):
                self.ip(name, words)

    def _namespace(self):
        holder = subprocess.Popen(["unshare", "--net", "sleep", "1800"])
        eventually(lambda: _network_of(holder.pid) != _network_of("self"))
        self._stack.callback(self._end_all_in, _network_of(holder.pid))
        return holder.pid

    def on(self, machine, *words):
        return ["nsenter", f"--net=/proc/{self._holders[machine]}/ns/net", *map(str, words)]

    def ip(self, machine, words):
        subprocess.run(self.on(machine, self._ip, *words.split()), check=True)

    def start(self, name):
        settings, log = self.folder / f"{name}.hcl", self.folder / f"{name}.log"
        serves = str(name == "hub").lower()
        settings.write_text(
            AGENT.format(name=name, folder=self.folder, address=MACHINES[name], serves=serves)
        )
        with log.open("w") as output:
            words = self.on(name, self.nomad, "agent", "-config", settings)
            environment = os.environ | {"SKEW": SKEW.get(name, "+0")}
            self.agents[name] = subprocess.Popen(
                words, stdout=output, stderr=output, env=environment
            )
        sign = "initialized keyring" if name == "hub" else "node registration complete"
        eventually(lambda: sign in log.read_text())

    def tell(self, *words):
        words = self.on("hub", "env", "NOMAD_ADDR=http://10.77.0.1:4646", self.nomad, *words)
        return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout

    def _end_all_in(self, network):
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if _network_of(process.name) == network:
                    os.kill(int(process.name), signal.SIGKILL)


def _network_of(pid):
    return Path(f"/proc/{pid}/ns/net").readlink()


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


# A network camera: whoever opens it sees the same moment of one endless recording.
CAMERA = """
import time, numpy
from thermogait.drivers.protocol import Frame, LiveDriver

class Driver(LiveDriver):
    def __init__(self, url, hints):
        assert hints.password() == "it's {{secret}}"
        self.frames = numpy.load(url.partition("://")[2], "r")
    def read(self, timeout):
        number = int(time.monotonic() * 15) + 1
        time.sleep(max(number / 15 - time.monotonic(), 0))
        return Frame(numpy.array(self.frames[2 * number % len(self.frames)]), number / 15)
    def close(self):
        pass
"""


def launcher(folder):
    """thermogait with that camera's driver, on a clock as wrong as its machine's."""
    (info := folder / "shared_camera-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: shared-camera\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[thermogait.cameras]\nshared = shared_camera:Driver\n")
    (folder / "shared_camera.py").write_text(CAMERA)
    # Only the wall clock, and only in Python, since Nomad's own processes share the environment.
    (folder / "sitecustomize.py").write_text(
        "import os, time\ntime.time = lambda real=time.time: real() + float(os.environ['SKEW'])\n"
    )
    script = f'#!/bin/sh\nPYTHONPATH={folder} exec {sys.executable} -P -m thermogait.service "$@"\n'
    (folder / "thermogait").write_text(script)
    (folder / "thermogait").chmod(0o755)
    return folder / "thermogait"


def test_edges_move_are_cut_off_and_are_refused(cluster, site, clips, tmp_path):
    lap, start = len(np.load(clips["ana"], "r")) / 30, launcher(tmp_path)
    (site / "secrets/gate").write_text("it's {{secret}}")
    (site / "site.toml").write_text(
        'purpose = "Test"\n[cluster]\nhub = "10.77.0.1:8472"\nhub_node = "hub"\n[cameras.gate]\n'
        f'source = "shared://{clips["ana"]}"\npassword_file = "secrets/gate"\nedge = "north"\n'
    )
    for machine in MACHINES:
        cluster.start(machine)
    commands = thermogait("nomad", "--program", start, "--user", "root", "--site", site).stdout
    assert "secret" not in (site / "secrets/cluster/job.json").read_text().replace("secrets/", "")
    for line in commands.splitlines():
        cluster.tell(*shlex.split(line)[1:])

    def passes():
        """When each named walker came into view."""
        events = records("events", "--site", site)
        return sorted(e["data"]["first_seen"] for e in events if e["data"].get("person") == "ana")

    def copies():
        """The edge's trackers that the hub hears."""
        status = json.loads(thermogait("status", "--json", "--site", site).stdout)
        return [
            each["pid"]
            for each in status["processes"]
            if each["edge"] and each["role"] == "tracker"
        ]

    def running_on():
        allocations = json.loads(cluster.tell("job", "allocs", "-json", "thermogait-site"))
        return next(
            a["NodeName"]
            for a in allocations
            if a["TaskGroup"] == "edge-north" and a["ClientStatus"] == "running"
        )

    def await_passes(count):
        before = len(passes())
        eventually(lambda: len(passes()) >= before + count, 90)

    eventually(passes, 120)
    assert abs(passes()[-1] - time.time()) < 10  # on the hub's clock

    def checked():
        words = cluster.on("hub", *PROGRAM, "check", "--json", "--site", site)
        return {
            f["subject"]: f["state"]
            for f in map(json.loads, subprocess.check_output(words).splitlines())
        }

    assert (checked()["camera gate"], checked().get("edge north")) == ("ok", None)
    as_deployed = (site / "site.toml").read_text()
    (site / "site.toml").write_text(f"{as_deployed}hfov = 51")
    assert checked()["edge north"] == "warning"
    (site / "site.toml").write_text(as_deployed)

    # Nomad loses a machine, but the edge on it runs on beside its replacement.
    lost = running_on()
    (other,) = SKEW.keys() - {lost}
    (orphan,), lost_at = copies(), time.monotonic()
    cluster.agents[lost].kill()
    eventually(lambda: len(copies()) == 2)
    assert time.monotonic() - lost_at < 30
    await_passes(3)
    os.kill(
        int(Path(f"/proc/{orphan}/stat").read_text().rpartition(")")[2].split()[1]), signal.SIGKILL
    )
    await_passes(2)

    cluster.ip("switch", f"link set {other} down")
    time.sleep(60)
    assert records("events", "--site", site)[-1]["type"] == "thermogait.camera_down"
    cluster.ip("switch", f"link set {other} up")
    eventually(lambda: passes()[-1] > time.time() - lap, 60)
    assert np.allclose(np.diff(passes()[1:]), lap, atol=0.5)  # none is missing, and none twice
    assert len(passes()) > 60 / lap + 5
    with_tracks = records("events", "--site", site)
    decided = sorted(e["data"]["first_seen"] for e in with_tracks if "decision" in e["data"])
    assert np.diff(decided[1:]).min() > lap - 0.5

    # An edge with the hub's public key, and a key of its own that is not listed.
    rogue = tmp_path / "rogue"
    shutil.copytree(site / "secrets", rogue / "secrets", ignore=shutil.ignore_patterns("north.*"))
    create_certificates(rogue / "secrets/cluster/edges", "north")
    settings = (site / "site.toml").read_text().replace("cameras.gate", "cameras.rogue")
    (rogue / "site.toml").write_text(
        settings.replace("[cluster]", '[cluster]\nthis_edge = "north"')
    )
    words, count = cluster.on(lost, "env", "SKEW=0", start, "run", "--site", rogue), len(copies())
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as intruder:
        assert any("camera rogue is up" in line for line in intruder.stderr)
        await_passes(2)
        assert len(copies()) == count
        intruder.terminate()
        assert "the matcher did not take" in intruder.stderr.read()
    assert "rogue" not in thermogait("events", "--site", site).stdout
