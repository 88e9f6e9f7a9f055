// What must answer at once, without the server: lists that write a rule, cards that write a position, and focus.
// Only the text fields are ever sent, so the server has one thing to read, however it was made.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const part = (within, name) => within.querySelector(`[data-part=${name}]`);
const byId = (id) => document.getElementById(id);

function showWhatApplies() {
  for (const panel of all("[data-while]")) {
    panel.hidden = !panel.dataset.values.split(" ").includes(panel.closest("form").elements[panel.dataset.while].value);
  }
  for (const dial of all(".dial input")) dial.nextElementSibling.value = `${Math.round(dial.value * 100)}%`;
}

function ruleBuilder(builder) {
  const text = byId(builder.dataset.builds), rows = all("[data-condition]", builder);
  const action = part(builder, "action"), how = part(builder, "how");
  const valueField = (row) => (part(row, "label").hidden ? part(row, "number") : part(row, "label"));

  function fit(row) {
    const feature = part(row, "feature"), label = part(row, "label");
    for (const option of feature.options) {
      const actions = option.dataset.actions;
      option.hidden = option.disabled = Boolean(actions) && !actions.split(" ").includes(action.value);
    }
    if (!feature.selectedOptions[0] || feature.selectedOptions[0].disabled) feature.value = "";
    const { labels = "[]", about = "" } = feature.selectedOptions[0].dataset;
    if (label.dataset.labels !== labels) {
      label.dataset.labels = labels;
      label.replaceChildren(...JSON.parse(labels).map(([word, shown]) => new Option(shown.replaceAll("_", " "), word)));
      if (label.length) part(row, "sign").value = "==";
    }
    label.hidden = !label.length;
    part(row, "number").hidden = !label.hidden || !feature.value;
    part(row, "sign").hidden = !feature.value;
    part(row, "about").textContent = about.toLowerCase() === feature.selectedOptions[0].text.toLowerCase() ? "" : about;
    part(builder, "more").hidden = !rows[1].hidden;
  }

  function written() {
    const condition = rows
      .filter((row) => !row.hidden && part(row, "feature").value)
      .map((row) => `${part(row, "feature").value} ${part(row, "sign").value} ${valueField(row).value}`)
      .join(" and ");
    if (!how) return condition;
    const [start, word] = how.value === "never" ? [`never ${action.value}`, "when"] : [action.value, how.value];
    return condition ? `${start} ${word} ${condition}` : start;
  }

  // The lists follow typed text as far as they can, and fade where they cannot say it.
  function follow() {
    let condition = text.value.trim();
    const rule = how && condition.match(/^(never )?(\w+)(?: (when|only when) (.*))?$/);
    if (rule && [...action.options].some((option) => option.value === rule[2])) {
      [action.value, how.value, condition] = [rule[2], rule[1] ? "never" : rule[3] || "when", rule[4] || ""];
    }
    rows.forEach((row, place) => {
      const [, feature = "", sign, value] = condition.split(" and ")[place]?.match(/^(\S+) ([<>=!]=) (\S+)$/) || [];
      row.hidden = place > 0 && !feature;
      part(row, "feature").value = feature;
      fit(row);
      if (feature) [part(row, "sign").value, valueField(row).value] = [sign, value];
    });
    builder.classList.toggle("outgrown", written() !== text.value.trim());
  }

  builder.addEventListener("input", (event) => {
    if (event.target === text) return follow();
    rows.forEach(fit);
    text.value = written();
    builder.classList.remove("outgrown");
    htmx.trigger(text, "built");
  });
  part(builder, "more").addEventListener("click", () => {
    rows[1].hidden = false;
    fit(rows[1]);
    part(rows[1], "feature").focus();
  });
  follow();
}

