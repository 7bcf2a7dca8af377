import { feed, TITLES } from "./feed.js";
import { api, choice, field, h, session, unixTime } from "./parts.js";

const WRONG = { match: "names", unknown: "stranger alarms" };

/** Wilson's 95% interval, in per cent. */
function interval(wrong, count) {
  const [share, weight] = [wrong / count, 1.96 ** 2 / count];
  const reach = Math.sqrt(weight * share * (1 - share) + weight ** 2 / 4);
  return [-1, 1].map((sign) => Math.round((100 * (share + weight / 2 + sign * reach)) / (1 + weight))).join(" to ");
}

export default function events(signal) {
  const figures = h("p", { className: "dim" });
  async function tally() {
    const reviews = await api("reviews");
    const lines = Object.entries(WRONG).flatMap(([kind, noun]) => {
      const [wrong, count] = [reviews[kind].rejected, reviews[kind].rejected + reviews[kind].confirmed];
      return count ? `Of ${count} reviewed ${noun}, ${wrong} wrong (${interval(wrong, count)}%).` : [];
    });
    figures.textContent = lines.join(" ") || "Confirm or reject decisions, and this site's own error figures appear here.";
  }

  const any = ["", "Any"];
  const person = choice("Person", "person_id", [any]);
  api("people").then((people) => person.lastChild.append(...people.map((each) => h("option", { value: each.person_id }, each.name))));
  const download = h("a", { className: "button" }, "Export CSV");
  const form = h("form", { className: "row", onchange: show },
    choice("Type", "type", [any, ...Object.entries(TITLES)]),
    choice("Camera", "camera", [any, ...Object.keys(session.cameras).map((name) => [name, name])]),
    person,
    choice("Marked", "marked", [any, ["confirmed", "Confirmed"], ["rejected", "Rejected"], ["held", "Held"]]),
    field("From", { name: "start", type: "datetime-local" }),
    field("To", { name: "end", type: "datetime-local" }),
    download);

  const list = h("div");
  let shown = new AbortController();
  signal.addEventListener("abort", () => shown.abort());
  function show() {
    shown.abort();
    shown = new AbortController();
    const { marked, ...filters } = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    if (marked) Object.assign(filters, marked === "held" ? { held: true } : { review: marked });
    for (const name of ["start", "end"]) if (filters[name]) filters[name] = unixTime(filters[name]);
    download.href = `api/events.csv?${new URLSearchParams(filters)}`;
    list.replaceChildren(feed(filters, shown.signal, { changed: tally }));
  }
  show();
  tally();
  const filters = h("details", { open: innerWidth > 830 }, h("summary", {}, "Filter and export"), form);
  return h("div", { className: "stack" }, filters, figures, list);
}
