// A record's form: its tabs, and the fields that depend on others.
"use strict";

const form = byId("record");
const rules = JSON.parse(byId("rules").textContent);
const PRIORITIES = ["1 - Critical", "2 - High", "3 - Moderate", "4 - Low", "5 - Planning"];
const control = (name) => byId(`f-${name}`);
const holds = (when) => Object.entries(when).some(([name, values]) => values.includes(control(name).value));

function applyRules(changed) {
  for (const [name, rule] of Object.entries(rules)) {
    const field = control(name).closest(".field");
    if (rule.follows === changed) {
      const choices = rule.choices[control(changed).value] ?? [];
      control(name).replaceChildren(new Option("-- None --", ""), ...choices.map((choice) => new Option(choice)));
    }
    if (Object.keys(rule.shown).length) field.hidden = !holds(rule.shown);
    field.classList.toggle("required", holds(rule.required));
  }
  for (const field of all(".field")) field.querySelector("[id]").ariaRequired = field.classList.contains("required") || null;
  if (control("priority")) {
    const priority = parseInt(control("impact").value) + parseInt(control("urgency").value) - 1;
    control("priority").value = PRIORITIES[priority - 1];
  }
}

form.addEventListener("change", ({ target }) => applyRules(target.name));
applyRules(null);

for (const tab of all('[role="tab"]')) {
  tab.addEventListener("click", () => {
    for (const other of tab.parentNode.children) {
      other.ariaSelected = other === tab;
      byId(other.getAttribute("aria-controls")).hidden = other !== tab;
    }
  });
}
