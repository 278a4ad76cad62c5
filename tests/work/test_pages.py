"""The application, by its requests and replies."""

import html
import re

import pytest

from pytest_odyssey.work.data.menu import module_at, modules
from pytest_odyssey.work.data.reports import chart
from pytest_odyssey.work.data.schema import tables

HOSTILE = """</script><img src=x onerror="alert(1)">'); DROP TABLE user; -- {{ 7*7 }} %s {0}"""
INCIDENT = {"caller": "Nell Tarrow", "short_description": "The lift is stuck"}


def problems(reply):
    return dict(reply.json.get("problems", ()))


def test_every_module_opens_and_is_remembered_as_itself(client, desk):
    for module in modules():
        assert client.get(module.address).status_code == 200, module
        assert module_at(desk.activity.pages[-1]) == module


@pytest.mark.parametrize("name", tables())
def test_every_table_has_a_list_whose_rows_open(client, name):
    listed = client.get(f"/list/{name}", follow_redirects=True).text
    first = re.search(r'<td><a href="([^"]+)"', listed)[1]
    assert client.get(first, follow_redirects=True).status_code == 200


def test_every_count_of_every_report_is_spoken(client, desk):
    types = set()
    for report in desk.database.rows("report"):
        drawn = chart(desk.database, report)
        spoken = re.findall(r'role="img"><title>.*?: (\d+)', client.get(f"/report/{report['id']}").text)
        assert sorted(map(int, spoken)) == sorted(count for counts in drawn.series.values() for count in counts)
        types.add(drawn.type)
    assert types == {"Bar", "Column", "Pie", "Line", "Spline", "Area"}


def test_a_chart_counts_the_records_as_they_are(client, desk):
    report = desk.database.rows("report", title="Incidents by category")[0]
    count = len(desk.database.rows("incident", (), category="Inquiry"))
    client.post("/form/incident/new", data=INCIDENT)
    assert f"<title>Inquiry: {count + 1}" in client.get(f"/report/{report['id']}").text


@pytest.mark.parametrize("type", ["Bar", "Column", "Pie", "Area"])
@pytest.mark.parametrize("condition", ["where=number:is:none", "where=number:is:INC0010001"])
def test_a_chart_of_one_record_or_none_is_drawn(client, desk, type, condition):
    report = desk.add("report", title="Few", type=type, source="incident", group_by="state", condition=condition)
    assert client.get(f"/report/{report['id']}").text.count('role="img"') == ("INC" in condition)


def test_a_list_pages_and_comes_back_as_it_was_left(client):
    assert "21 to 40 of 480" in client.get("/list/incident?sort=-number&page=2").text
    assert "461 to 480 of 480" in client.get("/list/incident?sort=-number&page=999").text
    assert client.get("/list/incident").location == "/list/incident?sort=-number"
    assert client.get("/list/problem").location == "/list/problem?view=all"


def test_each_user_has_lists_of_their_own(client, desk):
    client.get("/list/incident?sort=state")
    client.post("/impersonate", data={"user": "nell tarrow"})
    assert client.get("/list/incident").location == "/list/incident?view=all"
    assert "Caller is &#34;Nell Tarrow&#34;" in client.get("/list/incident?where=caller:is:$me").text
    client.post("/impersonate/end")
    assert str(desk.last_query("incident")) == "sort=state"


@pytest.mark.parametrize(
    ("typed", "field", "message"),
    [
        ({"caller": ""}, "caller", "Caller is mandatory"),
        ({"caller": "Nobody"}, "caller", 'No record is called "Nobody"'),
        ({"subcategory": "VPN"}, "subcategory", "It can be: Access request"),
        ({"state": "On Hold"}, "hold_reason", "mandatory"),
        ({"state": "Closed"}, "resolution_code", "mandatory"),
        ({"state": ""}, "state", "cannot be"),
        ({"number": "inc0010001"}, "number", "already in use"),
        ({"follow_up": "soon"}, "follow_up", "YYYY-MM-DD hh:mm:ss"),
        ({"description": "x" * 8001}, "description", "at most 8000"),
        ({"description": "x" * 300_000}, "", "too much text"),
    ],
)
def test_a_form_names_what_is_wrong_and_saves_nothing(client, desk, typed, field, message):
    assert message in problems(client.post("/form/incident/new", data=INCIDENT | typed))[field]
    assert desk.database.changes() == []


def test_an_end_cannot_come_before_its_start(client):
    typed = {"short_description": "x", "planned_start": "2025-07-02 10:00", "planned_end": "2025-07-01 10:00"}
    assert "cannot be before" in problems(client.post("/form/change_request/new", data=typed))["planned_end"]


