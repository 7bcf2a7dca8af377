import { cameraView } from "./camera.js";
import { api, button, empty, every, h, session, table } from "./parts.js";

const tone = (good, text) => h("span", { className: good ? "good" : "bad" }, text);

function report(now, before, seconds) {
  const rate = (camera, n) => (before ? ((camera.processed - before.cameras[n].processed) / seconds).toFixed(0) : "");
  const delay = now.mean_delay === null ? "No decision yet" : `A decision takes ${(1000 * now.mean_delay).toFixed(0)} ms on average`;
  const down = now.cameras.filter((each) => !each.up).length + now.sinks.filter((each) => each.fault).length;
  const verdict = !now.ready ? "A process is starting or missing." : down ? "Something needs attention." : "All is well.";
  return [
    h("p", {}, tone(now.ready && !down, verdict), ` ${delay}. ${(now.disk_free_bytes / 2 ** 30).toFixed(1)} GB of disk are free.`),
    h("h2", {}, "Cameras"),
    now.cameras.length
      ? table(["Camera", "State", "Frames/s", "Dropped"], now.cameras.map((each, n) => [each.name, tone(each.up, each.up ? "Up" : `Down: ${each.reason}`), rate(each, n), each.dropped]))
      : empty("There is no camera yet."),
    h("h2", {}, "Processes"),
    table(["Role", "Id", "Restarts"], now.processes.map((each) => [each.edge ? `${each.role} on ${each.edge}` : each.role, each.pid, each.restarts])),
    ...(now.sinks.length ? [
      h("h2", {}, "Alerts and sinks"),
      table(["Sink", "State", "Waiting"], now.sinks.map((each) => [each.name, tone(!each.fault, each.fault ?? "Working"), each.backlog])),
    ] : []),
  ];
}

/** Settings stay in site.toml, so drawing a zone gives the line to paste there. */
function zones(name, signal) {
  const draft = [];
  const line = h("code");
  const view = cameraView(name, signal, { draft });
  const update = () => { line.textContent = draft.length > 2 ? `zones.NAME = ${JSON.stringify(draft).replaceAll(",", ", ")}` : ""; };
  view.querySelector("canvas").onclick = ({ offsetX, offsetY, target }) => {
    draft.push([offsetX / target.clientWidth, offsetY / target.clientHeight].map((share) => Number(share.toFixed(2))));
    update();
  };
  view.append(h("div", { className: "row", style: "margin-top: .5rem" }, button("Clear corners", () => { draft.length = 0; update(); }), line));
  return view;
}

export default function health(signal) {
  const state = h("div");
  const history = [];
  every(1000, signal, async () => {
    const [now, at] = [await api("health"), performance.now() / 1000];
    const [before, then] = history[0] ?? [];
    state.replaceChildren(...report(now, before?.cameras.length === now.cameras.length && before, at - then));
    if (history.push([now, at]) > 10) history.shift();
  });
  const names = Object.keys(session.cameras);
  return h("div", {}, state, names.length > 0 && [
    h("h2", {}, "Zones"),
    h("div", { className: "stack" },
      h("p", { className: "dim" }, "Click the corners of a new zone, and paste its line under that camera in site.toml. Feet decide who is in one."),
      h("div", { className: "tiles" }, names.map((name) => zones(name, signal)))),
  ]);
}
