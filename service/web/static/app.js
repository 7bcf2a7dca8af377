import audit from "./audit.js";
import events from "./events.js";
import health from "./health.js";
import live from "./live.js";
import { api, h, isAdmin, say, session } from "./parts.js";
import people from "./people.js";

const pages = { Live: live, Events: events, People: people, Health: health, ...(isAdmin && { Audit: audit }) };
const main = document.querySelector("main");
let leaving = new AbortController();

function show() {
  leaving.abort();
  leaving = new AbortController();
  say("");
  const name = Object.keys(pages).find((each) => `#${each.toLowerCase()}` === location.hash) ?? "Live";
  const links = Object.keys(pages).map((each) =>
    h("a", { href: `#${each.toLowerCase()}`, ...(each === name && { "aria-current": "page" }) }, each));
  document.querySelector("nav").replaceChildren(...links);
  document.title = `${name} · ${session.site}`;
  main.replaceChildren(h("h1", {}, name), pages[name](leaving.signal));
}

document.getElementById("site").textContent = session.site;
document.getElementById("sign-out").onclick = () => api("session", "DELETE").then(() => location.reload());
addEventListener("unhandledrejection", (event) => say(event.reason.message));
addEventListener("hashchange", () => { show(); main.focus(); });
show();
