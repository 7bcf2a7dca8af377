"""What can be checked with no systemd as process 1 and no container engine."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

from isolation import program
from support import Service
from thermogait.drivers.usb_models import MODELS

DEPLOY = Path(__file__).parents[2] / "deploy"


def test_the_unit_is_valid_and_its_exposure_under_3(tmp_path):
    analyze, unit = program("systemd-analyze", "Debian's systemd"), tmp_path / "thermogait.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/opt/thermogait", sys.prefix))
    verified = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    assert verified.returncode == 0
    assert unit.name not in verified.stderr
    subprocess.run([analyze, "security", "--offline=true", "--threshold=29", unit], check=True)


def test_systemd_hears_ready_then_the_watchdog_then_stopping(site, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0thermogait-{os.getpid()}")
        systemd.settimeout(10)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@thermogait-{os.getpid()}")
        with Service(site, {}).running():
            assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", *[b"WATCHDOG=1"] * 2]
        assert set(iter(lambda: systemd.recv(99), b"STOPPING=1")) <= {b"WATCHDOG=1"}


def test_the_udev_rules_cover_every_known_camera():
    rules = (DEPLOY / "70-thermogait.rules").read_text()
    assert (
        set(map(":".join, re.findall(r'idVendor}=="(\w+)".*idProduct}=="(\w+)"', rules)))
        == MODELS.keys()
    )


def test_the_installer_and_the_compose_file_pass_their_linters():
    subprocess.run([program("shellcheck", "Debian"), DEPLOY / "install.sh"], check=True)
    compose = (
        program("docker-compose", "conda-forge"),
        "-f",
        DEPLOY / "compose.yaml",
        "config",
        "-q",
    )
    subprocess.run(compose, check=True, env=os.environ | {"GRAFANA_PASSWORD": "test"})
    for copied in re.findall(r"^COPY (.*) \S+$", (DEPLOY / "Containerfile").read_text(), re.M):
        assert all((DEPLOY.parent / name).exists() for name in copied.split())
