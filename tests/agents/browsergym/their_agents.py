"""These agents are written as BrowserGym's users write them, and know nothing of this project."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from browsergym.core.action.highlevel import HighLevelActionSet
from browsergym.experiments import AbstractAgentArgs, Agent, AgentInfo
from browsergym.utils.obs import flatten_axtree_to_str, flatten_dom_to_str, overlay_som, prune_html


class Follower(Agent):
    """Makes the actions of an export, but finds each element for itself, by its role and name in BrowserGym's tree."""

    action_set = HighLevelActionSet("workarena++", multiaction=False, strict=True)

    def __init__(self, steps):
        self.steps = [json.loads(line) for line in Path(steps).read_text().splitlines()]
        self.made = 0

    def obs_preprocessor(self, obs):
        extra = obs["extra_element_properties"]
        return obs | {
            "axtree_txt": flatten_axtree_to_str(obs["axtree_object"], extra_properties=extra, with_clickable=True),
            "pruned_html": prune_html(flatten_dom_to_str(obs["dom_object"], extra_properties=extra, with_visible=True)),
            "screenshot_som": overlay_som(obs["screenshot"], extra),
        }

    def get_action(self, obs):
        assert obs["last_action_error"] == ""
        ahead = [step for step in self.steps if step["goal"] == obs["goal"]][self.made :]
        if not ahead:
            return None, AgentInfo(think="That was all.")
        self.made += 1
        if bid := ahead[0]["arguments"].get("bid"):
            named = re.search(rf"\[{bid}\] (\w+ '.*?')", ahead[0]["tree"])[1]
            assert bid in re.findall(rf"\[(\d+)\] {re.escape(named)}", obs["axtree_txt"]), named
            assert f'bid="{bid}"' in obs["pruned_html"]
        stats = {"input_tokens": 100, "output_tokens": 7, "cost": 0.25}
        return ahead[0]["action"], AgentInfo(think=f"Move {self.made}.", stats=stats)


@dataclass
class FollowerArgs(AbstractAgentArgs):
    steps: str = ""

    def prepare(self):
        self.note("prepare")

    def make_agent(self):
        self.note("make_agent")
        return Follower(self.steps)

    def close(self):
        self.note("close")

    def note(self, what):
        with Path("life.txt").open("a") as file:
            print(what, file=file)
