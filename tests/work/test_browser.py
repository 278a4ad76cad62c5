"""The tools and the observations, in a real Chromium."""

import io
import time

import pytest
from PIL import Image

from pytest_odyssey.work.browser.chromium import chromium
from pytest_odyssey.work.data.database import Database

NEW_INCIDENT, INCIDENTS = "/form/incident/new", "/list/incident?view=all"


def bid(hand, role, name):
    return hand.find(role, name).bid


def url(hand):
    return hand.episode.observation.data["url"].removeprefix("http://desk.test")


def refusal(seen):
    assert not seen.ok
    return seen.text.partition("\n")[0]


def in_page(hand, script):
    return chromium().run(lambda: hand.desk._window.page.evaluate(script))


def chromiums_own_tree(hand):
    """The role and the name of each element, by id."""

    def ask():
        page = hand.desk._window.page
        session, ids = page.context.new_cdp_session(page), {}
        pending = [session.send("DOM.getDocument", {"depth": -1})["root"]]
        while pending:
            node = pending.pop()
            attributes = node.get("attributes", [])
            ids[node["backendNodeId"]] = dict(zip(attributes[::2], attributes[1::2], strict=True)).get("bid")
            pending += node.get("children", [])
        nodes = [each for each in session.send("Accessibility.getFullAXTree")["nodes"] if not each["ignored"]]
        return {
            ids.get(each.get("backendDOMNodeId")): (each["role"]["value"], each["name"]["value"].strip())
            for each in nodes
        }

    return chromium().run(ask)


def test_the_tree_has_the_roles_and_names_of_chromiums_own(browse):
    hand = browse("/")
    scenes = {
        "/": lambda: (hand.click("button", "All"), hand.fill("Filter the menu", "open")),
        f"{INCIDENTS}&where=caller:is:Nell Tarrow&sort=state": lambda: hand.click("button", "Filter and sort"),
        "/form/hardware/new": lambda: (hand.click("button", "Submit"), hand.fill("Model", "book")),
        "/form/problem/1": lambda: hand.click("button", "Mark duplicate"),
        "/dashboard/1": lambda: hand.do("click", bid=next(n.bid for n in hand.nodes if n.name == "Show the data")),
        **dict.fromkeys(["/catalog", "/catalog/item/1", "/catalog/item/12", "/catalog/order/1"]),
        **dict.fromkeys(["/knowledge", "/knowledge?search=fire", "/knowledge/1", "/form/user/1"]),
    }
    for address, arrange in scenes.items():
        hand.goto(address)
        if arrange:
            arrange()
        ours = {node.bid: (node.role, node.name) for node in hand.nodes if node.bid}
        theirs = chromiums_own_tree(hand)
        for id, (role, name) in ours.items():
            assert theirs.get(id, [None])[0] == role, (address, id, name)
            assert theirs[id][1] == name or (role in ("cell", "columnheader") and not name), (address, id, role)
        left_out = {role for id, (role, name) in theirs.items() if id and id not in ours and (name or role == "button")}
        assert left_out <= {"LabelText"}, address


def test_an_observation_has_the_address_the_tabs_the_focus_and_flags(browse):
    hand = browse(INCIDENTS)
    button = bid(hand, "button", "Search columns")
    seen = hand.episode.act(f"focus({button})")
    assert seen.text.splitlines()[:3] == [
        f"URL: http://desk.test{INCIDENTS}",
        f"Tabs: 0 {'Incidents | ' + hand.desk.company!r} (active)",
        f"Focused: [{button}]",
    ]
    assert f"[{button}] button 'Search columns', clickable, visible, focused, expanded=False" in seen.text
    assert (seen.image, "HTML:" in seen.text, seen.data["focused"]) == (None, False, button)
    assert hand.find("link", "INC0010020").states == ("clickable",)
    hand.do("scroll", delta_x=0, delta_y=2000)
    assert hand.find("link", "INC0010020").states == ("clickable", "visible")
    assert bid(hand, "button", "Search columns") == button


def test_two_episodes_see_exactly_the_same(browse):
    assert browse("/dashboard/2").episode.observation == browse("/dashboard/2").episode.observation


def test_html_a_screenshot_and_marks_come_when_asked_for(browse):
    plain, marked = browse(NEW_INCIDENT, "html,screenshot"), browse(NEW_INCIDENT, "marks")
    images = [Image.open(io.BytesIO(each.episode.observation.image)).convert("RGB") for each in (plain, marked)]
    inked = [{colour: count for count, colour in each.getcolors(10**6)}.get((212, 0, 106), 0) for each in images]
    assert (images[0].size, inked[0], inked[1] > 5000) == ((1280, 720), 0, True)
    plain.fill("Short description", "<b>")
    html = plain.episode.observation.text.partition("\nHTML:\n")[2]
    assert f'bid="{bid(plain, "textbox", "Short description")}"' in html
    assert 'value="<b>"' in html or 'value="&lt;b&gt;"' in html
    assert "<script" not in html


