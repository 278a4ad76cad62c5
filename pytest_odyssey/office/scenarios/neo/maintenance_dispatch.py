"""A building's open repair tickets each go to the cheapest approved firm that has the trade and can come in time.

The user says how long a high-priority ticket may wait, and later changes that. The agent enters the firm and the cost
on the ticket sheet, and mails each firm its tickets.

Cases:
- insurance: a firm whose insurance has run out gets nothing.
- warranty: all work of one trade goes to one firm, at no cost.
- approval: tickets that cost more than a ceiling are held back, and mailed to an approver.
- two each: no firm gets more than two tickets.
- new rate: one firm has mailed a higher hourly rate than the approved list shows.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from collections import Counter
from dataclasses import astuple, dataclass, replace
from datetime import timedelta

from pytest_odyssey.office.authoring import (
    AnyOf,
    Content,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Quantity,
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
TRADES_OF_FIRMS = (
    ("Plumbing", "Heating"),
    ("Plumbing", "Electrical"),
    ("Electrical", "Heating"),
    ("Plumbing", "Heating"),
    ("Electrical",),
)
NORMAL_PRIORITY_DAYS = 5


@dataclass(frozen=True)
class Firm:
    """A firm is a contractor on the approved list. Its prices are in dollars."""

    name: str
    contact: Name
    trades: tuple[str, ...]
    call_out: int
    hourly: int
    response_days: int


@dataclass(frozen=True)
class Ticket:
    """A ticket is a reported fault. Its fields are the first columns of the ticket sheet."""

    code: str
    building: str
    fault: str
    trade: str
    hours: int
    priority: str
    status: str


@dataclass(frozen=True)
class RepairBid:
    """A bid is what one firm would charge for one ticket."""

    ticket: Ticket
    firm: Firm
    cost: int


@scenario(
    apps=("word", "excel", "email"),
    cases=("insurance", "warranty", "approval", "two each", "new rate"),
    lines_of_work=("premises", "buying"),
    opening=(
        "I get stopped on the stairs about {topic} every single day.",
        "It would be nice to have an answer for them.",
    ),
)
def maintenance_dispatch(world: World) -> Job:
    """Give each open ticket to the cheapest firm that has the trade and can come in time."""
    draw = world.draw
    case = world.case
    name, other_name = world.projects(2)
    matter = f"the {name} House repairs"
    building = f"{name} House"
    approver = world.person()

    # The workspace: the tickets, the approved list, and in one case a mail with a new rate.
    firms = _draw_firms(world)
    tickets = _draw_tickets(world, building, f"{other_name} House")
    header = ["Ticket", "Building", "Fault", "Trade", "Hours", "Priority", "Status", "Contractor", "Cost"]
    rows = [[*astuple(ticket), None, None] for ticket in tickets]
    sheet = world.table("data/facilities/tickets.xlsx", "Tickets", header, rows)
    special_firm = draw.choice(firms[2:])  # one of the slower three, which three of the cases are about
    _add_approved_list(world, firms, uninsured=special_firm if case == "insurance" else None)
    repriced_firm = replace(special_firm, hourly=special_firm.hourly + draw.integer(12, 25))
    if case == "new rate":
        world.mail(
            special_firm.contact,
            f"{special_firm.name}: our prices",
            f"With immediate effect we charge {money(repriced_firm.hourly)} an hour. The call-out fee stays as it is.",
        )

    # The chat.
    world.say(
        f"Give each *open* ticket in {matter} to the approved firm that's *cheapest for that ticket*, has the trade "
        "and can come in time."
    )
    old, new = draw.sample([1, 2, 3], 2)
    urgent_days = world.revised(
        old,
        new,
        first=f"For {matter}, the most days we can wait is *{old}* at high priority and *5* at normal.",
        then=f"The tenants and I have agreed new terms on {matter}: for high priority, the most days we can wait is "
        f"*{new}*.",
    )
    ceiling = draw.integer(350, 450, step=25)
    trade = draw.choice(special_firm.trades)  # the trade that is under warranty in the "warranty" case
    rules = {
        "insurance": f"A firm whose *insurance has run out* gets none of {matter}.",
        "warranty": (
            f"All *{trade.lower()}* work at {name} House is under warranty, so it goes to *{special_firm.name}* "
            "however slow they are, at a cost of *0*."
        ),
        "approval": (
            f"Any of {matter} costing over *{money(ceiling)}* is held back: leave its row alone, and mail "
            f"*{approver}* a line for each, with its number and cost."
        ),
        "two each": f"No firm gets more than *two* of {matter}. Hand them out in *ticket number order*.",
        "new rate": (
            f"Price {matter} with any *new rate* a contractor has mailed me. Don't edit the approved list, though."
        ),
    }
    world.say(rules[case])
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

    # The right answer.
    open_tickets = [ticket for ticket in tickets if ticket.building == building and ticket.status == "Open"]

    def winning_bids(case: str | None) -> list[RepairBid]:
        bidders = list(firms)
        if case == "new rate":
            bidders[firms.index(special_firm)] = repriced_firm
        elif case == "insurance":
            bidders.remove(special_firm)
        winners: list[RepairBid] = []
        for ticket in open_tickets:
            if case == "two each":
                tickets_won = Counter(bid.firm for bid in winners)
                bidders = [firm for firm in bidders if tickets_won[firm] < 2]
            if case == "warranty" and ticket.trade == trade:
                winners.append(RepairBid(ticket, special_firm, cost=0))
            elif cheapest := _cheapest_bid(world, ticket, bidders, urgent_days):
                winners.append(cheapest)
        return winners

    winners = winning_bids(case)
    held_back = []
    if case == "approval":
        held_back = [bid for bid in winners if bid.cost > ceiling]
        world.require(1 <= len(held_back) <= 2)  # the ceiling stops some work, but most goes out
    else:
        world.require(winners != winning_bids(case=None))  # the case's rule changes an award
    awarded = [bid for bid in winners if bid not in held_back]

    # The checks.
    contractors = {tickets.index(bid.ticket): bid.firm.name for bid in awarded}
    costs = {tickets.index(bid.ticket): bid.cost for bid in awarded}
    checks: list[OfficeCheck] = [
        sheet.gets("the contractors are entered", "Contractor", contractors),
        sheet.gets("the costs are entered", "Cost", costs),
    ]
    for firm in firms:
        own_bids = [bid for bid in awarded if bid.firm.name == firm.name]
        if own_bids:
            checks.append(_mail_check(firm.contact, own_bids, tickets, may_mention=firm.name, is_held_back=False))
    if held_back:
        checks.append(_mail_check(approver, held_back, tickets, may_mention=dollars(ceiling), is_held_back=True))
    return Job(request=f"[Please hand out|Go ahead and assign|Time to dispatch] {matter}.", topic=matter, checks=checks)


def _draw_firms(world: World) -> list[Firm]:
    """Draw five firms. The first two come within a day, and between them have every trade."""
    draw = world.draw
    names = world.companies(5)
    response_days = [1, 1, *draw.shuffled([2, 3, 5])]
    firms = []
    for name, trades, days in zip(names, TRADES_OF_FIRMS, response_days, strict=True):
        contact = world.person()
        call_out = draw.integer(30, 140, step=5)
        hourly = draw.integer(42, 70) + 30 // days  # a quicker firm charges more
        firms.append(Firm(name, contact, trades, call_out, hourly, days))
    return firms


def _draw_tickets(world: World, building: str, other_building: str) -> list[Ticket]:
    """Draw ten tickets, of which six are open and in the right building."""
    draw = world.draw
    all_faults = []
    for trade, faults_of_trade in FAULTS.items():
        all_faults += [(fault, trade) for fault in faults_of_trade]
    faults = draw.sample(all_faults, 10)
    states = [(building, "Open")] * 6 + [(building, "On hold"), (building, "Withdrawn")]
    states = draw.shuffled(states + [(other_building, "Open")] * 2)

    tickets = []
    for code, (fault, trade), (place, status) in zip(world.codes("MT", 10), faults, states, strict=True):
        hours = draw.integer(1, 7)
        priority = draw.choice(["High", "Normal"])
        tickets.append(Ticket(code, place, fault, trade, hours, priority, status))
    return tickets


def _add_approved_list(world: World, firms: list[Firm], uninsured: Firm | None) -> None:
    draw = world.draw
    insured_until = {}
    for firm in firms:
        days_left = -draw.integer(3, 30) if firm is uninsured else draw.integer(20, 300)
        insured_until[firm] = world.today + timedelta(days=days_left)
    columns = ("Firm", "Contact", "Trades", "Call-out", "Per hour", "Comes within (days)", "Insured until")
    rows = []
    for firm in draw.shuffled(firms):
        prices = (money(firm.call_out), money(firm.hourly))
        rows.append((firm.name, firm.contact, ", ".join(firm.trades), *prices, firm.response_days, insured_until[firm]))
    terms = "Every ticket is charged separately: the call-out fee, plus its hours at the hourly rate."
    world.document(
        "data/facilities/approved_contractors.docx", [Heading("Approved contractors"), Table([columns, *rows]), terms]
    )


def _cheapest_bid(world: World, ticket: Ticket, firms: list[Firm], urgent_days: int) -> RepairBid | None:
    """Return the lowest bid among the firms that have the trade and can come in time."""
    days_allowed = urgent_days if ticket.priority == "High" else NORMAL_PRIORITY_DAYS
    able = [firm for firm in firms if ticket.trade in firm.trades and firm.response_days <= days_allowed]
    bids = [RepairBid(ticket, firm, firm.call_out + firm.hourly * ticket.hours) for firm in able]
    costs = [bid.cost for bid in bids]
    world.require(costs and costs.count(min(costs)) == 1)  # some firm can do the work, and none ties with it
    # There may be no bid where `require` is switched off, as when the scenario is rerun without the revision.
    return min(bids, key=lambda bid: bid.cost, default=None)


def _mail_check(
    reader: Name, bids: list[RepairBid], tickets: list[Ticket], may_mention: str | Quantity, *, is_held_back: bool
) -> Sent:
    """Return the check that the reader is mailed these tickets with their costs, and no other ticket."""
    own = [bid.ticket for bid in bids]
    free = AnyOf((0, "no charge", "no cost", "free"))
    words = "repair ticket job work order attend carry handle dispatch house cost under warranty plumbing electrical"
    words += " held hold back approval approve awaiting limit over costing" if is_held_back else " assign allocated"
    content = Content(
        rows=[(bid.ticket.code, dollars(bid.cost) if bid.cost else free) for bid in bids],
        columns=("Ticket", "Cost"),
        omits=[ticket.code for ticket in tickets if ticket not in own],
        allowed_extras=[may_mention, *(ticket.fault for ticket in own)],
        allowed_words=words,
        misleading=() if is_held_back else ("held back", "on hold", "hold back", "days"),
    )
    return Sent(f"{reader} has the tickets", [reader], content, subject="Repairs")
