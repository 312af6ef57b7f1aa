// What every page does: follows saves, carries the situation along links, and searches the sheet.
import { fetchPage, replaceParts, setAddress, situation } from "./shared.js";
import { restoreFilter, showAnswers } from "./play.js";
import { search } from "./search.js";

const POLL_MS = 400;
const find = document.getElementById("find");

async function follow() {
  const offline = document.getElementById("offline");
  try {
    if (!document.hidden) {
      const revision = await (await fetch("/revision")).text();
      if (revision !== document.getElementById("problems").dataset.revision) {
        const page = await fetchPage();
        document.title = page.title;
        // The old answers stay until the new ones come, so that the bars are seen to move.
        for (const old of document.querySelectorAll("#answer, #odds")) page.getElementById(old.id)?.replaceWith(old.cloneNode(true));
        const filter = document.getElementById("filter")?.value;
        replaceParts(page, "home", "pdf", "problems", "main");
        restoreFilter(filter);
        start();
      }
      offline.hidden = true;
    }
  } catch {
    offline.hidden = false;
  }
  setTimeout(follow, POLL_MS);
}

function start() {
  if (document.getElementById("document")) search(find.value);
  if (document.getElementById("facts")) showAnswers();
  const view = document.querySelector(".views [aria-current]");
  view?.parentElement.scrollTo(view.offsetLeft - 60, 0);
}

// The facts go along to the next page, so that a situation is described once for all the rules.
function withFacts(address) {
  const url = new URL(address, location);
  const own = JSON.parse(document.getElementById("facts")?.dataset.parameters ?? "[]");
  const kept = [...url.searchParams].filter(([key]) => key.startsWith("-"));
  const facts = [...situation()].filter(([key]) => !key.startsWith("-") && !own.includes(key.split(".")[0]));
  url.search = new URLSearchParams([...kept, ...facts]);
  return url;
}

function carry(event) {
  const link = event.target.closest?.("a[href^='/']:not([target])");
  if (!link) return;
  const url = withFacts(link.href);
  if (link.closest("#elsewhere")) url.searchParams.set("-find", find.value);
  const place = url.hash && document.getElementById(decodeURIComponent(url.hash.slice(1)));
  if (event.type === "click" && place && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    find.value = "";
    find.dispatchEvent(new Event("input"));
    location.hash = url.hash;
  }
  link.setAttribute("href", url.pathname + url.search + url.hash);
}

for (const type of ["pointerdown", "click"]) document.addEventListener(type, carry);

find.addEventListener("input", () => {
  if (!document.getElementById("document")) return;
  setAddress({ "-find": find.value });
  search(find.value);
  scrollTo(0, 0);
});

document.getElementById("search").addEventListener("submit", (event) => {
  event.preventDefault();
  if (document.getElementById("document")) document.querySelector("#best a")?.click();
  else location.assign(withFacts(`/?${new URLSearchParams({ "-find": find.value })}`));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("select, input:not([type=checkbox])")) {
    if (event.key === "Escape" && event.target.type !== "search") event.target.blur();
    return;
  }
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("button")) control.click();
  else control.select();
  control.focus();
});

start();
if (find.value) find.focus();
setTimeout(follow, POLL_MS);
