// What the harness does inside a page. It runs after tree.js and survey.js, in one scope, before any script of the page.

// An action that cannot be done. The message is for the agent, and the code, if there is one, for the diagnoses.
class Refusal extends Error {
  constructor(message, code = null) {
    super(message);
    this.code = code;
  }
}

// Knowing when the page is at rest

const LEFT_BUTTON = 0;
const RIGHT_BUTTON = 2;

let leaving = false; // whether a navigation to another page has begun
let wantedInNewTab = null; // the address of a link that was clicked so as to open a new tab
let pointer = null; // the element under the mouse

navigation.addEventListener("navigate", (event) => (leaving = !event.destination.sameDocument));
navigation.addEventListener("navigateerror", () => (leaving = false));
addEventListener("submit", (event) => (leaving ||= !event.defaultPrevented)); // its navigation starts only later
addEventListener("mousemove", (event) => (pointer = event.target));
addEventListener("contextmenu", (event) => event.preventDefault()); // the browser's own menu is no part of the page
for (const type of ["click", "auxclick"]) {
  addEventListener(type, (event) => {
    const link = event.target.closest?.("a[href]");
    if (!link || event.defaultPrevented || event.button === RIGHT_BUTTON) return;
    const hasModifier = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (event.button === LEFT_BUTTON && !hasModifier) {
      leaving = true;
      return;
    }
    event.preventDefault(); // the harness opens the tab itself, and so need not guess whether one is coming
    wantedInNewTab = link.href;
  });
}

// A page that is leaving never comes to rest. The call fails when it has gone, and is made again on the next page.
function rest() {
  return new Promise((resolve, reject) => {
    const check = () => {
      if (leaving || document.readyState !== "complete" || document.body.ariaBusy) return;
      stop.abort();
      resolve();
    };
    const stop = new AbortController();
    const watcher = new MutationObserver(check);
    const limit = setTimeout(() => {
      stop.abort();
      reject(new Error("the page did not come to rest"));
    }, 60000);
    stop.signal.onabort = () => {
      watcher.disconnect();
      clearTimeout(limit);
    };
    watcher.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
    document.addEventListener("readystatechange", check, { signal: stop.signal });
    navigation.addEventListener("navigateerror", check, { signal: stop.signal });
    check();
  });
}

// Finding an element, and a point at which it can be hit

// What the present command acts on, and where that was when the agent last saw the page, before any scrolling.
let targets = [];

function noteTarget(bid, element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const wasOnScreen = right > Math.max(left, 0) && bottom > Math.max(top, 0) && left < innerWidth && top < innerHeight;
  const box = [left / innerWidth, top / innerHeight, right / innerWidth, bottom / innerHeight];
  targets.push([bid, headOf(element).slice(0, 200), wasOnScreen ? box : null]);
}

// Returns the element with this id, or refuses if a person could not act on it.
function usable(bid) {
  const element = /^\d+$/.test(bid) ? elements[Number(bid)] : null;
  if (!element?.isConnected) {
    throw new Refusal(`There is no element [${bid.slice(0, 40)}] on this page. Use an id from the latest tree.`, "unknown_element");
  }
  noteTarget(bid, element);
  if (!isShown(element)) throw new Refusal(`Element [${bid}] is hidden. Open the tab, section or menu that holds it first.`);
  if (modal() && !modal().contains(element)) throw new Refusal(`${headOf(element)} is behind a dialog. Close the dialog first.`);
  if (element.disabled) throw new Refusal(`${headOf(element)} is disabled.`);
  if (isNativeOption(element)) throw new Refusal(`${headOf(element)} is chosen with select_option on ${headOf(element.parentNode)}.`);
  return element;
}

// Returns a point at which nothing covers the element, or null. `shares` are the fractions of its size to try.
function exposedPoint(element, shares = [0.5, 0.25, 0.75, 0.08, 0.92]) {
  for (const box of element.getClientRects()) {
    for (const across of shares) {
      for (const down of shares) {
        const point = [box.left + box.width * across, box.top + box.height * down];
        if (element.contains(document.elementFromPoint(...point))) return point;
      }
    }
  }
  return null;
}

// Returns a point at which to click the element, which is scrolled into view if need be.
function pointOn(element) {
  let point = exposedPoint(element, [0.5]);
  if (point) return point;
  element.scrollIntoView({ block: "center", inline: "nearest" });
  point = exposedPoint(element);
  if (point) return point;
  document.activeElement.blur(); // a field's suggestions may be in the way, and they close when it loses the focus
  point = exposedPoint(element);
  if (point) return point;
  const box = element.getBoundingClientRect();
  const cover = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  const named = cover?.closest("nav, [role]:not([role=none], li *)") ?? cover;
  throw new Refusal(`${headOf(element)} is covered${named ? ` by ${headOf(named)}` : ""}. Close what lies over it first.`);
}

