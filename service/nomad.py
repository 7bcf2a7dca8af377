"""A Nomad job for a site: the hub where its folder is, and each edge wherever there is room."""

import base64
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import tomli_w
from zmq.auth import create_certificates

from thermogait.drivers.address import scheme_of
from thermogait.service.errors import UsageError
from thermogait.service.processes.links import HUB_KEY, LISTED
from thermogait.service.settings.cameras import VISIBLE, streams_of
from thermogait.service.site import KEYS, SECRETS, SETTINGS, Site

SECOND = 10**9  # Nomad's JSON counts nanoseconds
BUNDLE = "THERMOGAIT_EDGE"
LARGEST_VARIABLE = 64 * 1024  # bytes
MEGAHERTZ, MEGABYTES = (200, 40), (800, 6)  # for a task, and for each of its cameras


def write_job(site: Site, program: str, user: str) -> list[list[str]]:
    """Returns the commands that submit it. Secrets go in Nomad's variables, and not in the job."""
    settings, folder = site.settings, site.folder / KEYS
    if not (settings.cluster and settings.cluster.hub_node):
        raise UsageError(
            "site.toml needs a [cluster] with hub and hub_node, and cameras with an edge."
        )
    edges = sorted({camera.edge for camera in settings.cameras.values() if camera.edge})
    for edge in settings.cluster.nodes.keys() - edges:
        raise UsageError(f"cluster.nodes names {edge}, which is no camera's edge.")
    os.umask(0o077)
    _make_keys(folder, edges)
    job = f"thermogait-{re.sub(r'[^A-Za-z0-9_-]', '-', site.name)[:40]}"
    hub = _task(program, user, len(settings.own_cameras), "run", "--site", str(site.folder))
    groups, commands = [_group("hub", hub, "=", settings.cluster.hub_node)], []
    for edge in edges:
        name, path = f"edge-{edge}", f"nomad/jobs/{job}/edge-{edge}"
        items = {"site": base64.b64encode(json.dumps(_edge_files(site, edge)).encode()).decode()}
        if len(json.dumps(items)) > LARGEST_VARIABLE:
            raise UsageError(f"Edge {edge} has more settings than Nomad takes. Divide its cameras.")
        (variable := folder / f"{name}.json").write_text(json.dumps({"Path": path, "Items": items}))
        commands.append(["nomad", "var", "put", "-force", "-in=json", "-out=none", f"@{variable}"])
        count = sum(camera.edge == edge for camera in settings.cameras.values())
        task = _task(program, user, count, "edge", "--site", "${NOMAD_TASK_DIR}/site")
        # By the environment, since a rendered file would belong to Nomad's user and not to ours.
        template = f'{BUNDLE}={{{{ with nomadVar "{path}" }}}}{{{{ .site }}}}{{{{ end }}}}'
        task["Templates"] = [
            {"DestPath": "secrets/env", "EmbeddedTmpl": template, "Envvars": True, "Perms": "0600"}
        ]
        node = _node_of(site, edge)
        groups.append(_group(name, task, "=" if node else "!=", node or settings.cluster.hub_node))
    spec = {"Job": {"ID": job, "Type": "service", "Datacenters": ["*"], "TaskGroups": groups}}
    (file := folder / "job.json").write_text(json.dumps(spec, indent=1))
    return [*commands, ["nomad", "job", "run", "-detach", "-json", str(file)]]


def unpack_edge(folder: Path) -> Site:
    """From what the job put in the environment."""
    try:
        files = json.loads(base64.b64decode(os.environ.pop(BUNDLE)))
    except (KeyError, ValueError):
        raise UsageError("This command is for the job that `thermogait nomad` makes.") from None
    if (folder / SETTINGS).exists() and not Site.at(folder).settings.this_edge:
        raise UsageError(f"{folder} is a site of its own. Give an edge a new folder.")
    os.umask(0o077)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return Site.at(folder)


def _make_keys(folder: Path, edges: list[str]) -> None:
    """Those that are there stay, but for edges that the site no longer has."""
    for each in (folder.parent, folder, folder / LISTED):
        each.mkdir(mode=0o700, exist_ok=True)
    for place, name in ((folder, HUB_KEY), *((folder / LISTED, edge) for edge in edges)):
        if not (place / f"{name}.key").exists():
            create_certificates(place, name)
    for key in (folder / LISTED).iterdir():
        if key.stem not in edges:
            key.unlink()
            (folder / f"edge-{key.stem}.json").unlink(missing_ok=True)


def _node_of(site: Site, edge: str) -> str | None:
    assert site.settings.cluster
    node = site.settings.cluster.nodes.get(edge)
    own = {name: each for name, each in site.settings.cameras.items() if each.edge == edge}
    if not node and any(scheme_of(link.source) == "uvc" for link in streams_of(own).values()):
        raise UsageError(f'Edge {edge} has a USB camera, so say where: nodes.{edge} = "NODE".')
    return node


def _edge_files(site: Site, edge: str) -> dict[str, str]:
    """A site with that edge's cameras, passwords and key, and nothing of any person."""
    whole = tomllib.loads((site.folder / SETTINGS).read_text("utf-8-sig"))
    cameras = {name: each for name, each in whole["cameras"].items() if each.get("edge") == edge}
    files = {
        f"{KEYS}/{key}": (site.folder / KEYS / key).read_text()
        for key in (f"{HUB_KEY}.key", f"{LISTED}/{edge}.key_secret")
    }
    for name, camera in cameras.items():
        for stream, link in ((name, camera), (name + VISIBLE, camera.get("visible", {}))):
            if "password_file" in link:
                if not (site.folder / link["password_file"]).is_file():
                    raise UsageError(f"The password_file of camera {stream} does not exist.")
                files[f"{SECRETS}/camera-{stream}"] = site.secret(link["password_file"])
                link["password_file"] = f"{SECRETS}/camera-{stream}"
    own: dict[str, Any] = {key: whole[key] for key in ("purpose", "face_detector") if key in whole}
    own |= {"cameras": cameras, "cluster": {"hub": whole["cluster"]["hub"], "this_edge": edge}}
    return files | {SETTINGS: tomli_w.dumps(own)}


def _task(program: str, user: str, cameras: int, *words: str) -> dict[str, Any]:
    return {
        "Name": "thermogait",
        "Driver": "raw_exec",
        "User": user,
        "Config": {"command": program, "args": words},
        "Env": {"XDG_CACHE_HOME": "${NOMAD_ALLOC_DIR}/data"},  # if the install cannot be written
        "KillTimeout": 12 * SECOND,
        "Resources": {
            "CPU": MEGAHERTZ[0] + cameras * MEGAHERTZ[1],
            "MemoryMB": MEGABYTES[0] + cameras * MEGABYTES[1],
        },
    }


def _group(name: str, task: dict[str, Any], test: str, node: str) -> dict[str, Any]:
    return {
        "Name": name,
        "Count": 1,
        "Update": {"MaxParallel": 0},  # during a staged update Nomad would replace nothing
        "Constraints": [{"LTarget": "${node.unique.name}", "Operand": test, "RTarget": node}],
        "RestartPolicy": {
            "Attempts": 5,
            "Interval": 60 * SECOND,
            "Delay": 2 * SECOND,
            "Mode": "delay",
        },
        "ReschedulePolicy": {"Unlimited": True, "Delay": 5 * SECOND, "DelayFunction": "constant"},
        # An edge that is cut off keeps working, and keeps what it has seen for the hub.
        "Disconnect": {
            "LostAfter": 3600 * SECOND,
            "Replace": name != "hub",
            "Reconcile": "keep_original",
        },
        "Tasks": [task],
    }
