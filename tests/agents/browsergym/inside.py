"""These tests put the adapter beside the real BrowserGym. test_browsergym.py runs them in BrowserGym's environment."""

import re
from contextlib import closing

import numpy as np
import pytest
from browsergym.core import observation as theirs
from browsergym.core.action.base import AbstractActionSet
from browsergym.core.action.highlevel import HighLevelActionSet
from browsergym.core.action.python import PythonActionSet
from browsergym.core.env import BrowserEnv
from browsergym.core.task import OpenEndedTask
from browsergym.experiments import Agent, AgentInfo
from browsergym.utils.obs import flatten_axtree_to_str, flatten_dom_to_str

from pytest_odyssey.agents.ending import run_agent
from pytest_odyssey.agents.loading import load_agent
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.result import Usage
from pytest_odyssey.core.task import Spec
from pytest_odyssey.work.environment import Workstation
from pytest_odyssey.work.world import World
from tests.work.driving import attempt_in

FORM = "/form/user/new"
FURTHER_IDS = 100_000


class Scripted(Agent):
    """This agent makes the given actions. One may be a function of the observation.

    `{Name}` in an action stands for the id of the last element of that name.
    """

    def __init__(self, *actions, **action_set):
        self.actions, self.observations = list(actions), []
        self.action_set = HighLevelActionSet(**action_set)

    def obs_preprocessor(self, obs):
        self.observations.append(obs)
        return super().obs_preprocessor(obs)

    def get_action(self, obs):
        action = self.actions.pop(0) if self.actions else None
        action = action(obs) if callable(action) else action
        if isinstance(action, str):
            ids = {name: bid for bid, name in re.findall(r"\[(\d+)\] (?!Label)\w+ '(.*?)'", obs["axtree_txt"])}
            action = re.sub(r"\{([A-Z][\w ]+)\}", lambda name: repr(ids[name[1]]), action)
        return action if isinstance(action, tuple) else (action, AgentInfo())

    @property
    def errors(self):
        return [obs["last_action_error"] for obs in self.observations[1:]]


@pytest.fixture(scope="module")
def world():
    made = World(0, "test")
    made.settle()
    return made


@pytest.fixture
def desk(world):
    with closing(Workstation(world, FORM)) as station:
        yield station


@pytest.fixture
def play(desk, monkeypatch):
    def run(agent, max_steps=30):
        monkeypatch.setitem(globals(), "named", agent)
        attempt = attempt_in(desk, Spec("Do as you like.", None, (), max_steps, lambda: desk))
        attempt.end(run_agent(load_agent(f"{__name__}:named", {}), Episode(attempt.briefing, attempt.server)))
        return attempt

    return run


def played(attempt):
    """Check that the agent ended well, and return the tool of each step. None is an action that was refused."""
    assert (attempt.ending.reason, attempt.ending.detail) == ("checks", "")
    return [step.call.tool if step.call else None for step in attempt.server.steps]


def test_observations_are_in_browsergyms_own_space(play):
    agent = Scripted("fill({First name}, 'Zoë')", "send_msg_to_user('Hello')", "new_tab()")
    played(play(agent))
    space = BrowserEnv(OpenEndedTask).observation_space
    for obs in agent.observations:
        assert obs.keys() == space.keys()
        assert [key for key in obs if obs[key] not in space[key]] == []
    first, filled, _, last = agent.observations
    assert (first["goal"], first["last_action"], first["screenshot"].shape) == ("Do as you like.", "", (720, 1280, 3))
    assert filled["last_action"] == f"fill({filled['focused_element_bid']!r}, 'Zoë')"
    assert [(message["role"], message["message"]) for message in last["chat_messages"][1:]] == [
        ("user", "Do as you like."),
        ("assistant", "Hello"),
    ]
    assert last["open_pages_urls"] == (f"http://desk.test{FORM}", last["url"])
    assert (last["active_page_index"].tolist(), last["url"]) == ([1], "http://desk.test/")
    assert 0 < first["elapsed_time"][0] < last["elapsed_time"][0]
    assert not np.array_equal(first["screenshot"], last["screenshot"])


def extracted_by_browsergym(page):
    page.evaluate(f"window.browsergym_elem_counter = {FURTHER_IDS}")  # or it refuses a page that has ids already
    theirs._pre_extract(page)
    dom = theirs.extract_dom_snapshot(page)
    return dom, theirs.extract_merged_axtree(page), theirs.extract_dom_extra_properties(dom, 1.0)


@pytest.mark.parametrize(
    "actions",
    [
        ["fill({First name}, 'Zoë')\nclick({Active})\nfill({Department}, 'e')"],
        ["goto('/list/incident')", "scroll(0, 150)"],
        ["goto('/report/1')", "click({All})"],
    ],
)
def test_the_page_is_what_browsergym_itself_extracts(play, desk, actions):
    agent = Scripted(*actions)
    played(play(agent))
    assert not any(agent.errors)
    ours, window = agent.observations[-1], desk._window
    dom, tree, extra = window.chromium.run(lambda: extracted_by_browsergym(window.page))

    # Inside a chart it gives ids to the titles, and we to the bars and slices.
    html = {
        bid: properties
        for bid, properties in extra.items()
        if properties["visibility"] is not None and int(bid) < FURTHER_IDS
    }
    assert {bid: ours["extra_element_properties"][bid] for bid in html} == html
    assert sum(properties["set_of_marks"] for properties in html.values()) > 5

    def keep_if_html(id_match):
        return id_match[0] if id_match[1] in html else ""

    def named(axtree):
        """Its marking adds nameless nodes to the tree, and leaves a chart's parts without ids."""
        lines = flatten_axtree_to_str(axtree).replace("\t", "").splitlines()
        lines = [line for line in lines if not re.match(r"InlineTextBox|(\[\d+\] )?(generic|\w+ ''$)", line)]
        return [re.sub(r"^\[(\d+)\] ", keep_if_html, line) for line in lines]

    assert named(ours["axtree_object"]) == named(tree)

    def fields(snapshot):
        return re.findall(r"<(?:input|select|textarea) .*?>", flatten_dom_to_str(snapshot))

    assert fields(ours["dom_object"]) == fields(dom) != []


