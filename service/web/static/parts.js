// What every page is built from. Text only ever reaches the page as text nodes.

export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export async function api(path, method = "GET", body = undefined) {
  const json = body !== undefined && !(body instanceof FormData);
  const reply = await fetch(`api/${path}`, {
    method,
    body: json ? JSON.stringify(body) : body,
    headers: json ? { "Content-Type": "application/json" } : {},
  }).catch(() => { throw new Error("The service cannot be reached."); });
  if (reply.status === 401) location.reload();
  if (reply.ok) return reply.status === 204 ? null : reply.json();
  const { detail } = await reply.json().catch(() => ({ detail: reply.statusText }));
  throw new Error(Array.isArray(detail) ? `${detail[0].loc.at(-1)}: ${detail[0].msg}` : detail);
}

export const session = await api("session");
export const isAdmin = session.role === "admin";

export function say(text) {
  Object.assign(document.getElementById("notice"), { textContent: text, hidden: !text });
}

/** Repeats `work` while the tab is in sight, until the page is left. */
export async function every(milliseconds, signal, work) {
  let failed = false;
  while (!signal.aborted) {
    try {
      if (!document.hidden) await work();
      if (failed) say("");
      failed = false;
    } catch (error) {
      if (!signal.aborted) say(error.message);
      failed = true;
    }
    await new Promise((resume) => setTimeout(resume, failed ? 1000 : milliseconds));
  }
}

const timeZone = session.timezone ?? undefined;
const clock = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });

/** "2030-01-31 22:00:00", in the site's time zone. */
export const when = (time) => clock.format(new Date(time));

/** Unix time of a time on the site's wall clock. */
export function unixTime(local) {
  const asUtc = Date.parse(`${local}Z`);
  const offset = (time) => Date.parse(`${when(time).replace(" ", "T")}Z`) - time;
  return (asUtc - offset(asUtc - offset(asUtc))) / 1000;
}

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const empty = (text) => h("p", { className: "empty" }, text);
export const field = (label, properties) => h("label", {}, label, h("input", properties));
export const button = (text, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, text);

export function choice(label, name, options) {
  const entries = options.map(([value, text]) => h("option", { value }, text));
  return h("label", {}, label, h("select", { name, "aria-label": label }, entries));
}

export function table(columns, rows) {
  const line = (tag, cells) => h("tr", {}, cells.map((cell) => h(tag, {}, cell)));
  const whole = h("table", {}, h("thead", {}, line("th", columns)), h("tbody", {}, rows.map((row) => line("td", row))));
  return h("div", { className: "scroll" }, whole);
}

/** A form in a dialog. It closes once `submit` has succeeded, and shows why if it has not. */
export function ask(title, content, verb, submit) {
  const problem = h("p", { role: "alert" });
  const go = h("button", { className: "main" }, verb);
  const buttons = h("div", { className: "row" }, go, button("Cancel", () => dialog.close()));
  const form = h("form", { className: "stack" }, h("h2", {}, title), content, problem, buttons);
  const dialog = h("dialog", { "aria-label": title }, form);
  dialog.addEventListener("close", () => dialog.remove());
  form.onsubmit = async (event) => {
    event.preventDefault();
    Object.assign(go, { disabled: true, textContent: "Working…" });
    try {
      await submit(new FormData(form));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    Object.assign(go, { disabled: false, textContent: verb });
  };
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
