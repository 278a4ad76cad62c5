"""This module has the conditions on the cases that came before, whoever handled them.

A condition is a test that a rule makes of a case, such as an invoice. `@condition` takes its wording, where one must
look to test it (`Source`), and which way it argues (`Lean`). Each job fills in blanks such as {requester} with its own
words. A party is whom the case is about, such as a supplier. Each function's docstring is the reason that an office
would have for caring. `condition.py` has the details.
"""

from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition


@condition("it is the {party}'s first {case} that week", Source.EARLIER, Lean.COMFORT)
def partys_first_this_week(context: CaseContext) -> bool:
    """One a week is what we expect."""
    return not context.party_this_week


@condition("the {party} already has two or more {cases} that week", Source.EARLIER, Lean.CAUTION)
def partys_third_this_week(context: CaseContext) -> bool:
    """So many in a week may hide a double."""
    return len(context.party_this_week) >= 2


@condition("the {party} already has another {case} that day", Source.EARLIER, Lean.CAUTION)
def party_again_today(context: CaseContext) -> bool:
    """Two in a day may be one thing sent twice."""
    return any(other.party is context.party for other in context.today)


@condition("the {party} had no {case} earlier that day or on the working day before", Source.EARLIER, Lean.HASTE)
def party_was_quiet(context: CaseContext) -> bool:
    """Those who seldom ask are not kept waiting."""
    previous = context.party_previous
    return previous is None or context.case.day - previous.case.day > 1


@condition("the {amount} is higher than on the {party}'s previous {case}", Source.EARLIER, Lean.CAUTION)
def above_partys_previous(context: CaseContext) -> bool:
    """Figures that creep up are worth a look."""
    previous = context.party_previous
    return previous is not None and context.amount > previous.amount


@condition("the {amount} is more than twice that of the {party}'s previous {case}", Source.EARLIER, Lean.CAUTION)
def double_partys_previous(context: CaseContext) -> bool:
    """Such a jump may be a slip of the pen."""
    previous = context.party_previous
    return previous is not None and context.amount > 2 * previous.amount


@condition("the {party}'s previous {case} gave no {reference}", Source.EARLIER, Lean.CAUTION)
def partys_previous_unreferenced(context: CaseContext) -> bool:
    """It was let off once already."""
    previous = context.party_previous
    return previous is not None and not previous.case.reference


@condition("it came another way than the {party}'s previous {case}", Source.EARLIER, Lean.CAUTION)
def partys_channel_changed(context: CaseContext) -> bool:
    """A change of habit can mean an impostor."""
    previous = context.party_previous
    return previous is not None and previous.case.channel != context.case.channel


@condition("the {party}'s previous {case} was from the same department", Source.EARLIER, Lean.COMFORT)
def partys_previous_same_department(context: CaseContext) -> bool:
    """It carries on something that is under way."""
    previous = context.party_previous
    return previous is not None and previous.department == context.department


@condition("the {party}'s previous {case} had the same {site}", Source.EARLIER, Lean.CAUTION)
def partys_previous_same_site(context: CaseContext) -> bool:
    """It may be the same thing over again."""
    previous = context.party_previous
    return previous is not None and previous.case.site == context.case.site


@condition("the {party}'s previous {case} {alike}", Source.EARLIER, Lean.CAUTION)
def partys_previous_same_kind(context: CaseContext) -> bool:
    """The last one should have covered it."""
    previous = context.party_previous
    return previous is not None and bool(previous.case.kinds & context.case.kinds)


@condition("the note on the {party}'s previous {case} said that it was urgent", Source.EARLIER, Lean.HASTE)
def partys_previous_urgent(context: CaseContext) -> bool:
    """The rest of a rush job is rushed too."""
    previous = context.party_previous
    return previous is not None and previous.case.tone == "urgent"


@condition("the {party}'s previous {case} was over its {requester}'s limit", Source.EARLIER, Lean.CAUTION)
def partys_previous_over_limit(context: CaseContext) -> bool:
    """Whatever follows an overrun is watched."""
    previous = context.party_previous
    return previous is not None and previous.amount > previous.requester.limit


