// What every page has: the menus, dialogs, folds, suggestions, and forms that are posted by script.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// The page says that it is busy for as long as it waits on the server.
let pendingRequests = 0;
async function busy(request) {
  pendingRequests += 1;
  document.body.ariaBusy = "true";
  try {
    await request();
  } finally {
    pendingRequests -= 1;
    if (pendingRequests === 0) document.body.ariaBusy = null;
  }
}

// Back and Forward must not undo the filter of a list that they only pass. So a page that they reach tells the server
// which page was last opened in any other way. That also covers pages that were left before their script could run.

const visit = document.querySelector('meta[name="visit"]').content;

function reportRetraced() {
  const body = new URLSearchParams({ left: localStorage.lastOpened, reached: visit });
  busy(() => fetch("/retraced", { method: "POST", body, keepalive: true }));
}

if (performance.getEntriesByType("navigation")[0].type === "back_forward") reportRetraced();
else localStorage.lastOpened = visit;

addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  reportRetraced();
  for (const form of all("[data-posting]")) delete form.dataset.posting; // the page comes back just as it was left
});

// Folds, popups and dialogs

function unfold(button, open) {
  const part = byId(button.getAttribute("aria-controls")) ?? button.nextElementSibling;
  button.ariaExpanded = open;
  part.hidden = !open;
  if (open) part.dispatchEvent(new Event("unfolded"));
}

function closePopups(spared) {
  for (const button of all('[data-popup][aria-expanded="true"]')) {
    if (!button.contains(spared) && !button.nextElementSibling.contains(spared)) unfold(button, false);
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  closePopups(button?.dataset.opens ? null : target);
  if (!button) return;
  if (button.ariaExpanded) unfold(button, button.ariaExpanded === "false");
  if (button.dataset.opens) byId(button.dataset.opens).showModal();
  if ("closes" in button.dataset) button.closest("dialog").close();
  if ("submits" in button.dataset) post(button.form);
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && closePopups(null));

// The application menu

const menuFilter = document.querySelector("#menu input");

function filterMenu() {
  const words = menuFilter.value.toLowerCase().split(/[\s>]+/).filter(Boolean);
  const keep = (item, path) => {
    const [head, inner] = item.children;
    const here = `${path} ${head.textContent.toLowerCase()}`;
    const kept = inner ? [...inner.children].filter((child) => keep(child, here)).length > 0 : words.every((word) => here.includes(word));
    if (inner) unfold(head, kept && words.length > 0);
    item.hidden = !kept;
    return kept;
  };
  const [list, nothing] = byId("modules").children;
  if (list) nothing.hidden = [...list.children].filter((item) => keep(item, "")).length > 0;
}

menuFilter.addEventListener("input", filterMenu);
byId("menu").addEventListener("unfolded", () => {
  menuFilter.focus();
  if (byId("modules").firstChild) return;
  busy(async () => {
    const response = await fetch("/menu");
    if (!response.ok) return; // it is asked for again when the menu is next opened
    byId("modules").innerHTML = await response.text();
    filterMenu();
  });
});

// Suggestions for a field that refers to a record

function dismiss(input) {
  input.parentNode.querySelector('[role="listbox"]')?.remove();
  input.ariaExpanded = false;
}

function pick(input, option) {
  input.value = option.textContent;
  if (input.nextElementSibling.type === "hidden") input.nextElementSibling.value = option.dataset.id;
  dismiss(input);
}

function suggest(input) {
  const text = input.value;
  busy(async () => {
    const records = await (await fetch(`/suggest/${input.dataset.to}?${new URLSearchParams({ text: text.slice(0, 300) })}`)).json();
    if (input.value !== text || document.activeElement !== input) return;
    const options = records.map(({ id, name }) => make("div", { role: "option", "aria-selected": false, "data-id": id }, name));
    const box = make("div", { role: "listbox", "aria-label": "Suggestions" }, ...(records.length ? options : [make("div", {}, "No matches")]));
    box.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
    box.addEventListener("click", ({ target }) => target.role === "option" && pick(input, target));
    dismiss(input);
    input.parentNode.append(box);
    input.ariaExpanded = true;
  });
}

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.to) return;
  if (target.nextElementSibling?.type === "hidden") target.nextElementSibling.value = "";
  if (target.value) suggest(target);
  else dismiss(target);
});
document.addEventListener("click", ({ target }) => target.dataset.to && suggest(target));
document.addEventListener("focusout", ({ target }) => target.dataset?.to && dismiss(target));
document.addEventListener("keydown", (event) => {
  const input = event.target;
  if (!input.dataset.to || input.ariaExpanded !== "true") return;
  const options = all('[role="option"]', input.parentNode);
  const at = options.findIndex((option) => option.ariaSelected === "true");
  const move = { ArrowDown: Math.min(at + 1, options.length - 1), ArrowUp: Math.max(at - 1, 0) }[event.key];
  const meant = options[at] ?? (options.length === 1 ? options[0] : null);
  if (move !== undefined) options.forEach((option, place) => (option.ariaSelected = place === move));
  else if (event.key === "Enter" && meant) pick(input, meant);
  else if (event.key === "Escape") dismiss(input);
  else return;
  event.preventDefault();
});

// Posting

function post(form) {
  if (form.dataset.posting) return; // a double click must not order twice
  form.dataset.posting = "yes";
  const body = new URLSearchParams(new FormData(form));
  for (const box of all('[type="checkbox"]', form)) body.set(box.name, box.checked);
  busy(async () => {
    const unreachable = { problems: [["", "The service desk does not answer."]] };
    const reply = await fetch(form.action, { method: "POST", body }).then((sent) => sent.json()).catch(() => unreachable);
    if (reply.go) return location.assign(reply.go);
    delete form.dataset.posting;
    const alert = form.querySelector(".problems");
    alert.replaceChildren(...reply.problems.map(([, message]) => make("p", {}, message)));
    alert.hidden = false;
    alert.scrollIntoView({ block: "nearest" });
    for (const control of form.elements) control.ariaInvalid = reply.problems.some(([name]) => name && name === control.name) || null;
  });
}

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  if (event.submitter) post(event.target); // Enter in a field does not save a record that is half filled in
});
