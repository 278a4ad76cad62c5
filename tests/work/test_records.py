"""The records, and the rules of entering and listing them."""

import random

import pytest

from pytest_odyssey.core.resources import material
from pytest_odyssey.work.data import knowledge
from pytest_odyssey.work.data.entry import Invalid, cleaned, enter, show
from pytest_odyssey.work.data.population import population
from pytest_odyssey.work.data.query import OPERATORS, WITHOUT_VALUE, Condition, Key, Query
from pytest_odyssey.work.data.schema import tables

INCIDENT = tables()["incident"]


@pytest.mark.parametrize("name", ["incident", "problem", "change_request", "hardware", "asset", "user", "expense_line"])
def test_a_list_has_hundreds_of_rows_and_ten_columns(desk, name):
    assert len(desk.database.rows(name, ())) >= 200
    assert len(tables()[name].columns) == 10


@pytest.mark.parametrize("name", [name for name, table in tables().items() if not table.locked])
def test_saving_a_form_untouched_is_allowed_and_changes_nothing(desk, name):
    table, database = tables()[name], desk.database
    for id in list(database.names(name))[:60]:
        stored = database.stored(name, id)
        assert enter(database, table, stored, show(database, table, stored), id) == (stored, {})


def test_whatever_a_reference_can_point_to_has_a_name_of_its_own(desk):
    for name in {field.to for table in tables().values() for field in table.fields.values() if field.to}:
        names = [shown.casefold() for shown in desk.database.names(name).values()]
        assert len(set(names)) == len(names), name


def test_priority_follows_from_impact_and_urgency(desk):
    combinations = {(row["impact"][0], row["urgency"][0], row["priority"][0]) for row in desk.database.rows("incident")}
    assert combinations == {(str(i), str(u), str(i + u - 1)) for i in (1, 2, 3) for u in (1, 2, 3)}


def test_copies_share_nothing(desk):
    duplicate = desk.copy()
    duplicate.database.delete("incident", 1)
    assert desk.database.row("incident", 1)
    assert population(0).database.row("incident", 1)
    assert (len(duplicate.database.changes()), desk.database.changes()) == (1, [])


def test_what_is_put_back_is_no_change(desk):
    before = desk.database.stored("incident", 1)
    desk.database.update("incident", 1, {"description": "x"})
    desk.database.update("incident", 1, before)
    desk.database.delete("company", desk.add("company", name="Brief Limited")["id"])
    assert desk.database.changes() == []


def test_a_deleted_record_shows_as_deleted_in_references_and_leaves_its_id_unused(desk):
    gone = desk.add("company", name="Gone Limited")["id"]
    incident = desk.add("incident", caller=1, short_description="x", company="Gone Limited")["id"]
    desk.database.delete("company", gone)
    desk.add("company", name="Next Limited")
    assert desk.database.row("incident", incident)["company"] == "(deleted)"


def test_an_end_state_is_saved_and_loaded(desk):
    fresh = desk.copy()
    desk.add("company", name="Ünïcode & Sons")
    desk.database.delete("request", 3)
    desk.remember("incident", Query(sort=(Key("state", True),)))
    desk.activity.messages.append("42")
    fresh.database.delete("problem", 1)
    fresh.load(desk.save())
    assert (fresh.database.changes(), fresh.activity) == (desk.database.changes(), desk.activity)
    assert [change.table for change in fresh.database.changes()] == ["company", "request", "requested_item"]


@pytest.mark.parametrize(
    ("field", "typed", "stored"),
    [
        ("cost", "$1,299.5", "1299.50"),
        ("cost", " 7 ", "7.00"),
        ("quantity", "007", "7"),
        ("purchase_date", "2024-02-29", "2024-02-29"),
        ("created", "2024-02-29T08:30", "2024-02-29 08:30:00"),
        ("comments", "a\r\nb\0 ", "a\nb"),
    ],
)
def test_a_value_is_stored_in_one_spelling(field, typed, stored):
    assert cleaned(tables()["hardware"].fields[field], typed) == stored


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("cost", "1.234"),
        ("cost", "1,5"),
        ("cost", "nan"),
        ("quantity", "²"),
        ("quantity", "9" * 40),
        ("purchase_date", "01/02/2024"),
        ("purchase_date", "2023-02-29"),
        ("created", "2024-01-01 08:00+02:00"),
        ("serial_number", "x" * 256),
    ],
)
def test_a_doubtful_value_is_refused_by_the_name_of_its_field(field, typed):
    declared = tables()["hardware"].fields[field]
    with pytest.raises(Invalid, match=declared.label):
        cleaned(declared, typed)


def test_any_query_survives_its_address():
    draw = random.Random(1)

    def condition():
        operator = draw.choice(list(OPERATORS))
        value = "".join(draw.choices("a:&=^%+ #?/'\"é$-", k=draw.randint(0, 8))).strip()
        return Condition(
            draw.choice(["caller", "state", "description"]), operator, "" if operator in WITHOUT_VALUE else value
        )

    for _ in range(300):
        groups = tuple(tuple(condition() for _ in range(draw.randint(1, 3))) for _ in range(draw.randint(0, 3)))
        keys = tuple(Key(name, draw.random() < 0.5) for name in draw.sample(INCIDENT.columns, draw.randint(0, 3)))
        assert Query.parse(INCIDENT, str(Query(groups, keys))) == Query(groups, keys)


def test_or_binds_to_the_condition_before_it(desk):
    query = Query.parse(INCIDENT, "where=state:is:new&or=state:is:Closed&where=assigned_to:empty:")
    rows = desk.database.rows("incident")
    wanted = [row["id"] for row in rows if row["state"] in ("New", "Closed") and not row["assigned_to"]]
    assert [row["id"] for row in query.select(desk.database, INCIDENT)] == wanted != []


def test_amounts_sort_and_compare_as_numbers(desk):
    table = tables()["catalog_item"]
    rows = Query.parse(table, "where=price:greater:99&sort=category&sort=-price").select(desk.database, table)
    keys = [(row["category"], -float(row["price"])) for row in rows]
    assert keys == sorted(keys)
    assert len(rows) == sum(float(row["price"]) > 99 for row in desk.database.rows("catalog_item"))


def test_each_question_finds_its_article_on_the_first_page(desk):
    rows, articles = desk.database.rows("article"), desk.population.articles
    assert len(articles) == 100
    for article in articles:
        assert len(set(article.questions)) == 10
        for question in article.questions:
            assert article.title in [row["title"] for row in knowledge.search(rows, question)[:10]], question


def test_there_are_ten_companies_that_look_different():
    companies = material("work/companies.yaml")
    assert [len({company[part] for company in companies}) for part in ("name", "bar", "accent", "logo")] == [10] * 4