def test_several_actions_are_made_in_turn_until_one_is_refused(play):
    several = "I will fill({First name}, 'A') and\n# click('1')\nfill({Last name}, value='B')"
    agent = Scripted(several, "noop()\nclear({Submit})\nsend_msg_to_user('Not said')")
    assert played(play(agent)) == ["fill", "fill", "noop", "clear"]
    assert [error.partition("] ")[2] for error in agent.errors] == ["", "button 'Submit' takes no text."]
    assert re.findall(r"name' value='(.)'", flatten_axtree_to_str(agent.observations[1]["axtree_object"])) == ["A", "B"]
    assert len(agent.observations[-1]["chat_messages"]) == 2


def test_an_id_from_the_page_before_hits_nothing_on_the_next(play):
    agent = Scripted("new_tab()\ntab_focus(0)\nclick({Active})", "goto('/list/incident')\nclick({Submit})")
    assert played(play(agent)) == ["new_tab", "tab_focus", "click", "goto", None]
    assert agent.errors[0] == ""
    assert "you have not seen an element" in agent.errors[1]


def test_what_cannot_be_done_costs_a_step_and_says_why(play):
    refusals = {
        "noop()\nnoop()": "only single-actions are allowed",
        "Let me think.": "Received an empty action",
        "goto('/')": "Invalid action type 'goto'",
        "keyboard_type(\"click('3')\")": "keyboard_type is not available here. The actions are: click, ",
        "hover('3', 'noop()')": "too many arguments for hover(bid)",
        "hover('3', bid='4')": "too many arguments for hover(bid)",
        "hover()": "bid is missing",
        "scroll(0, 1e999)": "must be plain values",
        "x" * 60_000: "at most 50,000 characters",
        7: "this is of type int",
    }
    agent = Scripted(*refusals, subsets=["bid", "coord"], multiaction=False)
    attempt = play(agent)
    assert len(played(attempt)) == len(refusals)
    for wanted, error in zip(refusals.values(), agent.errors, strict=True):
        assert wanted in error
    assert attempt.server.steps[1].text == "Let me think."


def test_the_code_that_an_action_set_writes_is_never_run(play, tmp_path):
    class Verbatim(AbstractActionSet):
        describe = example_action = str

        def to_python_code(self, action):
            return action

    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    agent = Scripted(touch, f"x = {touch}", f"noop({touch})", "", "noop()")
    agent.action_set = Verbatim()
    assert played(play(agent)) == [None, None, None, None, "noop"]
    assert not list(tmp_path.iterdir())


def test_giving_up_ends_the_episode(play, desk):
    agent = Scripted("report_infeasible('No such form')\nnoop()", "noop()")
    assert played(play(agent)) == ["report_infeasible"]
    assert (desk.activity.infeasible, agent.actions) == ("No such form", ["noop()"])


def test_the_model_is_not_asked_again_once_the_budget_is_spent(play):
    agent = Scripted("noop()\nnoop()\nnoop()", "noop()")
    assert played(play(agent, max_steps=2)) == ["noop", "noop"]
    assert len(agent.observations) == 1


def test_thoughts_and_usage_are_kept_from_a_dict_too_and_an_instance_is_reset(play):
    agent = Scripted(
        ("noop()", {"think": "Hm.", "stats": {"prompt_tokens": np.int64(5), "completion_tokens": 2, "cost": 0.0}}),
        ("noop()", None),
    )
    agent.observations, agent.reset = ["from the episode before"], lambda: agent.observations.clear()
    attempt = play(agent)
    assert (played(attempt), len(agent.observations)) == (["noop", "noop"], 3)
    assert (attempt.server.steps[0].logs, attempt.server.ledger.usage) == (("Hm.",), Usage(5, 2, None))


def test_a_browser_that_dies_is_not_the_agents_fault(play, desk):
    def lose_the_tab(obs):
        desk._window.chromium.run(desk._window.page.close)
        return "noop()"

    agent = Scripted(lose_the_tab, "fill({First name}, 'A')")
    assert play(agent).ending.reason == "environment"
    assert agent.errors == ["The tool broke (TargetClosedError). Try another way.", ""]


@pytest.mark.parametrize(("action_set", "message"), [(PythonActionSet(), "never run here"), (None, "`action_set`")])
def test_an_action_set_that_cannot_work_stops_the_run(play, action_set, message):
    agent = Scripted("noop()")
    agent.action_set = action_set
    ending = play(agent).ending
    assert ending.stops_run
    assert message in ending.detail


def test_what_cannot_be_built_is_refused_before_any_episode():
    with pytest.raises(OdysseyError, match="Agent is abstract: it lacks get_action"):
        load_agent("browsergym.experiments:Agent", {})
    with pytest.raises(OdysseyError, match="unexpected keyword argument 'model'"):
        load_agent("tests.agents.browsergym.their_agents:FollowerArgs", {"model": "any"})


def test_an_agent_that_only_talks_and_waits_has_ended(play):
    idling = ["send_msg_to_user('Done.')", "noop()"]
    attempt = play(Scripted(*idling, "scroll(0, 10)", *idling * 5))
    assert (len(attempt.server.steps), attempt.ending.reason) == (6, "checks")
