"""`--odyssey-rules` is enough to plan from: each instance is rebuilt from the instruction alone, and solved blind."""

import re

import pytest

from pytest_odyssey.arena.energy.instance import EnergyInstance
from pytest_odyssey.arena.energy.oracle import best_plan
from pytest_odyssey.arena.lights.instance import LightsInstance
from pytest_odyssey.arena.lights.oracle import shortest_solution
from pytest_odyssey.arena.repo.instance import RepoInstance
from pytest_odyssey.arena.repo.oracle import solve
from tests.arena.local_episode import LocalEpisode, tasks


def lights(episode):
    logic = dict(re.findall(r"^(B\d+): (.*)", episode.instruction, re.MULTILINE))
    for bulb in shortest_solution(LightsInstance(level=len(logic), custom_logic=logic).tables):
        episode.call("toggle", bulb=bulb)


def trade(episode):
    lines = re.findall(r"^(S\d+): (.*)", episode.instruction, re.MULTILINE)
    terms = {stock: re.findall(r"(\S+)\*(F\d+)", line) for stock, line in lines}
    while True:
        today = episode.observation.data
        prices = today["prices"]
        gains = {
            s: sum(float(weight) * today["news"][factor] for weight, factor in terms[s]) / prices[s] for s in terms
        }
        best = max(gains, key=gains.get)
        episode.call(
            "trade",
            sell=[{"stock": stock, "shares": held} for stock, held in today["positions"].items()],
            buy=[{"stock": best, "shares": int((today["value"] - 1) / (prices[best] + 0.01)) * (gains[best] > 0)}],
        )


def energy(episode):
    text, opening = episode.instruction, episode.observation.data
    rows = [list(map(float, row.split())) for row in re.findall(r"^\d+ ([\d. ]+)$", text, re.MULTILINE)]
    demand, budget, thermal, wind, solar = zip(*rows, strict=True)
    instance = EnergyInstance(
        **{key: opening[key] for key in ("target_stability", "target_carbon", "capacity", "prices")},
        horizon=len(rows),
        demand=demand,
        budget=budget,
        world={"eff_thermal": thermal, "eff_wind": wind, "eff_solar": solar},
        initial_rated={name: float(start) for name, start in re.findall(r"(\w+): up to .* set to ([\d.]+)", text)},
    )
    for commands in best_plan(instance, reserve=0.5):
        episode.call("dispatch", **commands._asdict())


class RepoReader:
    def __init__(self, text):
        tables = "packages version_requires_python version_dependencies version_conflicts side_effects api_surface"
        self.written = written = {key: {} for key in [*tables.split(), "symbol_requires", "scripts"]}
        for name, priority, body in re.findall(r"^(\w+), priority (\w+)((?:\n  .*)+)", text, re.MULTILINE):
            versions = dict(re.findall(r"\n  (\S+): (.*)", body))
            written["packages"][name] = {"versions": list(versions), "priority": priority}
            for version, facts in versions.items():
                for fact in facts.split("; "):
                    self.note(name, version, fact)
        for path, calls, imports in re.findall(r"^  (\S+\.py): calls (.*); imports (.*)", text, re.MULTILINE):
            written["scripts"][path] = {"calls": self.calls(calls), "imports": re.findall(r"pkg\d+", imports)}
        written["python_versions"] = re.search(r"^Python: (.*)", text, re.MULTILINE)[1].split(", ")
        written["entrypoints"] = re.search(r"run\.py runs (.*)", text)[1].split(", ")
        written["consistency_rules"] = [
            {
                "type": f"same_{major or 'minor'}_with_anchor",
                "anchor": anchor,
                "packages": names.split(", "),
                "error": "",
            }
            for names, major, anchor in re.findall(
                r"where installed, (.*) must have the (major)? ?version of (\w+)", text
            )
        ]
        written["hidden_rules"] = [
            {"when": self.ranges(when), "scope": scope.split(", "), "error": ""}
            for when, scope in re.findall(r"having (.*) installed breaks (.*)\.", text)
        ]

    def note(self, name, version, fact):
        ranges = self.ranges(fact)
        if fact.startswith("needs Python"):
            table, value = "version_requires_python", re.search(r"([<>=!]+)(.*)", fact).groups()
        elif fact.startswith("depends on"):
            table, value = "version_dependencies", ranges
        elif fact.startswith("conflicts with"):
            table, value = "version_conflicts", [[other, *bounds[0], ""] for other, bounds in ranges]
        elif fact.startswith("side effects"):
            table = "side_effects"
            value = [[kind, *each] for kind, each in zip(re.findall(r"(\w+) pkg", fact), ranges, strict=True)]
        else:
            table, value = "symbol_requires", self.calls(fact)
        self.written[table].setdefault(name, {})[version] = value

    def ranges(self, text):
        return [[name, re.findall(r"([<>=!]+)([\d.]+)", rest)] for name, rest in re.findall(r"(pkg\d+)(\S*)", text)]

    def calls(self, text):
        """Each is of a made-up symbol, which only the listed versions export."""
        calls = []
        for provider, versions in re.findall(r"(\w+) \[(.*?)\]", text):
            surfaces = self.written["api_surface"].setdefault(provider, {})
            for version in versions.split():
                surfaces.setdefault(version, {"modules": ["m"], "exports": {"m": []}})["exports"]["m"].append(versions)
            calls.append({"provider": provider, "module": "m", "symbol": versions})
        return calls


def repo(episode):
    for command in solve(RepoInstance(**RepoReader(episode.instruction).written)):
        assert episode.act(command).ok


@pytest.mark.parametrize("planner", [lights, trade, energy, repo])
@pytest.mark.parametrize("suite", ["arena_lite", "odysseyarena"])
def test_the_rules_are_enough_to_plan_from(request, suite, planner):
    data = str(request.getfixturevalue("shared") / "data/odyssey-arena") if suite == "odysseyarena" else None
    for number in (6, 17, 28):
        spec = tasks(suite, data=data)[f"{planner.__name__}-{number:02}"].build()
        assert LocalEpisode(spec, rules=True).play(planner).passed()
        assert not set(spec.rules.splitlines()) & set(LocalEpisode(spec).episode.instruction.splitlines()) - {""}