def test_read_only_and_hidden_fields_take_nothing(client, desk):
    client.post("/form/incident/new", data=INCIDENT | {"created": "1999-01-01", "hold_reason": "Awaiting Caller"})
    row = desk.database.rows("incident")[-1]
    assert (row["created"], row["hold_reason"], row["number"]) == ("2025-06-16 09:00:00", "", "INC0010481")


def test_of_two_namesakes_one_must_be_picked(client, desk):
    twin = desk.add("user", user_id="nell2", first_name="Nell", last_name="Tarrow")["id"]
    assert "Several records" in problems(client.post("/form/incident/new", data=INCIDENT))["caller"]
    client.post("/form/incident/new", data=INCIDENT | {"caller.id": twin})
    assert desk.database.changes()[0].after["caller"] == twin


@pytest.mark.parametrize(
    "address", ["/form/article/1", "/form/report/new", "/form/catalog_item/1/delete", "/list/asset/delete"]
)
def test_a_locked_table_cannot_be_written(client, desk, address):
    assert problems(client.post(address, data={"title": "x", "row": "1"}))
    assert desk.database.changes() == []


def test_nobody_deletes_themselves(client, desk):
    assert "signed in as" in problems(client.post("/list/user/delete", data={"row": ["1", str(desk.user)]}))[""]
    assert desk.database.changes() == []


def test_a_duplicate_points_to_its_original(client, desk):
    assert "itself" in problems(client.post("/form/problem/1/duplicate", data={"problem": "PRB0010001"}))["problem"]
    client.post("/form/problem/1/duplicate", data={"problem": "PRB0010002"})
    row = desk.database.row("problem", 1)
    assert (row["duplicate_of"], row["state"]) == ("PRB0010002", "Closed")


@pytest.mark.parametrize("typed", [{"quantity": "0"}, {"quantity": "11"}, {"quantity": "1", "Colour": "Tartan"}])
def test_an_order_takes_only_what_is_offered(client, desk, typed):
    item = desk.database.rows("catalog_item", name="iPad mini")[0]
    assert problems(client.post(f"/catalog/item/{item['id']}", data=typed))
    assert desk.database.changes() == []


def test_typed_text_stays_text(client, desk):
    client.post("/form/user/new", data={"user_id": HOSTILE, "first_name": HOSTILE, "last_name": "X"})
    client.post("/impersonate", data={"user": f"{HOSTILE} X"})
    client.post("/form/incident/new", data={"caller": f"{HOSTILE} X", "number": HOSTILE, "short_description": HOSTILE})
    order = client.post("/catalog/item/1", data={"quantity": "1", "Additional software requirements": HOSTILE}).json[
        "go"
    ]
    assert desk.database.rows("incident")[-1]["short_description"] == HOSTILE
    pages = [client.get(address) for address in ("/", "/form/incident/481", order, "/form/requested_item/221")]
    pages += [
        client.get("/list/incident", query_string={"where": f"{name}:is:{HOSTILE}"}) for name in ("number", "state")
    ]
    pages += [client.get(address, query_string={"search": HOSTILE}) for address in ("/catalog", "/knowledge")]
    for page in pages:
        assert page.status_code == 200
        assert HOSTILE in html.unescape(page.text)
        assert "<img" not in page.text
    assert "1 to 1 of 1" in pages[4].text


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("/list/checks", 404, "no such page"),
        ("/form/incident/9999", 404, "no such page"),
        (f"/form/incident/{'9' * 30}", 404, "no such page"),
        ("/catalog/category/None", 404, "no such page"),
        ("/console", 404, "no such page"),
        ("/static/../../level1.py", 404, "no such page"),
        ("/list/incident?where=colour:is:red", 400, "have no field"),
        ("/list/user?sort=password", 400, "have no field"),
        ("/list/incident?where=state:near:New", 400, "no operator"),
        ("/list/incident?query=x", 400, "takes where, or, sort and page"),
        ("/list/catalog_item?where=price:less:cheap", 400, "Price takes the form"),
        ("/list/incident?" + "where=state:is:New&" * 31, 400, "at most 30"),
    ],
)
def test_a_bad_address_gives_a_page_that_says_why(client, address, status, message):
    reply = client.get(address)
    assert (reply.status_code, message in reply.text) == (status, True)


def test_an_article_links_only_to_our_own_pages(client, desk):
    body = "## Rules\n\n1. Open [the list](/list/user).\n2. Not [this](//elsewhere.test) or [that](javascript:go)."
    page = client.get(f"/knowledge/{desk.add('article', title='Rules', body=body)['id']}").text
    assert re.findall(r'href="([^"]*)"', page.partition("<article")[2]) == ["/list/user"]
    assert page.count("<li>") == 2
