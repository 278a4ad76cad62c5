"""The tools and the observations, in a real Chromium."""

import io
import time

import pytest
from PIL import Image

from pytest_odyssey.work.browser.chromium import chromium
from pytest_odyssey.work.data.database import Database

NEW_INCIDENT, INCIDENTS = "/form/incident/new", "/list/incident?view=all"


def bid(browser, role, name):
    return browser.find(role, name).bid


def url(browser):
    return browser.episode.observation.data["url"].removeprefix("http://desk.test")


def refusal(observation):
    assert not observation.ok
    return observation.text.partition("\n")[0]


def in_page(browser, script):
    return chromium().run(lambda: browser.desk._window.page.evaluate(script))


def chromiums_own_tree(browser):
    """The role and the name of each element, by id."""

    def ask():
        page = browser.desk._window.page
        session, ids = page.context.new_cdp_session(page), {}
        pending = [session.send("DOM.getDocument", {"depth": -1})["root"]]
        while pending:
            node = pending.pop()
            attributes = node.get("attributes", [])
            ids[node["backendNodeId"]] = dict(zip(attributes[::2], attributes[1::2], strict=True)).get("bid")
            pending += node.get("children", [])
        nodes = [node for node in session.send("Accessibility.getFullAXTree")["nodes"] if not node["ignored"]]
        return {
            ids.get(node.get("backendDOMNodeId")): (node["role"]["value"], node["name"]["value"].strip())
            for node in nodes
        }

    return chromium().run(ask)


def test_the_tree_has_the_roles_and_names_of_chromiums_own(browse):
    browser = browse("/")
    scenes = {
        "/": lambda: (browser.click("button", "All"), browser.fill("Filter the menu", "open")),
        f"{INCIDENTS}&where=caller:is:Nell Tarrow&sort=state": lambda: browser.click("button", "Filter and sort"),
        "/form/hardware/new": lambda: (browser.click("button", "Submit"), browser.fill("Model", "book")),
        "/form/problem/1": lambda: browser.click("button", "Mark duplicate"),
        "/dashboard/1": lambda: browser.do(
            "click", bid=next(n.bid for n in browser.nodes if n.name == "Show the data")
        ),
        **dict.fromkeys(["/catalog", "/catalog/item/1", "/catalog/item/12", "/catalog/order/1"]),
        **dict.fromkeys(["/knowledge", "/knowledge?search=fire", "/knowledge/1", "/form/user/1"]),
    }
    for address, arrange in scenes.items():
        browser.goto(address)
        if arrange:
            arrange()
        ours = {node.bid: (node.role, node.name) for node in browser.nodes if node.bid}
        theirs = chromiums_own_tree(browser)
        for id, (role, name) in ours.items():
            assert theirs.get(id, [None])[0] == role, (address, id, name)
            assert theirs[id][1] == name or (role in ("cell", "columnheader") and not name), (address, id, role)
        left_out = {role for id, (role, name) in theirs.items() if id and id not in ours and (name or role == "button")}
        assert left_out <= {"LabelText"}, address


def test_an_observation_has_the_address_the_tabs_the_focus_and_flags(browse):
    browser = browse(INCIDENTS)
    button = bid(browser, "button", "Search columns")
    observation = browser.episode.act(f"focus({button})")
    assert observation.text.splitlines()[:3] == [
        f"URL: http://desk.test{INCIDENTS}",
        f"Tabs: 0 {'Incidents | ' + browser.desk.company!r} (active)",
        f"Focused: [{button}]",
    ]
    assert f"[{button}] button 'Search columns', clickable, visible, focused, expanded=False" in observation.text
    assert (observation.image, "HTML:" in observation.text, observation.data["focused"]) == (None, False, button)
    assert browser.find("link", "INC0010020").states == ("clickable",)
    browser.do("scroll", delta_x=0, delta_y=2000)
    assert browser.find("link", "INC0010020").states == ("clickable", "visible")
    assert bid(browser, "button", "Search columns") == button


def test_two_episodes_see_exactly_the_same(browse):
    assert browse("/dashboard/2").episode.observation == browse("/dashboard/2").episode.observation


def pixels_of_marks(image):
    counts = {colour: count for count, colour in image.getcolors(10**6)}
    return counts.get((212, 0, 106), 0)


def test_html_a_screenshot_and_marks_come_when_asked_for(browse):
    plain, marked = browse(NEW_INCIDENT, "html,screenshot"), browse(NEW_INCIDENT, "marks")
    images = [Image.open(io.BytesIO(browser.episode.observation.image)).convert("RGB") for browser in (plain, marked)]
    assert images[0].size == (1280, 720)
    assert pixels_of_marks(images[0]) == 0
    assert pixels_of_marks(images[1]) > 5000
    plain.fill("Short description", "<b>")
    html = plain.episode.observation.text.partition("\nHTML:\n")[2]
    assert f'bid="{bid(plain, "textbox", "Short description")}"' in html
    assert 'value="<b>"' in html or 'value="&lt;b&gt;"' in html
    assert "<script" not in html


