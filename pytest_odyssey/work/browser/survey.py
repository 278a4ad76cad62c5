"""This module describes the page in BrowserGym's terms: Chromium's DOM snapshot and accessibility tree, with our ids.

BrowserGym carries its ids and the fields' values through attributes that it writes into the page. Here they are added
to the snapshot afterwards, so the page stays as every other agent finds it. An element's id is called its `bid`.

In a DOM snapshot, a node is known by its index. All text is held in one list, `strings`, and referred to by index too.
"""

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.work.browser.window import Window

_SNAPSHOT_OPTIONS = {"computedStyles": [], "includeDOMRects": True, "includePaintOrder": True}
_EMPTY_STRING = -1
"""The index by which a snapshot refers to empty text."""


def survey(window: Window) -> Json:
    """Return the active tab under the keys of BrowserGym's observation. The screenshot is a PNG in base64."""
    page = window.ask("survey")
    session = window.page.context.new_cdp_session(window.page)
    snapshot = session.send("DOMSnapshot.captureSnapshot", _SNAPSHOT_OPTIONS)
    tree = session.send("Accessibility.getFullAXTree")
    screenshot = session.send("Page.captureScreenshot", {"format": "png"})["data"]
    session.detach()

    [document] = snapshot["documents"]  # the service desk has no frames
    elements = page["elements"]
    bids = {node: bid for node, bid in _bids_by_node(document, snapshot["strings"]).items() if bid in elements}
    _write_field_values(document, snapshot["strings"], {node: elements[bid] for node, bid in bids.items()})
    bids_by_backend_id = {document["nodes"]["backendNodeId"][node]: bid for node, bid in bids.items()}
    return {
        "url": window.tabs[window.active].url,
        "open_pages_urls": [tab.url for tab in window.tabs],
        "open_pages_titles": [tab.title for tab in window.tabs],
        "active_page_index": window.active,
        "screenshot": screenshot,
        "dom_object": snapshot,
        "axtree_object": _tree_with_bids(tree, bids_by_backend_id),
        "extra_element_properties": _element_properties(document, bids, elements),
        "focused_element_bid": page["focused"] or "",
    }


def _paired(attributes: list[int]) -> dict[int, int]:
    """Turn a snapshot's flat list [name, value, name, value, ...] into a mapping."""
    return dict(zip(attributes[::2], attributes[1::2], strict=True))


def _bids_by_node(document: Json, strings: list[str]) -> dict[int, str]:
    bids = {}
    for node, attributes in enumerate(document["nodes"]["attributes"]):
        for name, value in _paired(attributes).items():
            if strings[name] == "bid":
                bids[node] = strings[value]
    return bids


def _write_field_values(document: Json, strings: list[str], elements_by_node: dict[int, Json]) -> None:
    """Put what has been typed and ticked into the snapshot's attributes, where BrowserGym looks for it."""
    indexes = {text: index for index, text in enumerate(strings)}
    indexes[""] = _EMPTY_STRING

    def index_of(text: str) -> int:
        if text not in indexes:
            indexes[text] = len(strings)
            strings.append(text)
        return indexes[text]

    attributes_by_node = document["nodes"]["attributes"]
    for node, element in elements_by_node.items():
        if element["value"] is None:  # it is not a field
            continue
        attributes = _paired(attributes_by_node[node])
        attributes[index_of("value")] = index_of(element["value"])
        if element["checked"]:
            attributes[index_of("checked")] = _EMPTY_STRING
        else:
            attributes.pop(index_of("checked"), None)
        attributes_by_node[node] = []
        for name, value in attributes.items():
            attributes_by_node[node] += [name, value]


def _tree_with_bids(tree: Json, bids_by_backend_id: dict[int, str]) -> Json:
    """Return the accessibility tree with our ids on its nodes."""
    # A Chromium newer than BrowserGym's breaks each text into boxes, which only repeat it.
    text_boxes = {node["nodeId"] for node in tree["nodes"] if node["role"]["value"] == "InlineTextBox"}
    nodes = [node for node in tree["nodes"] if node["nodeId"] not in text_boxes]
    for node in nodes:
        node["childIds"] = [child for child in node.get("childIds", ()) if child not in text_boxes]
        if bid := bids_by_backend_id.get(node.get("backendDOMNodeId")):
            node["browsergym_id"] = bid
    return {"nodes": nodes}


def _element_properties(document: Json, bids: dict[int, str], elements: Json) -> Json:
    """Return, by id, how much of each element is visible, where it is, and whether it is clickable and marked."""
    layout = document["layout"]
    boxes = {}
    for node, bounds, client_rect in zip(layout["nodeIndex"], layout["bounds"], layout["clientRects"], strict=True):
        if client_rect:  # it is empty for what is not drawn
            x, y, width, height = map(float, bounds)
            boxes[node] = [x - document["scrollOffsetX"], y - document["scrollOffsetY"], width, height]

    clickable_nodes = set(document["nodes"]["isClickable"]["index"])
    properties = {}
    for node, bid in bids.items():
        properties[bid] = {
            "visibility": float(elements[bid]["visibility"]),
            "bbox": boxes.get(node),
            "clickable": node in clickable_nodes,
            "set_of_marks": elements[bid]["marked"],
        }
    return properties
