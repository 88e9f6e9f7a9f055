// What every page does: it says when the app is gone, takes a button's second click for nothing, and copies.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const HEARTBEAT = 3000; // milliseconds
let isLeaving = false, isLost = false;

// `status` is that of the app's last answer, or 0 if there was none.
function heard(status) {
  const trouble = status === 0 ? "stopped" : status === 403 ? "restarted" : status >= 500 || status === 413 ? "broken" : "";
  for (const notice of all("#lost p")) notice.hidden = notice.id !== trouble;
  isLost = Boolean(trouble) && trouble !== "broken";
  if (trouble) isLeaving = false;
  return !trouble;
}

async function listen() {
  if (document.hidden || isLeaving) return;
  const status = await fetch(document.querySelector("#lost a").href).then((answer) => answer.status, () => 0);
  if (!isLeaving && (isLost || status !== 204)) heard(status);
}

setInterval(listen, HEARTBEAT);
document.addEventListener("visibilitychange", listen);
addEventListener("pageshow", () => (isLeaving = false));

// Once a page has asked to be left, it asks for nothing more: neither the same again, nor news of what is being deleted.
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (isLeaving || isLost) event.preventDefault();
  else isLeaving = true;
});
document.addEventListener("htmx:beforeRequest", (event) => {
  if (isLeaving) event.preventDefault();
  else if ("leaves" in event.target.dataset) isLeaving = true;
});
document.addEventListener("htmx:beforeOnLoad", (event) => {
  if (isLeaving && !("leaves" in event.target.dataset)) event.preventDefault();
});
document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  if ([404, 409].includes(xhr.status)) location.reload(); // the whole page says why
  else if (xhr.status) heard(xhr.status);
});
document.addEventListener("htmx:sendError", ({ target }) => (!isLeaving || "leaves" in target.dataset) && heard(0));

document.addEventListener("click", async (event) => {
  const { target } = event;
  if (isLost && target.closest("a")) event.preventDefault(); // the browser's own error page would explain nothing
  if (target.matches("figure img")) target.style.minWidth = target.style.minWidth ? "" : `${target.naturalWidth}px`; // to read it
  if (target.dataset.copies) {
    await navigator.clipboard.writeText(byId(target.dataset.copies).textContent);
    target.textContent = target.dataset.done;
  }
});

// A table that is too wide for the window is laid out as a list.
function fitTables() {
  for (const box of all(".scroll:has(table)")) {
    box.classList.remove("stacked");
    box.classList.toggle("stacked", box.scrollWidth > box.clientWidth);
  }
}

document.addEventListener("toggle", fitTables, true);
addEventListener("resize", fitTables);
fitTables();
