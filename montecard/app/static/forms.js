// A form is sent whenever it changes, and the page is patched to what the server draws for it. So what is shown is always
// what would be asked, and no rule of the forms is written here. The draft lives in the history, for Back and reloads.
"use strict";

const question = byId("question");
const TYPING = 300; // milliseconds
let sending = Promise.resolve(), pending = 0, changes = 0, typingTimer;

const isTypedIn = (field) => field.matches("textarea, input:not([type=radio], [type=checkbox], [type=file], [type=hidden])");

function keepDraft() {
  const draft = [...new FormData(question)].filter(([, value]) => typeof value === "string");
  history.replaceState({ draft }, "");
}

// Makes an element like another, and keeps the elements that can stay, so that focus and open folds do.
function patch(old, fresh, isEdited) {
  if (old.nodeName !== fresh.nodeName || old.type !== fresh.type) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  const { value, checked } = fresh, children = [...fresh.childNodes], olds = [...old.childNodes];
  const isBusy = old === document.activeElement && isTypedIn(old) && !isEdited, typed = old.value;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !["open", "aria-busy"].includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  children.forEach((child, place) => (olds[place] ? patch(olds[place], child, isEdited) : old.append(child)));
  olds.slice(children.length).forEach((child) => child.remove());
  if (old.matches("[type=radio], [type=checkbox]")) old.checked = checked;
  else if (old.matches("input, select, textarea") && old.value !== (isBusy ? typed : value)) old.value = isBusy ? typed : value;
}

function showFirstMistake() {
  const field = question.querySelector(".mistake")?.closest(".field, footer");
  field?.scrollIntoView({ block: "center" });
  field?.querySelector("[aria-invalid]")?.focus({ preventScroll: true });
}

async function exchange(extra, draft) {
  if (isLeaving) return;
  const body = new FormData(draft ? undefined : question), seen = changes;
  for (const [name, value] of [...(draft ?? []), ...Object.entries(extra)]) body.append(name, value);
  const asking = { method: "POST", body, headers: { "HX-Request": "true" } };
  const answer = await fetch(question.getAttribute("action"), asking).catch(() => ({ status: 0 }));
  if (!heard(answer.status)) return;
  if (answer.headers.has("HX-Redirect")) {
    isLeaving = true;
    return location.assign(answer.headers.get("HX-Redirect"));
  }
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("question");
  if (!fresh) return heard(500);
  if (seen === changes) patch(question, fresh, "edit" in extra);
  // The user has gone on meanwhile, and another exchange will follow. It needs only what this one has written.
  else for (const field of all("[name]:is(input:not([type]), [type=hidden], textarea)", fresh)) {
    const own = question.querySelector(`[name="${CSS.escape(field.name)}"]:not([type=file])`), sent = body.getAll(field.name);
    if (own && sent.length === 1 && own.value === sent[0] && field.value !== sent[0].trim()) own.value = field.value;
  }
  keepDraft();
  if (!extra.preview) showFirstMistake();
}

// Exchanges take turns, so that quick clicks all count, and a question is asked only after the edits before it.
function send(extra, draft) {
  clearTimeout(typingTimer);
  pending += 1;
  question.ariaBusy = true;
  sending = sending.then(() => exchange(extra, draft)).catch(() => heard(0)).then(() => (question.ariaBusy = --pending > 0));
}

function edit(control) {
  const top = () => control.getBoundingClientRect().top;
  let before;
  sending = sending.then(() => (before = top()));
  send({ preview: 1, edit: control.dataset.edit, to: control.type === "file" ? "" : control.value });
  // The control stays under the finger, however the rows above it have grown.
  sending = sending.then(() => control.closest(".deck") && control.isConnected && scrollBy(0, top() - before));
}

if (question) {
  question.addEventListener("input", ({ target }) => {
    changes += 1;
    keepDraft();
    if (target.type === "range") target.nextElementSibling.value = `${Math.round(target.value * 100)}%`;
    if (isTypedIn(target) && target.name) {
      clearTimeout(typingTimer);
      typingTimer = setTimeout(() => send({ preview: 1 }), TYPING);
    }
  });
  question.addEventListener("change", ({ target }) => {
    if (target.type === "file" && target.files[0]?.size > target.dataset.most) {
      target.setCustomValidity(target.dataset.tooLarge);
      target.reportValidity();
      target.value = "";
    } else if (target.dataset.edit) edit(target);
    else send({ preview: 1 });
  });
  question.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.dataset.edit) edit(button);
    if (button?.dataset.fills) {
      byId(button.dataset.fills).value = button.value;
      byId(button.dataset.fills).focus();
      send({ preview: 1 });
    }
  });
  question.addEventListener("keydown", (event) => {
    const { target, key } = event, step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (key === "Enter" && target.matches("input[data-edit]")) event.preventDefault(), edit(target);
    const cards = step && target.matches(".deck .card") ? all(".card", target.parentElement) : [];
    cards[cards.indexOf(target) + step]?.focus();
  });
  question.addEventListener("submit", (event) => {
    event.preventDefault();
    send({});
  });
  if (history.state?.draft) {
    question.inert = true;
    send({ preview: 1 }, history.state.draft);
    sending.then(() => (question.inert = false));
  }
  showFirstMistake();
}
