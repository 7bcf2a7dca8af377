// A list of events, newest first, that keeps itself up to date.

import { api, button, counted, empty, h, isAdmin, when } from "./parts.js";

export const TITLES = {
  match: "Named",
  unknown: "Stranger",
  insufficient: "Unsure",
  lingering: "Lingering",
  camera_down: "Camera down",
  camera_up: "Camera up",
  camera_tampered: "Camera tampered with",
  person_erased: "Person erased",
};
const WAYS = ["toward the camera", "left to right", "away from the camera", "right to left"];

function why({ score, threshold, evidence: { gait, face }, heading }) {
  const alone = (part) => (part.score === null || !(gait && face) ? "" : ` (${part.score.toFixed(1)})`);
  const seen = [
    gait && `${counted(gait.periods, "period")}${alone(gait)}, ${WAYS[Math.round(heading / 90) % 4]} (${Math.round(heading)}°)`,
    face && `${counted(face.faces, "face")}${alone(face)}`,
  ];
  const share = Math.min(Math.max((50 * score) / threshold, 1), 100); // the mark is the threshold
  return [
    score !== null && h("div", { className: "gauge" }, h("i", { style: `width: ${share}%` })),
    score !== null && h("p", {}, `Score ${score.toFixed(1)}, threshold ${threshold.toFixed(1)}`),
    h("p", { className: "dim" }, seen.filter(Boolean).join("; ")),
  ];
}

function actions(event, changed) {
  const path = `events/${Number(event.sequence)}`;
  const toggles = [];
  const toggle = (text, isOn, change) => {
    const element = button(text, async () => {
      await change(isOn());
      for (const update of toggles) update();
      changed();
    }, { "aria-pressed": isOn() });
    toggles.push(() => element.setAttribute("aria-pressed", isOn()));
    return element;
  };
  const review = (text, value) => toggle(text, () => event.review === value, async (on) => {
    await api(`${path}/review`, "PUT", { review: on ? null : value });
    event.review = on ? null : value;
  });
  const hold = toggle("Hold", () => event.held, async (on) => {
    await api(`${path}/hold`, "PUT", { held: !on });
    event.held = !on;
  });
  const reviews = event.data.decision ? [review("Confirm", "confirmed"), review("Reject", "rejected")] : [];
  return h("div", { className: "row" }, reviews, isAdmin && hold);
}

function card(event, changed) {
  const { data } = event;
  const kind = event.type.replace("thermogait.", "");
  const title = kind === "match" ? data.person ?? "Someone now erased" : TITLES[kind];
  const place = [when(event.time), data.camera, ...(data.zones ?? [])].filter(Boolean).join(" · ");
  const facts = h("div", { className: "facts" },
    h("h3", {}, title, data.reason && `: ${data.reason}`),
    h("p", { className: "dim" }, place),
    data.decision ? why(data) : []);
  const still = event.still && h("img", { src: `api/events/${Number(event.sequence)}/still`, alt: "Thermal still", loading: "lazy" });
  return h("article", { className: `card event ${kind}` }, still, facts, changed && actions(event, changed));
}

/** With `changed`, events can be reviewed, and older ones fetched. */
export function feed(filters, signal, { limit = 50, changed = null } = {}) {
  const list = h("div", { className: "stack" });
  const nothing = Object.assign(empty("No events."), { hidden: true });
  const older = button("Older", () => inTurn(() => load(oldest)), { hidden: true });
  let [newest, oldest, most, waiting, queue] = [0, 0, changed ? 10 * limit : limit, false, Promise.resolve()];
  const inTurn = (work) => (queue = queue.catch(() => {}).then(work));

  async function load(before) {
    const page = await api(`events?${new URLSearchParams({ ...filters, limit, ...(before && { before }) })}`);
    const fresh = before ? page : page.filter((event) => Number(event.sequence) > newest);
    if (!before && fresh.length === limit) list.replaceChildren(); // there may be more in between
    if (before || !list.children.length) older.hidden = !changed || page.length < limit;
    const cards = fresh.map((event) => Object.assign(card(event, changed), { sequence: Number(event.sequence) }));
    if (before) most += limit;
    list[before ? "append" : "prepend"](...cards);
    if (list.children.length > most) older.hidden = !changed;
    while (list.children.length > most) list.lastChild.remove();
    [newest, oldest] = [list.firstChild?.sequence ?? 0, list.lastChild?.sequence ?? 0];
    nothing.hidden = list.children.length > 0;
  }

  function refresh() {
    if (waiting) return;
    waiting = true;
    inTurn(() => { waiting = false; return load(); });
  }

  let source;
  function listen() { // a browser allows few connections, so a hidden tab gives its own up
    source?.close();
    if (document.hidden || signal.aborted) return;
    source = Object.assign(new EventSource("api/stream"), { onopen: refresh });
    source.onerror = () => source.readyState === EventSource.CLOSED && setTimeout(() => [refresh(), listen()], 2000);
    source.onmessage = ({ data }) => {
      if (JSON.parse(data).type.endsWith("person_erased")) inTurn(() => { list.replaceChildren(); newest = 0; });
      refresh();
    };
  }
  document.addEventListener("visibilitychange", listen, { signal });
  signal.addEventListener("abort", listen);
  listen();
  return h("div", { className: "stack" }, nothing, list, older);
}
