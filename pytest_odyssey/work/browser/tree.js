// The accessibility tree as text, worked out inside the page. Asking Chromium for its own takes many times longer.
// This knows the elements that the service desk uses, and a test holds its roles and names to Chromium's.

const ROLES = {
  A: "link", ARTICLE: "article", BUTTON: "button", DETAILS: "group", DIALOG: "dialog", H1: "heading", H2: "heading",
  HEADER: "banner", LI: "listitem", MAIN: "main", NAV: "navigation", OL: "list", OPTION: "option", P: "paragraph",
  SELECT: "combobox", SUMMARY: "DisclosureTriangle", TABLE: "table", TD: "cell", TEXTAREA: "textbox",
  TH: "columnheader", TR: "row",
};
const INPUT_ROLES = { checkbox: "checkbox", radio: "radio", search: "searchbox" };
const NAMED_BY_CONTENT = new Set(["button", "cell", "columnheader", "DisclosureTriangle", "heading", "link", "option", "tab"]);
const CLICKABLE = new Set(["button", "checkbox", "combobox", "DisclosureTriangle", "link", "option", "radio", "searchbox", "tab", "textbox"]);
const ESCAPES = { "\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t" };
const LONGEST_VALUE = 10000;

// Every element that has been given an id, which is its index here.
const elements = [];

function giveIds() {
  for (const element of document.querySelectorAll(":not([bid], svg *), svg [role]:not([bid])")) {
    element.setAttribute("bid", elements.push(element) - 1);
  }
}

const squeezed = (text) => text.replace(/\s+/g, " ").trim();
const escaped = (letter) => ESCAPES[letter] ?? `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
const quoted = (text) => `'${text.replace(/[\\'\p{Cc}\p{Cs}\u2028\u2029]/gu, escaped)}'`;
const isNativeOption = (element) => element.tagName === "OPTION";
const isShown = (element) => (isNativeOption(element) ? element.parentNode : element).checkVisibility();
const modal = () => document.querySelector("dialog:modal");

function roleOf(element) {
  const given = element.getAttribute("role");
  if (given === "none") return null;
  if (given === "img") return "image";
  if (given) return given;
  if (element.tagName === "INPUT") return INPUT_ROLES[element.type] ?? "textbox";
  if (element.tagName === "SECTION") return "region";
  if (element.tagName === "FORM") return element.hasAttribute("aria-label") ? "form" : null;
  return ROLES[element.tagName];
}

function nameOf(element, role) {
  const labeller = element.getAttribute("aria-labelledby");
  const label = labeller ? document.getElementById(labeller) : element.labels?.[0];
  if (role === "image") return element.textContent;
  if (element.hasAttribute("aria-label")) return element.getAttribute("aria-label");
  if (label) return squeezed(label.textContent);
  return NAMED_BY_CONTENT.has(role) ? squeezed(element.textContent) : "";
}

// Whether at least half of the element, or of as much of it as could fit, is in the viewport.
function inView(element) {
  const box = element.getBoundingClientRect();
  const width = Math.min(box.right, innerWidth) - Math.max(box.left, 0);
  const height = Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
  return width > 0 && height > 0 && 2 * width * height >= Math.min(box.width, innerWidth) * Math.min(box.height, innerHeight);
}

function valueOf(element) {
  if (element.tagName === "SELECT") return element.selectedOptions[0]?.text ?? "";
  if (!element.matches("input, textarea") || element.matches("[type=checkbox], [type=radio]")) return "";
  const value = element.value.length > LONGEST_VALUE ? `${element.value.slice(0, LONGEST_VALUE)}...` : element.value;
  return element.type === "password" ? "•".repeat(value.length) : value;
}

function statesOf(element, role) {
  if (isNativeOption(element)) return element.selected ? ["selected=True"] : [];
  const states = [];
  const aria = (name) => element.getAttribute(`aria-${name}`);
  if (CLICKABLE.has(role) && !element.disabled) states.push("clickable");
  if (inView(element)) states.push("visible");
  if (role === "columnheader" && aria("sort")) states.push(`sort='${aria("sort")}'`);
  if (!CLICKABLE.has(role)) return states;
  if (element === document.activeElement) states.push("focused");
  if (element.disabled) states.push("disabled=True");
  if (element.readOnly) states.push("readonly=True");
  if (aria("required")) states.push("required");
  if (aria("invalid")) states.push("invalid=True");
  if (aria("autocomplete")) states.push("autocomplete='list'");
  if (element.tagName === "SELECT") states.push("hasPopup='menu'");
  if (element.placeholder && !aria("label")) states.push(`placeholder=${quoted(element.placeholder)}`);
  if (role === "checkbox" || role === "radio") states.push(`checked='${element.checked}'`);
  const expanded = role === "DisclosureTriangle" ? String(element.parentNode.open) : aria("expanded");
  for (const [name, state] of [["expanded", expanded], ["selected", aria("selected")]]) {
    if (state) states.push(`${name}=${state === "true" ? "True" : "False"}`);
  }
  return states;
}

// The start of an element's line, such as: [41] combobox 'Caller'
function headOf(element) {
  const role = roleOf(element) ?? "generic";
  return `[${element.getAttribute("bid")}] ${role} ${quoted(nameOf(element, role))}`;
}

// Text is left out where it only repeats a name: `nameAbove` is the name of the nearest node above.
function addLines(node, depth, nameAbove, lines) {
  if (node.nodeType === Node.TEXT_NODE) {
    const text = squeezed(node.data);
    if (text && !nameAbove.includes(text)) lines.push(`${"\t".repeat(depth)}StaticText ${quoted(text)}`);
    return;
  }
  if (node.nodeType !== Node.ELEMENT_NODE || node.getAttribute("aria-hidden") || !isShown(node)) return;
  const role = roleOf(node);
  if (role) {
    const value = valueOf(node);
    const head = value ? `${headOf(node)} value=${quoted(value)}` : headOf(node);
    lines.push("\t".repeat(depth) + [head, ...statesOf(node, role)].join(", "));
    depth += 1;
    nameAbove = nameOf(node, role);
  } else if (node.tagName === "LABEL") {
    nameAbove = squeezed(node.textContent);
  }
  if (role !== "image" && role !== "textbox") for (const child of node.childNodes) addLines(child, depth, nameAbove, lines);
}

function tree() {
  const lines = [`RootWebArea ${quoted(document.title)}${document.activeElement === document.body ? ", focused" : ""}`];
  addLines(modal() ?? document.body, 1, "", lines);
  return lines.join("\n");
}
