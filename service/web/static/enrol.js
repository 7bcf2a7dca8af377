// Enrolling from files, and by walking past a camera.

import { cameraView } from "./camera.js";
import { api, ask, choice, counted, every, field, h, say, session } from "./parts.js";

function terms() {
  const cameras = Object.keys(session.cameras).map((each) => [each, each]);
  return [
    field("Name", { name: "name", required: true, maxLength: 100 }),
    field("Basis, such as “consent form 12”", { name: "basis", required: true }),
    field("Last day, if any", { name: "expires", type: "date" }),
    cameras.length > 0 && choice("Camera", "camera", cameras),
  ];
}

function report({ person, new_walks, new_faces, notes }) {
  say([`Enrolled ${person} with ${counted(new_walks, "new walk")} and ${counted(new_faces, "new face")}.`, ...notes].join("\n"));
}

export function fromFiles(done) {
  const files = field("Clips and photos of them alone", { name: "files", type: "file", multiple: true, required: true });
  const rate = field("Frames a second, for clips with no timestamps", { name: "fps", type: "number", min: 1, max: 240, step: "any" });
  ask("Enrol from files", [...terms(), files, rate], "Enrol", async (form) => {
    report(await api("people", "POST", form));
    await done();
  });
}

export function byWalking(done) {
  ask("Enrol by walking", terms(), "Start watching", async (form) => {
    const enrolment = Object.fromEntries(form);
    await api("sitting", "PUT", enrolment);
    watch(enrolment, done);
  });
}

function walk({ id, periods, headings, face, doubt, figure }) {
  return h("label", { className: "card walk" },
    h("img", { src: `data:image/png;base64,${figure}`, alt: "Their silhouette" }),
    h("input", { type: "checkbox", name: "walks", value: id, checked: !doubt }),
    `${counted(periods, "period")}, heading ${headings.join(", ")}${face ? ", and a face" : ""}`,
    doubt && h("span", { className: "doubt" }, doubt));
}

function watch({ name, camera }, done) {
  const over = new AbortController();
  const [progress, walks] = [h("p", { "aria-live": "polite" }), h("div", { className: "row" })];
  const advice = h("p", { className: "dim" }, "Have them walk past alone, twice in each direction. Tick only walks that are theirs.");
  const dialog = ask(`Watching for ${name}`, [cameraView(camera, over.signal), advice, progress, walks], "Save ticked walks", async (form) => {
    if (!form.has("walks")) throw new Error("No walk is ticked.");
    const result = await api("sitting/save", "POST", { walks: form.getAll("walks") });
    over.abort();
    report(result);
    await done();
  });
  dialog.addEventListener("close", () => { over.abort(); api("sitting", "DELETE"); });
  const shown = new Set();
  every(400, over.signal, async () => {
    const seen = await api("sitting");
    for (const each of seen.walks.filter(({ id }) => !shown.has(id))) {
      shown.add(each.id);
      walks.append(walk(each));
    }
    const doubt = seen.alike ? "" : " These seem to be different people.";
    progress.textContent = `${counted(shown.size, "walk")} so far; ${seen.ended ?? `${counted(seen.periods_in_view, "period")} in view.`}${doubt}`;
  });
}