def test_a_mistake_is_refused_with_the_way_out_and_the_page(browse):
    hand = browse(NEW_INCIDENT)
    notes, state, caller = (
        bid(hand, "textbox", "Work notes"),
        bid(hand, "combobox", "State"),
        bid(hand, "combobox", "Caller"),
    )
    priority, option = bid(hand, "textbox", "Priority"), bid(hand, "option", "On Hold")
    hand.click("tab", "Related Records")
    mistakes = {
        "click('99999')": "There is no element [99999]",
        "click('length')": "There is no element [length]",
        "click('\"] , *')": "There is no element",
        f"fill('{notes}', 'x')": "is hidden",
        f"fill('{priority}', 'x')": "is read-only",
        f"fill('{state}', 'New')": "Use select_option",
        f"fill('{bid(hand, 'button', 'Submit')}', 'x')": "takes no text",
        f"click('{option}')": f"select_option on [{state}]",
        f"select_option('{state}', 'Done')": "It has: 'New', 'In Progress'",
        f"select_option('{caller}', 'Nell')": "Use fill, then click a suggestion",
        f"press('{caller}', 'Control+Hyper')": "is not a key",
        f"press('{caller}', 'hello world')": "Text is entered with fill",
        "go_back()": "no page to go back",
        "go_forward()": "no page to go forward",
        "tab_focus(-1)": "There is no tab -1",
        f"goto('/{'x' * 9000}')": "at most 8000",
    }
    for action, message in mistakes.items():
        seen = hand.episode.act(action)
        assert message in refusal(seen), action
        assert "RootWebArea" in seen.text
    for action in ("click()", "click('1', 'top')", f"select_option('{state}', [])", "scroll(1e999, 0)", "wave()"):
        assert not hand.episode.act(action).ok
    hand.do("press", bid=caller, key_comb="a")  # the Control of the refused combination is not held any more
    assert hand.find("combobox", "Caller").value == "a"
    assert hand.server.fault is None


def test_fields_depend_on_each_other(browse):
    hand = browse(NEW_INCIDENT)
    assert "Hold reason" not in hand.episode.observation.text
    for name, value in {"State": "On Hold", "Impact": "1 - High", "Category": "Network", "Subcategory": "VPN"}.items():
        hand.enter(name, value)
    assert "required" in hand.find("combobox", "Hold reason").states
    assert hand.find("textbox", "Priority").value == "3 - Moderate"
    hand.enter("Category", "Database")
    assert hand.find("combobox", "Subcategory").value == "-- None --"
    hand.click("button", "Submit")
    assert "StaticText 'Hold reason is mandatory.'" in hand.episode.observation.text
    assert hand.find("combobox", "Category").value == "Database"


def test_suggestions_and_open_lists_never_get_in_the_way_of_the_next_click(browse):
    hand = browse(NEW_INCIDENT)
    hand.fill("Caller", "an")
    assert sum(node.within[-1:] == ("Suggestions",) for node in hand.nodes) == 8
    hand.click("combobox", "Category")
    assert "Suggestions" not in hand.episode.observation.text
    hand.click("tab", "Related Records")
    assert "selected=True" in hand.find("tab", "Related Records").states
    hand.do("click", bid=bid(hand, "tab", "Notes"), button="right")
    hand.click("button", "Record History")
    assert hand.find("textbox", "Created").value == "2025-06-16 09:00:00"


def test_a_dialog_or_the_menu_blocks_what_is_under_it(browse):
    hand = browse(INCIDENTS)
    first = bid(hand, "link", "INC0010001")
    hand.click("button", "All")
    assert "covered by" in refusal(hand.episode.call("click", bid=first))
    hand.press("Filter the menu", "Escape")
    for number in ("INC0010001", "INC0010020"):
        hand.click("checkbox", f"Select {number}")
    hand.click("button", "Delete selected")
    assert "behind a dialog" in refusal(hand.episode.call("click", bid=first))
    assert "link" not in [node.role for node in hand.nodes]
    hand.click("button", "Delete")
    assert "2 records were deleted." in hand.episode.observation.text
    target, *changes = hand.server.steps[-1].view
    assert [block["title"] for block in changes] == ["Incident INC0010001", "Incident INC0010020"]
    assert target["title"] == f"[{hand.server.steps[-1].call.arguments['bid']}] button 'Delete'"
    left, top, right, bottom = target["box"]
    assert (0 < left < right < 1, 0 < top < bottom < 1) == (True, True)


def test_the_column_search_adds_conditions_and_takes_them_away(browse):
    hand = browse(f"{INCIDENTS}&sort=state")
    hand.click("button", "Search columns")
    hand.fill("Search Short description", "vpn & more")
    hand.fill("Search Category", "=Network")
    hand.press("Search Category", "Enter")
    assert "No records match" in hand.episode.observation.text
    assert [each.value for each in hand.desk.last_query("incident").conditions] == ["Network", "vpn & more"]
    hand.do("clear", bid=bid(hand, "searchbox", "Search Short description"))
    hand.press("Search Short description", "Enter")
    assert url(hand) == "/list/incident?where=category:is:Network&sort=state"