function positionBuilder(text) {
  const isLine = (key) => (line) => line.trim().toLowerCase().startsWith(`${key}:`);
  const read = (key) => text.value.split("\n").find(isLine(key))?.split(":")[1].trim() ?? "";
  const items = (key) => read(key).split(",").map((item) => item.trim()).filter(Boolean);

  function write(key, value) {
    const lines = text.value.split("\n").filter((line) => line.trim()), place = lines.findIndex(isLine(key));
    lines.splice(place < 0 ? lines.length : place, 1, ...(value ? [`${key}: ${value}`] : []));
    text.value = lines.join("\n");
  }

  function follow() {
    for (const field of all(":is(input, select)[data-line]")) field.value = read(field.dataset.line);
    for (const card of all(".deck .card")) {
      const count = items(card.parentElement.dataset.line).filter((item) => item === card.value).length;
      card.setAttribute("aria-pressed", count > 0);
      count > 1 ? (card.dataset.count = count) : delete card.dataset.count;
    }
  }

  function emptyPile() {
    for (const key of ["declared", "pile", "by", "before"]) write(key, "");
    write("decide", "play");
  }

  text.form.addEventListener("click", ({ target }) => {
    const card = target.closest(".deck .card"), cleared = target.dataset.clears;
    if (card) {
      const { line, many } = card.parentElement.dataset, held = items(line);
      const others = held.filter((item) => item !== card.value), isFull = held.length - others.length >= 3;
      write(line, many === undefined ? card.value : (isFull ? others : [...held, card.value]).join(", "));
    } else if (cleared) {
      cleared === "declared" ? emptyPile() : write(cleared, "");
    } else return;
    follow();
  });
  text.form.addEventListener("input", ({ target }) => {
    if (target.dataset.line) write(target.dataset.line, target.value);
    if (target === text) follow();
  });
  // A deck is one stop for Tab, and the arrows move within it.
  for (const deck of all(".deck")) {
    const cards = [...deck.children], steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -10, ArrowDown: 10 };
    const stopAt = (stop) => cards.forEach((card) => (card.tabIndex = card === stop ? 0 : -1));
    deck.addEventListener("focusin", ({ target }) => stopAt(target));
    deck.addEventListener("keydown", (event) => {
      if (!(event.key in steps)) return;
      event.preventDefault();
      cards[cards.indexOf(event.target) + steps[event.key]]?.focus();
    });
    stopAt(cards[0]);
  }
  follow();
}

document.addEventListener("input", ({ target }) => {
  showWhatApplies();
  if (target.id === "option") for (const end of ["low", "high"]) byId(end).value = target.selectedOptions[0].dataset[end];
  if (target.type === "file") {
    target.setCustomValidity(target.files[0]?.size > target.dataset.most ? target.dataset.tooLarge : "");
    if (!target.reportValidity()) target.value = "", setTimeout(() => target.setCustomValidity(""), 4000);
  }
  target.removeAttribute("aria-invalid");
});

document.addEventListener("click", async ({ target }) => {
  const { fills, copies, done } = target.dataset;
  if (fills) {
    byId(fills).value = target.value;
    byId(fills).dispatchEvent(new Event("input", { bubbles: true }));
    byId(fills).focus();
  }
  if (copies) {
    await navigator.clipboard.writeText(byId(copies).textContent);
    target.textContent = done;
  }
});

const showLatestNews = () => all("[data-news]").forEach((list) => (list.scrollTop = list.scrollHeight));

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id !== "board") return;
  target.querySelector("[data-focus]")?.focus({ preventScroll: !target.querySelector(".outcome") });
  showLatestNews();
});
document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  if ([404, 409].includes(xhr.status)) location.reload(); // the whole page says why
  else if (xhr.status) byId("lost").hidden = xhr.status < 400;
});
document.addEventListener("htmx:sendError", () => (byId("lost").hidden = false));

// A wide chart scrolls, and does not shrink until its text is too small.
for (const chart of all("figure img")) chart.decode().then(() => (chart.style.minWidth = `${chart.naturalWidth / 2}px`), () => {});
showWhatApplies();
showLatestNews();
all("[data-builds]").forEach(ruleBuilder);
if (byId("position")) positionBuilder(byId("position"));
const firstMistake = document.querySelector("form .mistake")?.closest(".field");
firstMistake?.scrollIntoView({ block: "center" });
firstMistake?.querySelector("input, select, textarea")?.focus({ preventScroll: true });
