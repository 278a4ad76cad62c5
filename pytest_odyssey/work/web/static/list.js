// A list's condition builder, column search and row selection. Each ends in a new address, which the server reads.
"use strict";

const list = JSON.parse(byId("list").textContent);
const FIELDS = [["", "-- choose field --"], ...Object.entries(list.fields).map(([name, field]) => [name, field.label])];
const WITHOUT_VALUE = ["empty", "not_empty"];

// A clause is one row of the builder: a condition or a sort key. Each of its controls has a `part`, such as
// "Field of", from which `renumber` makes its accessible name, such as "Field of condition 2".

function choice(part, options, value, attributes = {}) {
  return make("select", { "data-part": part, ...attributes }, ...options.map(([key, label]) => new Option(label, key, false, key === value)));
}

function button(part, text, action) {
  const element = make("button", { type: "button", "data-part": part }, text);
  element.addEventListener("click", () => {
    action();
    renumber();
  });
  return element;
}

const part = (clause, name) => clause.querySelector(`[data-part="${name}"]`);

// The control for a condition's value: a list of choices, a field with suggestions, or plain text.
function valueControl(name, operator, value) {
  const field = list.fields[name];
  const whole = operator === "is" || operator === "is_not";
  if (whole && field?.choices.length) {
    const known = field.choices.find((text) => text.toLowerCase() === value.toLowerCase()) ?? value;
    const texts = [...new Set(["", ...field.choices, known])];
    return choice("Value of", texts.map((text) => [text, text || "-- None --"]), known);
  }
  const input = make("input", { "data-part": "Value of", autocomplete: "off", value });
  input.hidden = WITHOUT_VALUE.includes(operator);
  if (!whole || !field?.to) return input;
  Object.assign(input, { role: "combobox", ariaExpanded: false, ariaAutoComplete: "list" });
  input.dataset.to = field.to;
  return make("div", { class: "lookup" }, input);
}

function condition({ field = "", operator = "is", value = "" }, or) {
  const fields = choice("Field of", FIELDS, field);
  const operators = choice("Operator of", Object.entries(list.operators), operator, { class: "narrower" });
  const clause = make("div", { class: or ? "clause or" : "clause" }, make("span"), fields, operators, valueControl(field, operator, value));
  const afterGroup = (newClause) => {
    let last = clause;
    while (last.nextElementSibling?.classList.contains("or")) last = last.nextElementSibling;
    last.after(newClause);
  };
  clause.append(
    button("Add an AND condition after", "AND", () => afterGroup(condition({}, false))),
    button("Add an OR condition to", "OR", () => afterGroup(condition({}, true))),
    button("Remove", "Remove", () => {
      if (!clause.classList.contains("or")) clause.nextElementSibling?.classList.remove("or");
      clause.remove();
    }),
  );
  const renew = (keptValue) => {
    operators.nextElementSibling.replaceWith(valueControl(fields.value, operators.value, keptValue));
    renumber();
  };
  fields.addEventListener("change", () => renew(""));
  operators.addEventListener("change", () => renew(part(clause, "Value of").value));
  return clause;
}

function sortKey({ field = "", descending = false }) {
  const directions = choice("Direction of", [["", "ascending"], ["-", "descending"]], descending ? "-" : "", { class: "narrower" });
  const clause = make("div", { class: "clause" }, make("span"), choice("Field of", FIELDS, field), directions);
  clause.append(button("Remove", "Remove", () => clause.remove()));
  return clause;
}

function renumber() {
  for (const [id, noun, first, later] of [["conditions", "condition", "Where", "and"], ["keys", "sort", "Sort by", "then by"]]) {
    [...byId(id).children].forEach((clause, place) => {
      const joiner = clause.classList.contains("or") ? "or" : later;
      clause.firstChild.textContent = place === 0 ? first : joiner;
      for (const control of all("[data-part]", clause)) control.ariaLabel = `${control.dataset.part} ${noun} ${place + 1}`;
    });
  }
}

function fillBuilder(filter, sort) {
  const conditions = filter.flatMap((group) => group.map((values, place) => condition(values, place > 0)));
  byId("conditions").replaceChildren(...(conditions.length ? conditions : [condition({}, false)]));
  byId("keys").replaceChildren(...sort.map(sortKey));
  renumber();
}

function show(filter, sort) {
  const pairs = [
    ...filter.flatMap((group) => group.map(({ field, operator, value }, place) => [place ? "or" : "where", `${field}:${operator}:${value}`])),
    ...sort.map(({ field, descending }) => ["sort", (descending ? "-" : "") + field]),
  ];
  location.assign(`?${String(new URLSearchParams(pairs)).replaceAll("%3A", ":") || "view=all"}`);
}

byId("builder").addEventListener("unfolded", () => fillBuilder(list.filter, list.sort), { once: true });
byId("add-condition").addEventListener("click", () => {
  byId("conditions").append(condition({}, false));
  renumber();
});
byId("add-key").addEventListener("click", () => {
  byId("keys").append(sortKey({}));
  renumber();
});
byId("clear").addEventListener("click", () => fillBuilder([], []));
byId("builder").addEventListener("submit", (event) => {
  event.preventDefault();
  const groups = [];
  for (const clause of byId("conditions").children) {
    const [field, operator, value] = ["Field of", "Operator of", "Value of"].map((name) => part(clause, name).value);
    if (!clause.classList.contains("or")) groups.push([]);
    if (field) groups.at(-1).push({ field, operator, value: WITHOUT_VALUE.includes(operator) ? "" : value });
  }
  const keys = [...byId("keys").children].map((clause) => ({ field: part(clause, "Field of").value, descending: !!part(clause, "Direction of").value }));
  show(groups, keys.filter(({ field }) => field));
});

// A column's search is a condition of its own: "contains", or "is" for text that starts with =.
const searches = all("#column-search input");
const searchOf = (input) => list.filter.find((group) => group.length === 1 && group[0].field === input.name && group[0].operator === "contains");
for (const input of searches) input.value = searchOf(input)?.[0].value ?? "";
if (searches.some(searchOf)) unfold(document.querySelector('[aria-controls="column-search"]'), true);
byId("column-search").addEventListener("keydown", ({ key }) => {
  if (key !== "Enter") return;
  const typed = searches.filter(({ value }) => value.trim()).map(({ name, value }) => [
    value.startsWith("=") ? { field: name, operator: "is", value: value.slice(1) } : { field: name, operator: "contains", value },
  ]);
  show([...list.filter.filter((group) => !searches.map(searchOf).includes(group)), ...typed], list.sort);
});

byId("all-rows")?.addEventListener("change", ({ target }) => all('[name="row"]').forEach((box) => (box.checked = target.checked)));
