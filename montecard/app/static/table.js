// The table of a game in play: it keeps the news in view, and takes a double tap for one.
"use strict";

const SECOND_TAP = 400; // milliseconds within which a tap is taken for the same one again
const FRESH_TABLE = 200; // and for which a new table takes none, since a finger may have been on its way to the old
const MENU = 64; // pixels, at the foot of a phone's screen
let tappedAt = -Infinity, drawnAt = -Infinity;

document.addEventListener("click", (event) => {
  const isByKey = event.detail === 0;
  if (isByKey || !event.target.closest("#board :is(.felt, .outcome) :is(button, a)")) return;
  if (event.timeStamp - tappedAt < SECOND_TAP || event.timeStamp - drawnAt < FRESH_TABLE) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.target.closest("form").checkValidity()) tappedAt = event.timeStamp;
}, true);
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target.closest("#board")) event.preventDefault();
});
document.addEventListener("invalid", ({ target }) => target.dataset.missing && target.setCustomValidity(target.dataset.missing), true);
document.addEventListener("change", () => all("[data-missing]").forEach((card) => card.setCustomValidity("")));

function showTable(board, takesFocus) {
  for (const news of all("[data-news]")) news.scrollTop = news.scrollHeight;
  const outcome = board?.querySelector(".outcome"), felt = board?.querySelector(".felt");
  if (takesFocus) board.querySelector("[data-focus]")?.focus({ preventScroll: true });
  if (outcome) outcome.scrollIntoView({ block: "nearest" });
  // The foot of a table that is too tall has the cards that matter, and the news stays at the top in any case.
  else if (felt) felt.scrollIntoView({ block: felt.querySelector(".round") ? "start" : felt.offsetHeight > innerHeight - MENU ? "end" : "nearest" });
}

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "board") return;
  drawnAt = performance.now();
  showTable(target, true);
});
showTable(byId("board"), false);
