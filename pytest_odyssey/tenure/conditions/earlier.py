"""Conditions on the cases that came before, whoever handled them."""

from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition


@condition("it is the {party}'s first {case} that week", Source.EARLIER, Lean.COMFORT)
def partys_first_this_week(it: Context) -> bool:
    """One a week is what we expect."""
    return not it.party_this_week


@condition("the {party} already has two or more {cases} that week", Source.EARLIER, Lean.CAUTION)
def partys_third_this_week(it: Context) -> bool:
    """So many in a week may hide a double."""
    return len(it.party_this_week) >= 2


@condition("the {party} already has another {case} that day", Source.EARLIER, Lean.CAUTION)
def party_again_today(it: Context) -> bool:
    """Two in a day may be one thing sent twice."""
    return any(other.party is it.party for other in it.today)


@condition("the {party} had no {case} earlier that day or on the working day before", Source.EARLIER, Lean.HASTE)
def party_was_quiet(it: Context) -> bool:
    """Those who seldom ask are not kept waiting."""
    previous = it.party_previous
    return previous is None or it.case.day - previous.case.day > 1


@condition("the {amount} is higher than on the {party}'s previous {case}", Source.EARLIER, Lean.CAUTION)
def above_partys_previous(it: Context) -> bool:
    """Figures that creep up are worth a look."""
    previous = it.party_previous
    return previous is not None and it.amount > previous.amount


@condition("the {amount} is more than twice that of the {party}'s previous {case}", Source.EARLIER, Lean.CAUTION)
def double_partys_previous(it: Context) -> bool:
    """Such a jump may be a slip of the pen."""
    previous = it.party_previous
    return previous is not None and it.amount > 2 * previous.amount


@condition("the {party}'s previous {case} gave no {reference}", Source.EARLIER, Lean.CAUTION)
def partys_previous_unreferenced(it: Context) -> bool:
    """It was let off once already."""
    previous = it.party_previous
    return previous is not None and not previous.case.reference


@condition("it came another way than the {party}'s previous {case}", Source.EARLIER, Lean.CAUTION)
def partys_channel_changed(it: Context) -> bool:
    """A change of habit can mean an impostor."""
    previous = it.party_previous
    return previous is not None and previous.case.channel != it.case.channel


@condition("the {party}'s previous {case} was from the same department", Source.EARLIER, Lean.COMFORT)
def partys_previous_same_department(it: Context) -> bool:
    """It carries on something that is under way."""
    previous = it.party_previous
    return previous is not None and previous.department == it.department


@condition("the {party}'s previous {case} had the same {site}", Source.EARLIER, Lean.CAUTION)
def partys_previous_same_site(it: Context) -> bool:
    """It may be the same thing over again."""
    previous = it.party_previous
    return previous is not None and previous.case.site == it.case.site


@condition("the {party}'s previous {case} {alike}", Source.EARLIER, Lean.CAUTION)
def partys_previous_same_kind(it: Context) -> bool:
    """The last one should have covered it."""
    previous = it.party_previous
    return previous is not None and bool(previous.case.kinds & it.case.kinds)


@condition("the note on the {party}'s previous {case} said that it was urgent", Source.EARLIER, Lean.HASTE)
def partys_previous_urgent(it: Context) -> bool:
    """The rest of a rush job is rushed too."""
    previous = it.party_previous
    return previous is not None and previous.case.tone == "urgent"


@condition("the {party}'s previous {case} was over its {requester}'s limit", Source.EARLIER, Lean.CAUTION)
def partys_previous_over_limit(it: Context) -> bool:
    """Whatever follows an overrun is watched."""
    previous = it.party_previous
    return previous is not None and previous.amount > previous.requester.limit


@condition("the {requester} has had an earlier {case} with the same {party}", Source.EARLIER, Lean.COMFORT)
def pair_known(it: Context) -> bool:
    """They have dealt with each other before."""
    return any(other.party is it.party for other in it.of_requester)


@condition("the {requester} already has another {case} that day", Source.EARLIER, Lean.CAUTION)
def requester_again_today(it: Context) -> bool:
    """A large thing may have been cut into small ones."""
    return any(other.requester is it.requester for other in it.today)


@condition("it is the {requester}'s first {case} that week", Source.EARLIER, Lean.HASTE)
def requesters_first_this_week(it: Context) -> bool:
    """Everyone gets one quick turn a week."""
    return not it.requester_this_week


@condition("the {requester} already has two or more {cases} that week", Source.EARLIER, Lean.CAUTION)
def requesters_third_this_week(it: Context) -> bool:
    """Heavy users are looked at."""
    return len(it.requester_this_week) >= 2


@condition("the note on the {requester}'s previous {case} said that it was urgent", Source.EARLIER, Lean.CAUTION)
def requesters_previous_urgent(it: Context) -> bool:
    """Those who cry urgent are checked the next time."""
    previous = it.requester_previous
    return previous is not None and previous.case.tone == "urgent"


@condition(
    "the note on the {requester}'s previous {case} admitted that steps were skipped", Source.EARLIER, Lean.CAUTION
)
def requesters_previous_apology(it: Context) -> bool:
    """They have been warned once."""
    previous = it.requester_previous
    return previous is not None and previous.case.tone == "apology"


@condition("the {requester}'s previous {case} was over their limit", Source.EARLIER, Lean.CAUTION)
def requesters_previous_over_limit(it: Context) -> bool:
    """One overrun puts the next under watch."""
    previous = it.requester_previous
    return previous is not None and previous.amount > it.requester.limit


@condition("the {requester}'s previous {case} gave no {reference}", Source.EARLIER, Lean.CAUTION)
def requesters_previous_unreferenced(it: Context) -> bool:
    """Their paperwork was short last time."""
    previous = it.requester_previous
    return previous is not None and not previous.case.reference


@condition("the {requester}'s previous {case} had the same {site}", Source.EARLIER, Lean.COMFORT)
def requesters_previous_same_site(it: Context) -> bool:
    """It fits what they have been working on."""
    previous = it.requester_previous
    return previous is not None and previous.case.site == it.case.site


@condition("the {amount} is higher than on the {requester}'s previous {case}", Source.EARLIER, Lean.CAUTION)
def above_requesters_previous(it: Context) -> bool:
    """People try a small one first."""
    previous = it.requester_previous
    return previous is not None and it.amount > previous.amount


@condition("the {requester}'s previous {case} {alike}", Source.EARLIER, Lean.HASTE)
def requesters_previous_same_kind(it: Context) -> bool:
    """They have had to come back for it."""
    previous = it.requester_previous
    return previous is not None and bool(previous.case.kinds & it.case.kinds)


@condition("it is the first {case} from the {requester}'s department that day", Source.EARLIER, Lean.HASTE)
def departments_first_today(it: Context) -> bool:
    """Each department gets one to the front of the queue."""
    return all(other.department != it.department for other in it.today)


@condition("there are already two or more {cases} with the same {site} that day", Source.EARLIER, Lean.CAUTION)
def sites_third_today(it: Context) -> bool:
    """Something may be going on there."""
    return sum(other.case.site == it.case.site for other in it.today) >= 2


@condition("one of its items was already on another {case} that week", Source.EARLIER, Lean.CAUTION, needs="lines")
def same_thing_this_week(it: Context) -> bool:
    """Two people may have asked for one thing."""
    things = {line.words for line in it.case.lines}
    return any(line.words in things for other in it.this_week for line in other.case.lines)
