"""In these workflows, somebody joins the company and gets a laptop, or leaves it and gives the laptop back.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up the protocol: an article of rules, whose `terms` are
drawn for each task.
"""

from pytest_odyssey.work.atoms.wording import bullets
from pytest_odyssey.work.data.entry import show
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.workflows import (
    Workflow,
    World,
    create_record,
    delete_records,
    edit_record,
    order_item,
    search_list,
    workflow,
)
from pytest_odyssey.work.workflows.families.set_up import LAPTOP
from pytest_odyssey.work.workflows.protocols import shipped

_SEPARATORS = {"a dot": ".", "an underscore": "_", "a hyphen": "-"}
_PERSONAL_FIELDS = ("first_name", "last_name", "title", "department", "location", "email")


@workflow("memorization", longest=35)
def onboarding(world: World) -> Workflow:
    """The agent creates a user, orders a laptop, and records it as that user's."""
    protocol = shipped(world, "onboarding")
    users = tables()["user"]
    invented = show(world.database, users, world.inventor.record("user", fullness=1))
    person = {name: invented[name] for name in _PERSONAL_FIELDS}

    # The term is in the protocol's words, such as ["last name", "a dot", "first name"].
    first_part, separator, second_part = protocol.terms["login"]
    names = {"first name": person["first_name"], "last name": person["last_name"]}
    login = f"{names[first_part]}{_SEPARATORS[separator]}{names[second_part]}".lower()

    asset_tag = world.inventor.record("hardware")["asset_tag"]
    laptop = {
        **LAPTOP,
        "asset_tag": asset_tag,
        "assigned_to": f"{person['first_name']} {person['last_name']}",
        "state": protocol.terms["state"],
        "cost_centre": protocol.terms["centre"],
    }
    details = bullets(f'{users.fields[name].label}: "{value}"' for name, value in person.items())
    return Workflow(
        title="Onboard a new starter",
        atoms=[
            create_record("user", {"user_id": login} | person),
            order_item(world, LAPTOP["model"], quantity=1, options={}),
            create_record("hardware", laptop),
        ],
        ticket=(
            f'Somebody joins us next week. The asset tag of their laptop will be "{asset_tag}". Their details:{details}'
        ),
        protocol=protocol,
    )


@workflow("memorization", longest=22)
def offboarding(world: World) -> Workflow:
    """The agent puts a leaver's laptop back in stock, and deletes their user. A namesake has the same laptop."""
    protocol = shipped(world, "offboarding")
    [leaver] = world.colleagues(1)
    namesake = world.namesake(leaver)
    laptops = {}
    for user in world.draw.shuffled([leaver, namesake]):
        laptops[user["id"]] = world.invent(
            "hardware", **LAPTOP, state="In use", assigned_to=user["id"], location="Lisbon Harbour"
        )
    return_to_stock = edit_record(
        "hardware",
        laptops[leaver["id"]],
        assigned_to="",
        state="In stock",
        substate=protocol.terms["substate"],
        location=protocol.terms["depot"],
    )
    return Workflow(
        title="Offboard a leaver",
        atoms=[
            search_list("hardware", "assigned_to", leaver["name"]),
            return_to_stock.saying(f"That is their laptop. {protocol.says('stock')}"),
            search_list("user", "name", leaver["name"]),
            delete_records("user", [leaver]),
        ],
        ticket=f"{leaver['name']} has left the company.",
        protocol=protocol,
    )
