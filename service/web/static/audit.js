import { api, button, h, table, when } from "./parts.js";

const PAGE = 50;

export default function audit() {
  const rows = [];
  const list = h("div");
  const older = button("Older", load, { hidden: true });
  async function load() {
    const page = await api(`audit?limit=${PAGE}${rows.length ? `&before=${rows.at(-1).id}` : ""}`);
    rows.push(...page);
    older.hidden = page.length < PAGE;
    const cells = rows.map((row) => [when(row.time), row.actor, row.action, row.person ?? row.person_id, row.detail]);
    list.replaceChildren(table(["Time", "Who", "Did", "Person", "Detail"], cells));
  }
  load();
  const download = h("a", { className: "button", href: "api/audit.csv" }, "Export CSV");
  return h("div", { className: "stack" }, h("div", { className: "row" }, download), list, older);
}
