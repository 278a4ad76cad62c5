from dataclasses import astuple, dataclass, replace
from datetime import timedelta

from pytest_odyssey.office.authoring import (
    AnyOf,
    Content,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Sent,
    Table,
    World,
    day,
    dollars,
    money,
    scenario,
)

FAULTS = {
    "Plumbing": ("Leaking cistern", "Blocked drain", "No water in kitchen", "Dripping valve"),
    "Electrical": ("Dead sockets", "Flickering lights", "Tripping fuse", "Broken door buzzer"),
    "Heating": ("Cold radiators", "Noisy boiler", "Stuck thermostat", "Low boiler pressure"),
}
SKILLS = (
    ("Plumbing", "Heating"),
    ("Plumbing", "Electrical"),
    ("Electrical", "Heating"),
    ("Plumbing", "Heating"),
    ("Electrical",),
)


@dataclass(frozen=True)
class Firm:
    name: str
    contact: Name
    trades: tuple[str, ...]
    call_out: int
    hourly: int
    response: int


@dataclass(frozen=True)
class Ticket:
    code: str
    building: str
    fault: str
    trade: str
    hours: int
    priority: str
    status: str


@scenario(apps=("word", "excel", "email"), cases=("insurance", "warranty", "approval", "two each", "new rate"))
def maintenance_dispatch(world: World) -> Job:
    """Give each open ticket to the cheapest firm that has the trade and can come in time."""
    draw, case = world.draw, world.case
    name, other_name = world.projects(2)
    matter, boss = f"the {name} House repairs", world.person()
    firms = [
        Firm(firm, world.person(), trades, draw.integer(30, 140, 5), draw.integer(42, 70) + 30 // response, response)
        for firm, trades, response in zip(world.companies(5), SKILLS, [1, 1, *draw.shuffled([2, 3, 5])], strict=True)
    ]
    faults = draw.sample([(fault, trade) for trade, some in FAULTS.items() for fault in some], 10)
    kinds = draw.shuffled(
        [(name, "Open")] * 6 + [(name, "On hold"), (name, "Withdrawn"), (other_name, "Open"), (other_name, "Open")]
    )
    tickets = [
        Ticket(code, f"{building} House", *fault, draw.integer(1, 7), draw.choice(["High", "Normal"]), status)
        for code, fault, (building, status) in zip(world.codes("MT", 10), faults, kinds, strict=True)
    ]
    header = ["Ticket", "Building", "Fault", "Trade", "Hours", "Priority", "Status", "Contractor", "Cost"]
    sheet = world.table(
        "data/facilities/tickets.xlsx", "Tickets", header, [[*astuple(each), None, None] for each in tickets]
    )
    odd = draw.choice(firms[2:])
    insured = {
        each: world.today
        + timedelta(-draw.integer(3, 30) if each is odd and case == "insurance" else draw.integer(20, 300))
        for each in firms
    }
    columns = ("Firm", "Contact", "Trades", "Call-out", "Per hour", "Comes within (days)", "Insured until")
    rows = [
        (
            each.name,
            each.contact,
            ", ".join(each.trades),
            money(each.call_out),
            money(each.hourly),
            each.response,
            insured[each],
        )
        for each in draw.shuffled(firms)
    ]
    terms = "Every ticket is charged separately: the call-out fee, plus its hours at the hourly rate."
    world.document(
        "data/facilities/approved_contractors.docx", [Heading("Approved contractors"), Table([columns, *rows]), terms]
    )
    dearer = replace(odd, hourly=odd.hourly + draw.integer(12, 25))
    if case == "new rate":
        world.mail(
            odd.contact,
            f"{odd.name}: our prices",
            f"With immediate effect we charge {money(dearer.hourly)} an hour. The call-out fee stays as it is.",
        )

    world.say(
        f"Give each *open* ticket in {matter} to the approved firm that's *cheapest for that ticket*, has the trade "
        "and can come in time."
    )
    old, new = draw.sample([1, 2, 3], 2)
    urgent = world.revised(
        old,
        new,
        first=f"For {matter}, the most days we can wait is *{old}* at high priority and *5* at normal.",
        then=f"The tenants and I have agreed new terms on {matter}: for high priority, the most days we can wait is "
        f"*{new}*.",
    )
    ceiling, trade = draw.integer(350, 450, 25), draw.choice(odd.trades)
    world.say(
        {
            "insurance": f"A firm whose *insurance has run out* gets none of {matter}.",
            "warranty": (
                f"All *{trade.lower()}* work at {name} House is under warranty, so it goes to *{odd.name}* however "
                "slow they are, at a cost of *0*."
            ),
            "approval": (
                f"Any of {matter} costing over *{money(ceiling)}* is held back: leave its row alone, and mail "
                f"*{boss}* a line for each, with its number and cost."
            ),
            "two each": f"No firm gets more than *two* of {matter}. Hand them out in *ticket number order*.",
            "new rate": (
                f"Price {matter} with any *new rate* a contractor has mailed me. Don't edit the approved list, though."
            ),
        }[case]
    )
    world.say(
        f"Fill in *Contractor and Cost* on the ticket sheet for {matter} that you hand out, and change nothing else "
        "there."
    )
    world.say(
        f"Each firm with work from {matter} gets one mail to its contact: a line for each of its tickets, with "
        "*the number and cost*, and no other ticket."
    )
    world.aside(
        f"{other_name} House is the landlord's problem until {day(world.workday(25))}, and they always use their own "
        "handyman."
    )

    def awarded(rule: str) -> list[tuple[Ticket, Firm, int]]:
        priced = [dearer if rule == "new rate" and each is odd else each for each in firms]
        priced = [each for each in priced if not (rule == "insurance" and each is odd)]
        jobs: list[tuple[Ticket, Firm, int]] = []
        for ticket in [each for each, kind in zip(tickets, kinds, strict=True) if kind == (name, "Open")]:
            able = [each for each in priced if rule != "two each" or sum(firm is each for _, firm, _ in jobs) < 2]
            bids = [(0, odd)] if rule == "warranty" and ticket.trade == trade else _bids(ticket, able, urgent)
            world.require(bids and len({cost for cost, _ in bids[:2]}) == len(bids[:2]))
            jobs += [(ticket, firm, cost) for cost, firm in bids[:1]]
        return jobs

    jobs = awarded(case)
    held = [each for each in jobs if case == "approval" and each[2] > ceiling]
    world.require(1 <= len(held) <= 2 if case == "approval" else jobs != awarded(""))
    jobs = [each for each in jobs if each not in held]
    checks: list[OfficeCheck] = [
        sheet.gets(
            "the contractors are entered", "Contractor", {tickets.index(each): firm.name for each, firm, _ in jobs}
        ),
        sheet.gets("the costs are entered", "Cost", {tickets.index(each): cost for each, _, cost in jobs}),
    ]
    readers = {firm.contact: [each for each in jobs if each[1].name == firm.name] for firm in firms} | {boss: held}
    checks += [
        _mail(reader, some, tickets, ceiling if reader == boss else 0) for reader, some in readers.items() if some
    ]
    return Job(request=f"[Please hand out|Go ahead and assign|Time to dispatch] {matter}.", topic=matter, checks=checks)


def _bids(ticket: Ticket, firms: list[Firm], urgent: int) -> list[tuple[int, Firm]]:
    limit = urgent if ticket.priority == "High" else 5
    able = [each for each in firms if ticket.trade in each.trades and each.response <= limit]
    return sorted(((each.call_out + each.hourly * ticket.hours, each) for each in able), key=lambda bid: bid[0])


def _mail(reader: Name, jobs: list[tuple[Ticket, Firm, int]], tickets: list[Ticket], ceiling: int) -> Sent:
    """With a `ceiling`, it is the mail about the tickets that were held back."""
    own = [ticket for ticket, _, _ in jobs]
    free = AnyOf((0, "no charge", "no cost", "free"))
    content = Content(
        rows=[(ticket.code, dollars(cost) if cost else free) for ticket, _, cost in jobs],
        columns=("Ticket", "Cost"),
        omits=[ticket.code for ticket in tickets if ticket not in own],
        extras=[dollars(ceiling) if ceiling else jobs[0][1].name, *(ticket.fault for ticket in own)],
        words="repair ticket job work order assign assigned allocated attend carry handle maintenance "
        "dispatch house held back approval awaiting limit cost under warranty",
    )
    return Sent(f"{reader} has the tickets", [reader], content, "Repairs")
