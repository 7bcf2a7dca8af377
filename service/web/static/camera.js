// One camera's picture with its zones and tracks, and the paths from above.

import { api, every, h, session } from "./parts.js";

const TONES = { match: "#6fd08c", unknown: "#ff8078", insufficient: "#e8c860", null: "#ffffff" };
const WORDS = { unknown: "Stranger", insufficient: "Unsure" };
const ZONE = "#80c0ff";
const TRAIL = 30_000; // milliseconds for which a path stays on the plan

function label(pen, text, x, y, colour) {
  const width = pen.measureText(text).width + 10;
  const [left, top] = [Math.max(Math.min(x, pen.canvas.width - width), 0), Math.max(y - 28, 0)];
  pen.fillStyle = "#000c";
  pen.fillRect(left, top, width, 28);
  pen.fillStyle = colour;
  pen.fillText(text, left + 5, top + 21);
}

function line(pen, points, colour, closed = false) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  if (closed) pen.closePath();
  pen.strokeStyle = colour;
  pen.stroke();
}

function drawPicture(canvas, image, areas, { tracks, reason }) {
  const [width, height] = [640, image ? Math.round((640 * image.height) / image.width) : 480];
  const pen = Object.assign(canvas, { width, height }).getContext("2d");
  Object.assign(pen, { font: "20px system-ui", lineWidth: 2 });
  if (!image) return label(pen, reason ? "The camera is down" : "Waiting for pictures…", 20, 50, TONES[reason && "unknown"]);
  pen.drawImage(image, 0, 0, width, height);
  for (const [name, corners] of areas) {
    const points = corners.map(([x, y]) => [x * width, y * height]);
    line(pen, points, ZONE, true);
    label(pen, name, points[0][0], points[0][1] + 28, ZONE);
  }
  for (const { box: [left, top, right, bottom], decision, person } of tracks) {
    pen.strokeStyle = TONES[decision];
    pen.strokeRect(left * width, top * height, (right - left) * width, (bottom - top) * height);
    if (decision) label(pen, person ?? WORDS[decision] ?? "Erased", left * width, top * height - 2, TONES[decision]);
  }
}

function drawPlan(canvas, hfov, paths) {
  const pen = Object.assign(canvas, { width: 320, height: 480 }).getContext("2d");
  const slope = Math.tan((hfov * Math.PI) / 360);
  const points = [...paths.values()].flatMap((path) => path.points);
  const reach = Math.max(10, ...points.map(([x, z]) => Math.max(z, 2.8 * Math.abs(x)) + 1));
  const at = ([x, z]) => [160 + (x * 450) / reach, 470 - (z * 450) / reach];
  Object.assign(pen, { font: "18px system-ui", lineWidth: 1, fillStyle: "#a0a7b4" });
  line(pen, [[-slope * reach, reach], [0, 0], [slope * reach, reach]].map(at), "#5a6170");
  const step = 5 * Math.ceil(reach / 30);
  for (let z = step; z <= reach; z += step) {
    line(pen, [[-reach, z], [reach, z]].map(at), "#3a404c");
    pen.fillText(`${z} m`, 6, at([0, z])[1] + 20);
  }
  pen.lineWidth = 3;
  for (const path of paths.values()) {
    pen.globalAlpha = 1 - (Date.now() - path.seenAt) / TRAIL;
    line(pen, path.points.map(at), (pen.fillStyle = TONES[path.decision]));
    pen.beginPath();
    pen.arc(...at(path.points.at(-1)), 6, 0, 7);
    pen.fill();
  }
}

function follow(paths, tracks) {
  for (const { track, place: [x, z], decision } of tracks.filter(({ place }) => place)) {
    const points = paths.get(track)?.points ?? [];
    const [lastX, lastZ] = points.at(-1) ?? [x, z]; // a stride changes the height, and so the distance
    points.push([lastX + 0.5 * (x - lastX), lastZ + 0.2 * (z - lastZ)]);
    paths.set(track, { points: points.slice(-300), decision, seenAt: Date.now() });
  }
  for (const [track, path] of paths) if (Date.now() - path.seenAt > TRAIL) paths.delete(track);
}

/** It asks for pictures only while it is on the screen. `draft` is corners that are being chosen. */
export function cameraView(name, signal, { plan = false, draft = [] } = {}) {
  const { hfov, zones, ignore } = session.cameras[name];
  const picture = h("canvas", { width: 640, height: 480, role: "img", "aria-label": `Camera ${name}` });
  const above = plan && h("canvas", { width: 320, height: 480, role: "img", "aria-label": `Paths at ${name}, from above` });
  const paths = new Map();
  let inSight = false;
  const observer = new IntersectionObserver((changes) => { inSight = changes.at(-1).isIntersecting; });
  observer.observe(picture);
  signal.addEventListener("abort", () => observer.disconnect());
  every(120, signal, async () => {
    if (!inSight) return;
    const seen = await api(`cameras/${name}/live`);
    const image = seen.picture && Object.assign(new Image(), { src: `data:image/jpeg;base64,${seen.picture}` });
    await image?.decode();
    const areas = [...Object.entries(zones), ...ignore.map((area) => ["ignored", area])];
    drawPicture(picture, image, draft.length ? [...areas, ["new", draft]] : areas, seen);
    const names = seen.tracks.map((track) => track.person ?? WORDS[track.decision] ?? "Someone");
    picture.setAttribute("aria-label", `Camera ${name}: ${seen.reason ?? (names.join(", ") || "nobody")}`);
    follow(paths, seen.tracks);
    if (above) drawPlan(above, hfov, paths);
  });
  return h("figure", { className: "card" }, h("figcaption", {}, name), h("div", { className: plan ? "views" : "" }, picture, above));
}
