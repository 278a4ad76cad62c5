"""The page in BrowserGym's terms: Chromium's own snapshot and accessibility tree, joined to our ids.

BrowserGym carries its ids and the fields' values through attributes that it writes into the page. Here they are joined
afterwards, so the page stays as every other agent finds it.
"""

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.work.browser.window import Window

_SNAPSHOT = {"computedStyles": [], "includeDOMRects": True, "includePaintOrder": True}
_NO_TEXT = -1


def survey(window: Window) -> Json:
    """The keys are those of BrowserGym's observation. The screenshot is a PNG in base64."""
    seen = window.ask("survey")
    session = window.page.context.new_cdp_session(window.page)
    snapshot = session.send("DOMSnapshot.captureSnapshot", _SNAPSHOT)
    tree = session.send("Accessibility.getFullAXTree")
    screenshot = session.send("Page.captureScreenshot", {"format": "png"})["data"]
    session.detach()
    [document] = snapshot["documents"]  # the service desk has no frames
    bids = {node: bid for node, bid in _bids(snapshot).items() if bid in seen["elements"]}
    _write_fields(snapshot, {node: seen["elements"][bid] for node, bid in bids.items()})
    return {
        "url": window.tabs[window.active][1],
        "open_pages_urls": [url for _, url in window.tabs],
        "open_pages_titles": [title for title, _ in window.tabs],
        "active_page_index": window.active,
        "screenshot": screenshot,
        "dom_object": snapshot,
        "axtree_object": _with_ids(tree, {document["nodes"]["backendNodeId"][node]: bids[node] for node in bids}),
        "extra_element_properties": _properties(document, bids, seen["elements"]),
        "focused_element_bid": seen["focused"] or "",
    }


def _bids(snapshot: Json) -> dict[int, str]:
    """By a node's place in the snapshot. Its attributes are names and values in turn, as indexes of strings."""
    strings = snapshot["strings"]
    return {
        node: strings[value]
        for node, attributes in enumerate(snapshot["documents"][0]["nodes"]["attributes"])
        for name, value in zip(attributes[::2], attributes[1::2], strict=True)
        if strings[name] == "bid"
    }


def _write_fields(snapshot: Json, described: dict[int, Json]) -> None:
    """Put what has been typed and ticked into the snapshot's attributes, where flattening it to HTML looks."""
    strings, attributes = snapshot["strings"], snapshot["documents"][0]["nodes"]["attributes"]
    indexes = {text: index for index, text in enumerate(strings)} | {"": _NO_TEXT}

    def index(text: str) -> int:
        if text not in indexes:
            indexes[text] = len(strings)
            strings.append(text)
        return indexes[text]

    for node, element in described.items():
        if element["value"] is None:
            continue
        written = dict(zip(attributes[node][::2], attributes[node][1::2], strict=True))
        written[index("value")] = index(element["value"])
        if element["checked"]:
            written[index("checked")] = _NO_TEXT
        else:
            written.pop(index("checked"), None)
        attributes[node] = [each for pair in written.items() for each in pair]


def _with_ids(tree: Json, bids: dict[int, str]) -> Json:
    """Without the boxes into which a newer Chromium than BrowserGym's breaks each text, which only repeat it."""
    boxes = {node["nodeId"] for node in tree["nodes"] if node["role"]["value"] == "InlineTextBox"}
    nodes = [node for node in tree["nodes"] if node["nodeId"] not in boxes]
    for node in nodes:
        node["childIds"] = [child for child in node.get("childIds", ()) if child not in boxes]
        if bid := bids.get(node.get("backendDOMNodeId")):
            node["browsergym_id"] = bid
    return {"nodes": nodes}


def _properties(document: Json, bids: dict[int, str], elements: Json) -> Json:
    layout, clickable = document["layout"], set(document["nodes"]["isClickable"]["index"])
    laid_out = zip(layout["nodeIndex"], layout["bounds"], layout["clientRects"], strict=True)
    boxes = {
        node: [x - document["scrollOffsetX"], y - document["scrollOffsetY"], width, height]
        for node, (x, y, width, height), is_drawn in laid_out
        if is_drawn
    }
    return {
        bid: {
            "visibility": float(elements[bid]["visibility"]),
            "bbox": [float(each) for each in boxes[node]] if node in boxes else None,
            "clickable": node in clickable,
            "set_of_marks": elements[bid]["marked"],
        }
        for node, bid in bids.items()
    }