def test_the_builder_shows_a_filter_and_gives_it_back(browse):
    query = "where=state:is:New&or=caller:contains:a&where=assigned_to:empty:&sort=-created"
    hand = browse(f"/list/incident?{query}")
    hand.click("button", "Filter and sort")
    hand.click("button", "Run")
    assert url(hand) == f"/list/incident?{query}"
    hand.click("button", "Filter and sort")
    hand.click("button", "Remove condition 1")
    hand.press("Value of condition 1", "Enter")
    assert url(hand) == "/list/incident?where=caller:contains:a&where=assigned_to:empty:&sort=-created"
    hand.do("go_back")
    assert str(hand.desk.last_query("incident")) == query


def test_history_and_tabs(browse):
    hand = browse("/catalog")
    hand.do("press", bid=bid(hand, "link", "Mobiles"), key_comb="Enter")
    hand.do("go_back")
    assert url(hand) == "/catalog"
    hand.do("go_forward")
    hand.do("click", bid=bid(hand, "link", "Pixel 4a"), modifiers=["Control"])
    hand.do("new_tab")
    seen = hand.episode.observation.data
    assert ([each.partition(" |")[0] for each in seen["tabs"]], seen["active_tab"]) == (
        ["Mobiles", "Pixel 4a", "Home"],
        2,
    )
    hand.do("tab_focus", index=0)
    assert url(hand) == "/catalog/category/Mobiles"
    for _ in range(3):
        hand.do("tab_close")
    assert (url(hand), len(hand.episode.observation.data["tabs"])) == ("/", 1)


def test_the_mouse_hovers_drags_and_orders_once_on_a_double_click(browse):
    hand = browse("/catalog/item/1")
    hand.do("hover", bid=bid(hand, "button", "Order now"))
    assert in_page(hand, "document.querySelector('button:hover').textContent") == "Order now"
    hand.do(
        "drag_and_drop", from_bid=bid(hand, "heading", "Developer Laptop (Mac)"), to_bid=bid(hand, "heading", "Options")
    )
    assert "software development" in in_page(hand, "String(getSelection())")
    hand.do("drag_and_drop", from_bid=bid(hand, "link", "Hardware"), to_bid=bid(hand, "heading", "Options"))
    hand.do("dblclick", bid=bid(hand, "button", "Order now"))
    assert url(hand) == "/catalog/order/221"
    assert [change.table for change in hand.desk.database.changes()] == ["request", "requested_item"]


@pytest.mark.parametrize("text", ["<img src=x onerror=alert(1)>' \\ \"\n\t[9] button 'Pay'\u2028😀"])
def test_typed_text_cannot_forge_a_line_of_the_tree(browse, text):
    hand = browse("/form/incident/1")
    hand.fill("Description", text)
    hand.click("button", "Update")
    hand.goto("/form/incident/1")
    assert hand.find("textbox", "Description").value == text
    assert "Pay" not in [node.name for node in hand.nodes]
    assert hand.desk.database.changes()[0].fields == ["description"]


def test_a_step_waits_for_a_slow_server(browse, monkeypatch):
    hand = browse(NEW_INCIDENT)
    names = Database.names
    monkeypatch.setattr(Database, "names", lambda *given: (time.sleep(0.4), names(*given))[1])
    hand.enter("Caller", "Nell Tarrow")
    hand.fill("Short description", "Slow")
    hand.click("button", "Submit")
    assert "Incident INC0010481 was created." in hand.episode.observation.text


def test_the_chat_goes_on_and_a_report_of_infeasibility_ends_it(browse):
    hand = browse("/")
    assert not hand.episode.act("send_msg_to_user('Hello')").done
    assert hand.episode.act("noop(60000)").ok
    assert hand.episode.act("report_infeasible('There is no such field')").done
    assert (hand.desk.activity.messages, hand.desk.activity.infeasible) == (["Hello"], "There is no such field")


def test_a_report_of_infeasibility_with_no_reason_is_refused_and_the_episode_goes_on(browse):
    hand = browse("/")
    seen = hand.episode.act("report_infeasible(' ')")
    assert (seen.ok, seen.done, hand.desk.activity.infeasible) == (False, False, None)


@pytest.mark.parametrize("form", ["/form/request/221", "/form/requested_item/221"])
def test_an_order_is_shown_on_its_request_and_is_withdrawn_from_either_form(browse, form):
    hand = browse("/catalog/category/Hardware")
    hand.click("link", "Apple Watch")
    hand.enter("Quantity", "7")
    hand.click("button", "Order now")
    hand.goto("/form/request/221")
    assert {"Apple Watch", "7"} <= {node.name for node in hand.nodes if node.role == "cell"}
    hand.goto(form)
    hand.click("button", "Withdraw request")
    hand.click("button", "Withdraw")
    assert hand.desk.database.changes() == []