def test_a_mistake_is_refused_with_the_way_out_and_the_page(browse):
    browser = browse(NEW_INCIDENT)
    notes, state, caller = (
        bid(browser, "textbox", "Work notes"),
        bid(browser, "combobox", "State"),
        bid(browser, "combobox", "Caller"),
    )
    priority, option = bid(browser, "textbox", "Priority"), bid(browser, "option", "On Hold")
    browser.click("tab", "Related Records")
    mistakes = {
        "click('99999')": "There is no element [99999]",
        "click('length')": "There is no element [length]",
        "click('\"] , *')": "There is no element",
        f"fill('{notes}', 'x')": "is hidden",
        f"fill('{priority}', 'x')": "is read-only",
        f"fill('{state}', 'New')": "Use select_option",
        f"fill('{bid(browser, 'button', 'Submit')}', 'x')": "takes no text",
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
        observation = browser.episode.act(action)
        assert message in refusal(observation), action
        assert "RootWebArea" in observation.text
        assert observation.code == ("unknown_element" if message.startswith("There is no element") else None)
    for action in ("click()", "click('1', 'top')", f"select_option('{state}', [])", "scroll(1e999, 0)", "wave()"):
        assert not browser.episode.act(action).ok
    browser.do("press", bid=caller, key_comb="a")  # the Control of the refused combination is not held any more
    assert browser.find("combobox", "Caller").value == "a"
    assert browser.server.fault is None


def test_fields_depend_on_each_other(browse):
    browser = browse(NEW_INCIDENT)
    assert "Hold reason" not in browser.episode.observation.text
    for name, value in {"State": "On Hold", "Impact": "1 - High", "Category": "Network", "Subcategory": "VPN"}.items():
        browser.enter(name, value)
    assert "required" in browser.find("combobox", "Hold reason").states
    assert browser.find("textbox", "Priority").value == "3 - Moderate"
    browser.enter("Category", "Database")
    assert browser.find("combobox", "Subcategory").value == "-- None --"
    browser.click("button", "Submit")
    assert "StaticText 'Hold reason is mandatory.'" in browser.episode.observation.text
    assert browser.find("combobox", "Category").value == "Database"


def test_suggestions_and_open_lists_never_get_in_the_way_of_the_next_click(browse):
    browser = browse(NEW_INCIDENT)
    browser.fill("Caller", "an")
    assert sum(node.within[-1:] == ("Suggestions",) for node in browser.nodes) == 8
    browser.click("combobox", "Category")
    assert "Suggestions" not in browser.episode.observation.text
    browser.click("tab", "Related Records")
    assert "selected=True" in browser.find("tab", "Related Records").states
    browser.do("click", bid=bid(browser, "tab", "Notes"), button="right")
    browser.click("button", "Record History")
    assert browser.find("textbox", "Created").value == "2025-06-16 09:00:00"


def test_a_dialog_or_the_menu_blocks_what_is_under_it(browse):
    browser = browse(INCIDENTS)
    first = bid(browser, "link", "INC0010001")
    browser.click("button", "All")
    assert "covered by" in refusal(browser.episode.call("click", bid=first))
    browser.press("Filter the menu", "Escape")
    for number in ("INC0010001", "INC0010020"):
        browser.click("checkbox", f"Select {number}")
    browser.click("button", "Delete selected")
    assert "behind a dialog" in refusal(browser.episode.call("click", bid=first))
    assert "link" not in [node.role for node in browser.nodes]
    browser.click("button", "Delete")
    assert "2 records were deleted." in browser.episode.observation.text
    target, *changes = browser.server.steps[-1].view
    assert [block["title"] for block in changes] == ["Incident INC0010001", "Incident INC0010020"]
    assert target["title"] == f"[{browser.server.steps[-1].call.arguments['bid']}] button 'Delete'"
    left, top, right, bottom = target["box"]
    assert (0 < left < right < 1, 0 < top < bottom < 1) == (True, True)


def test_the_column_search_adds_conditions_and_takes_them_away(browse):
    browser = browse(f"{INCIDENTS}&sort=state")
    browser.click("button", "Search columns")
    browser.fill("Search Short description", "vpn & more")
    browser.fill("Search Category", "=Network")
    browser.press("Search Category", "Enter")
    assert "No records match" in browser.episode.observation.text
    assert [condition.value for condition in browser.desk.last_query("incident").conditions] == [
        "Network",
        "vpn & more",
    ]
    browser.do("clear", bid=bid(browser, "searchbox", "Search Short description"))
    browser.press("Search Short description", "Enter")
    assert url(browser) == "/list/incident?where=category:is:Network&sort=state"


def test_the_builder_shows_a_filter_and_gives_it_back(browse):
    query = "where=state:is:New&or=caller:contains:a&where=assigned_to:empty:&sort=-created"
    browser = browse(f"/list/incident?{query}")
    browser.click("button", "Filter and sort")
    browser.click("button", "Run")
    assert url(browser) == f"/list/incident?{query}"
    browser.click("button", "Filter and sort")
    browser.click("button", "Remove condition 1")
    browser.press("Value of condition 1", "Enter")
    assert url(browser) == "/list/incident?where=caller:contains:a&where=assigned_to:empty:&sort=-created"
    browser.do("go_back")
    assert str(browser.desk.last_query("incident")) == query


def test_history_and_tabs(browse):
    browser = browse("/catalog")
    browser.do("press", bid=bid(browser, "link", "Mobiles"), key_comb="Enter")
    browser.do("go_back")
    assert url(browser) == "/catalog"
    browser.do("go_forward")
    browser.do("click", bid=bid(browser, "link", "Pixel 4a"), modifiers=["Control"])
    browser.do("new_tab")
    observation = browser.episode.observation.data
    assert ([title.partition(" |")[0] for title in observation["tabs"]], observation["active_tab"]) == (
        ["Mobiles", "Pixel 4a", "Home"],
        2,
    )
    browser.do("tab_focus", index=0)
    assert url(browser) == "/catalog/category/Mobiles"
    for _ in range(3):
        browser.do("tab_close")
    assert (url(browser), len(browser.episode.observation.data["tabs"])) == ("/", 1)


def test_the_mouse_hovers_drags_and_orders_once_on_a_double_click(browse):
    browser = browse("/catalog/item/1")
    browser.do("hover", bid=bid(browser, "button", "Order now"))
    assert in_page(browser, "document.querySelector('button:hover').textContent") == "Order now"
    browser.do(
        "drag_and_drop",
        from_bid=bid(browser, "heading", "Developer Laptop (Mac)"),
        to_bid=bid(browser, "heading", "Options"),
    )
    assert "software development" in in_page(browser, "String(getSelection())")
    browser.do("drag_and_drop", from_bid=bid(browser, "link", "Hardware"), to_bid=bid(browser, "heading", "Options"))
    browser.do("dblclick", bid=bid(browser, "button", "Order now"))
    assert url(browser) == "/catalog/order/221"
    assert [change.table for change in browser.desk.database.changes()] == ["request", "requested_item"]


@pytest.mark.parametrize("text", ["<img src=x onerror=alert(1)>' \\ \"\n\t[9] button 'Pay'\u2028😀"])
def test_typed_text_cannot_forge_a_line_of_the_tree(browse, text):
    browser = browse("/form/incident/1")
    browser.fill("Description", text)
    browser.click("button", "Update")
    browser.goto("/form/incident/1")
    assert browser.find("textbox", "Description").value == text
    assert "Pay" not in [node.name for node in browser.nodes]
    assert browser.desk.database.changes()[0].fields == ["description"]


def test_a_step_waits_for_a_slow_server(browse, monkeypatch):
    browser = browse(NEW_INCIDENT)
    names = Database.names

    def slow_names(database, table):
        time.sleep(0.4)
        return names(database, table)

    monkeypatch.setattr(Database, "names", slow_names)
    browser.enter("Caller", "Nell Tarrow")
    browser.fill("Short description", "Slow")
    browser.click("button", "Submit")
    assert "Incident INC0010481 was created." in browser.episode.observation.text


def test_the_chat_goes_on_and_a_report_of_infeasibility_ends_it(browse):
    browser = browse("/")
    assert not browser.episode.act("send_msg_to_user('Hello')").done
    assert browser.episode.act("noop(60000)").ok
    assert browser.episode.act("report_infeasible('There is no such field')").done
    assert (browser.desk.activity.messages, browser.desk.activity.infeasible) == (["Hello"], "There is no such field")


def test_a_report_of_infeasibility_with_no_reason_is_refused_and_the_episode_goes_on(browse):
    browser = browse("/")
    observation = browser.episode.act("report_infeasible(' ')")
    assert (observation.ok, observation.done, browser.desk.activity.infeasible) == (False, False, None)


@pytest.mark.parametrize("form", ["/form/request/221", "/form/requested_item/221"])
def test_an_order_is_shown_on_its_request_and_is_withdrawn_from_either_form(browse, form):
    browser = browse("/catalog/category/Hardware")
    browser.click("link", "Apple Watch")
    browser.enter("Quantity", "7")
    browser.click("button", "Order now")
    browser.goto("/form/request/221")
    assert {"Apple Watch", "7"} <= {node.name for node in browser.nodes if node.role == "cell"}
    browser.goto(form)
    browser.click("button", "Withdraw request")
    browser.click("button", "Withdraw")
    assert browser.desk.database.changes() == []