// Tells the page's own scripts that a field's value has changed.
function announce(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
}

// What `Window.ask` can run.
const commands = {
  aim: (bid) => pointOn(usable(bid)),

  aimAtBoth(from, to) {
    const [start, end] = [pointOn(usable(from)), exposedPoint(usable(to))];
    if (!end) throw new Refusal(`Elements [${from}] and [${to}] are not in view together.`);
    return [start, end];
  },

  focus(bid) {
    const element = usable(bid);
    element.focus();
    if (document.activeElement !== element) document.activeElement.blur();
  },

  fill(bid, value) {
    const element = usable(bid);
    if (element.tagName === "SELECT") throw new Refusal(`${headOf(element)} is a list of choices. Use select_option.`);
    if (!element.matches("textarea, input:not([type=checkbox], [type=radio])")) throw new Refusal(`${headOf(element)} takes no text.`);
    if (element.readOnly) throw new Refusal(`${headOf(element)} is read-only.`);
    element.focus();
    element.value = value;
    announce(element);
  },

  select(bid, wanted) {
    const element = usable(bid);
    if (element.tagName !== "SELECT") {
      throw new Refusal(`${headOf(element)} is no list of choices. ${element.dataset.to ? "Use fill, then click a suggestion." : "Use click or fill."}`);
    }
    const options = [...element.options];
    const meant = options.find(({ text }) => text === wanted) ?? options.find(({ value }) => value === wanted);
    if (!meant) throw new Refusal(`${headOf(element)} has no option ${quoted(wanted.slice(0, 80))}. It has: ${options.map(({ text }) => quoted(text)).join(", ")}.`);
    element.focus();
    meant.selected = true;
    announce(element);
  },

  scroll(left, top) {
    // As with a mouse wheel, it is the nearest scrollable element under the pointer that moves.
    const canScroll = (element) => getComputedStyle(element).overflowY === "auto" && element.scrollHeight > element.clientHeight;
    let part = pointer?.isConnected ? pointer : null;
    while (part && !canScroll(part)) part = part.parentElement;
    (part ?? window).scrollBy({ left, top });
  },

  canGo: (direction) => (direction === "back" ? navigation.canGoBack : navigation.canGoForward),

  survey,

  surveyed: () => idsSurveyed,

  async observe(wantsHtml, wantsMarks) {
    await rest();
    giveIds();
    const opened = wantedInNewTab;
    wantedInNewTab = null;
    const marked = wantsMarks ? elements.filter((element) => element.isConnected && CLICKABLE.has(roleOf(element)) && exposedPoint(element, [0.5])) : [];
    return {
      url: location.href,
      title: document.title,
      tree: tree(),
      focused: document.activeElement === document.body ? "" : document.activeElement.getAttribute("bid"),
      opened,
      html: wantsHtml ? html() : null,
      marks: marked.map((element) => {
        const { left, top, right, bottom } = element.getBoundingClientRect();
        return [element.getAttribute("bid"), left, top, right, bottom];
      }),
    };
  },
};

// The markup with what has been typed and ticked written into it, and without scripts and drawings.
function html() {
  const copy = document.body.cloneNode(true);
  for (const element of copy.querySelectorAll("script, [aria-hidden], [type=hidden]")) element.remove();
  for (const element of copy.querySelectorAll("path")) element.removeAttribute("d");
  for (const element of copy.querySelectorAll("input, textarea, option")) {
    const live = elements[element.getAttribute("bid")];
    if (isNativeOption(live)) element.toggleAttribute("selected", live.selected);
    else if (live.tagName === "TEXTAREA") element.textContent = valueOf(live);
    else if (live.matches("[type=checkbox], [type=radio]")) element.toggleAttribute("checked", live.checked);
    else element.setAttribute("value", valueOf(live));
  }
  return copy.outerHTML.replace(/>\s*\n\s*</g, "><");
}

Object.defineProperty(window, "odyssey", {
  async value([command, ...values]) {
    targets = [];
    try {
      return JSON.stringify({ result: (await commands[command](...values)) ?? null, targets });
    } catch (error) {
      if (error instanceof Refusal) return JSON.stringify({ refused: error.message, code: error.code, targets });
      throw error;
    }
  },
});
