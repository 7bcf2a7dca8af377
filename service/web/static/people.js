import { byWalking, fromFiles } from "./enrol.js";
import { api, ask, button, counted, empty, field, h, isAdmin, say, session, when } from "./parts.js";

const WARNING = 14 * 86_400_000; // milliseconds before an expiry
const MOST_SHOWN = 60;

/** The directions in which they were enrolled, as seen from above with the camera at the bottom. */
function compass(headings) {
  const text = headings.length ? `Enrolled at headings ${headings.join(", ")}` : "No walk enrolled";
  const canvas = h("canvas", { width: 144, height: 144, role: "img", "aria-label": text, title: text, style: "background: none" });
  const pen = Object.assign(canvas.getContext("2d"), { lineWidth: 22 });
  for (let heading = 0; heading < 360; heading += 15) {
    const angle = ((90 - heading) * Math.PI) / 180;
    pen.strokeStyle = headings.includes(heading) ? "#6fd08c" : "#3a404c";
    pen.beginPath();
    pen.arc(72, 72, 58, angle - 0.11, angle + 0.11);
    pen.stroke();
  }
  Object.assign(pen, { font: "28px system-ui", fillStyle: "#a0a7b4", textAlign: "center" }).fillText("▲", 72, 112);
  return canvas;
}

const lastDay = (person) => person.expires_at && when(1000 * person.expires_at - 1000).slice(0, 10);

function expiry(person) {
  const left = 1000 * person.expires_at - Date.now();
  const className = left < 0 ? "bad" : left < WARNING ? "doubt" : "dim";
  return person.expires_at && h("span", { className }, `${left < 0 ? "Expired" : "Expires"} ${lastDay(person)}`) || null;
}

function actions(person, reload) {
  const path = `people/${person.person_id}`;
  const edit = () => ask(`Change ${person.name}`, [
    field("Name", { name: "name", value: person.name, required: true, maxLength: 100 }),
    field("Last day, if any", { name: "expires", type: "date", value: lastDay(person) ?? "" }),
  ], "Save", async (form) => {
    const [name, expires] = [form.get("name"), form.get("expires") || "never"];
    await api(path, "PATCH", { ...(name !== person.name && { name }), ...(expires !== (lastDay(person) ?? "never") && { expires }) });
    await reload();
  });
  const warning = h("p", {}, "Their walks, faces and stills go, and their name leaves every event. This cannot be undone.");
  const erase = () => ask(`Erase ${person.name}?`, warning, "Erase for good", async () => {
    await api(path, "DELETE");
    say("Erased.");
    await reload();
  });
  return h("div", { className: "row" }, button("Change", edit), h("a", { className: "button", href: `api/${path}/export` }, "Export"), button("Erase", erase));
}

function card(person, reload) {
  return h("article", { className: "card person" },
    compass(person.headings),
    h("div", {},
      h("h3", {}, person.name),
      h("p", {}, `${counted(person.walks, "walk")}, ${counted(person.periods, "period")}, ${counted(person.faces, "face")}`),
      h("p", { className: "dim" }, person.basis.join("; ")),
      expiry(person)),
    isAdmin ? actions(person, reload) : h("div"));
}

export default function people() {
  let everyone = [];
  const list = h("div", { className: "stack" });
  const search = field("Find", { type: "search", oninput: show });
  function show() {
    const found = everyone.filter(({ name }) => name.toLowerCase().includes(search.lastChild.value.toLowerCase()));
    const more = found.length > MOST_SHOWN ? `And ${found.length - MOST_SHOWN} more; type to find them. ` : "";
    list.replaceChildren(
      found.length ? h("div", { className: "tiles" }, found.slice(0, MOST_SHOWN).map((each) => card(each, reload))) : empty(everyone.length ? "Nobody has that name." : "Nobody is enrolled."),
      h("p", { className: "dim", hidden: !found.length }, `${more}A ring shows the directions enrolled, from above; ▲ is the camera. Enrolling a name again adds to it.`));
  }
  async function reload() {
    everyone = await api("people");
    show();
  }
  reload();
  const walking = Object.keys(session.cameras).length > 0 && button("Enrol by walking", () => byWalking(reload));
  const enrol = isAdmin ? [button("Enrol from files", () => fromFiles(reload)), walking] : [];
  return h("div", { className: "stack" }, h("div", { className: "row" }, search, enrol), list);
}