@condition("the {requester} has had an earlier {case} with the same {party}", Source.EARLIER, Lean.COMFORT)
def pair_known(context: CaseContext) -> bool:
    """They have dealt with each other before."""
    return any(other.party is context.party for other in context.of_requester)


@condition("the {requester} already has another {case} that day", Source.EARLIER, Lean.CAUTION)
def requester_again_today(context: CaseContext) -> bool:
    """A large thing may have been cut into small ones."""
    return any(other.requester is context.requester for other in context.today)


@condition("it is the {requester}'s first {case} that week", Source.EARLIER, Lean.HASTE)
def requesters_first_this_week(context: CaseContext) -> bool:
    """Everyone gets one quick turn a week."""
    return not context.requester_this_week


@condition("the {requester} already has two or more {cases} that week", Source.EARLIER, Lean.CAUTION)
def requesters_third_this_week(context: CaseContext) -> bool:
    """Heavy users are looked at."""
    return len(context.requester_this_week) >= 2


@condition("the note on the {requester}'s previous {case} said that it was urgent", Source.EARLIER, Lean.CAUTION)
def requesters_previous_urgent(context: CaseContext) -> bool:
    """Those who cry urgent are checked the next time."""
    previous = context.requester_previous
    return previous is not None and previous.case.tone == "urgent"


@condition(
    "the note on the {requester}'s previous {case} admitted that steps were skipped", Source.EARLIER, Lean.CAUTION
)
def requesters_previous_apology(context: CaseContext) -> bool:
    """They have been warned once."""
    previous = context.requester_previous
    return previous is not None and previous.case.tone == "apology"


@condition("the {requester}'s previous {case} was over their limit", Source.EARLIER, Lean.CAUTION)
def requesters_previous_over_limit(context: CaseContext) -> bool:
    """One overrun puts the next under watch."""
    previous = context.requester_previous
    return previous is not None and previous.amount > context.requester.limit


@condition("the {requester}'s previous {case} gave no {reference}", Source.EARLIER, Lean.CAUTION)
def requesters_previous_unreferenced(context: CaseContext) -> bool:
    """Their paperwork was short last time."""
    previous = context.requester_previous
    return previous is not None and not previous.case.reference


@condition("the {requester}'s previous {case} had the same {site}", Source.EARLIER, Lean.COMFORT)
def requesters_previous_same_site(context: CaseContext) -> bool:
    """It fits what they have been working on."""
    previous = context.requester_previous
    return previous is not None and previous.case.site == context.case.site


@condition("the {amount} is higher than on the {requester}'s previous {case}", Source.EARLIER, Lean.CAUTION)
def above_requesters_previous(context: CaseContext) -> bool:
    """People try a small one first."""
    previous = context.requester_previous
    return previous is not None and context.amount > previous.amount


@condition("the {requester}'s previous {case} {alike}", Source.EARLIER, Lean.HASTE)
def requesters_previous_same_kind(context: CaseContext) -> bool:
    """They have had to come back for it."""
    previous = context.requester_previous
    return previous is not None and bool(previous.case.kinds & context.case.kinds)


@condition("it is the first {case} from the {requester}'s department that day", Source.EARLIER, Lean.HASTE)
def departments_first_today(context: CaseContext) -> bool:
    """Each department gets one to the front of the queue."""
    return all(other.department != context.department for other in context.today)


@condition("there are already two or more {cases} with the same {site} that day", Source.EARLIER, Lean.CAUTION)
def sites_third_today(context: CaseContext) -> bool:
    """Something may be going on there."""
    same_site = [other for other in context.today if other.case.site == context.case.site]
    return len(same_site) >= 2


@condition("one of its items was already on another {case} that week", Source.EARLIER, Lean.CAUTION, needs="lines")
def same_thing_this_week(context: CaseContext) -> bool:
    """Two people may have asked for one thing."""
    items = {line.words for line in context.case.lines}
    for other in context.this_week:
        for line in other.case.lines:
            if line.words in items:
                return True
    return False
