import { cameraView } from "./camera.js";
import { feed } from "./feed.js";
import { empty, h, session } from "./parts.js";

export default function live(signal) {
  const names = Object.keys(session.cameras);
  const views = names.map((name) => cameraView(name, signal, { plan: true }));
  return h("div", { className: "split" },
    h("div", { className: names.length > 2 ? "tiles" : "stack" },
      names.length ? views : empty("There is no camera yet. Add one to site.toml; “thermogait cameras” lists those attached.")),
    h("section", { "aria-label": "Latest events", "aria-live": "polite" }, feed({}, signal, { limit: 6 })));
}
