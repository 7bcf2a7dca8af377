"""The rules and the dashboard, on a real Prometheus that scrapes the real service."""

import json
import math
import re
import shutil
import subprocess
from pathlib import Path

import httpx2

from isolation import program
from peers import Peer
from support import Service, eventually, free_port

DEPLOY = Path(__file__).parents[2] / "deploy"


def test_the_rules_pass_their_unit_tests():
    promtool = program("promtool", "Debian's prometheus")
    subprocess.run([promtool, "test", "rules", DEPLOY / "rules_test.yml"], check=True)
    rules, tests = ((DEPLOY / name).read_text() for name in ("rules.yml", "rules_test.yml"))
    assert rules.count("- alert:") == tests.count("exp_alerts:")


def test_every_query_of_the_dashboard_gives_numbers(site, tmp_path):
    camera = {"gate": 'source = "sim://?people=1,2"\nfps = 10'}
    service, port = Service(site, camera, '[mqtt]\nbroker = "mqtt://127.0.0.1:9"'), free_port()
    settings = (DEPLOY / "prometheus.yml").read_text().replace("8470", str(service.http))
    (tmp_path / "prometheus.yml").write_text(settings.replace("15s", "1s"))
    shutil.copy(DEPLOY / "rules.yml", tmp_path)
    prometheus = Peer(
        program("prometheus", "Debian"),
        f"--config.file={tmp_path}/prometheus.yml",
        f"--storage.tsdb.path={tmp_path}/data",
        f"--web.listen-address=127.0.0.1:{port}",
        port=port,
    )

    def answers(query):
        query = query.replace("$instance", ".*").replace("$__rate_interval", "1m")
        reply = httpx2.get(f"http://127.0.0.1:{port}/api/v1/query", params={"query": query})
        series = reply.json()["data"]["result"] if reply.status_code != 503 else []
        return series and all(math.isfinite(float(each["value"][1])) for each in series)

    panels = json.loads((DEPLOY / "dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    with prometheus, service.running():
        for query in [*queries, 'ALERTS{alertname="ThermogaitSinkBehind"}']:
            eventually(lambda query=query: answers(query))
        exposed = service.get("/metrics")
    for name in re.findall(r"thermogait_\w+", (DEPLOY / "rules.yml").read_text()):
        assert f"\n{name}" in exposed
