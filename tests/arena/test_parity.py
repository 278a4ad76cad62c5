"""Episodes recorded from the original's own code, replayed step for step."""

import json
import re

import pytest

from tests.arena.local_episode import LocalEpisode, tasks


@pytest.fixture(scope="module")
def originals(shared):
    return shared / "data/odyssey-arena"


def replays(originals, family, wanted):
    """Each recorded episode that leans on no defect, with a fresh episode of ours."""
    recorded = [json.loads(line) for line in (originals / f"traces/{family}.jsonl").read_text().splitlines()]
    recorded = [episode for episode in recorded if "quirk" not in episode]
    assert len(recorded) == wanted
    specs = {}
    for episode in recorded:
        name = f"{family}-{episode['instance']:02}"
        if name not in specs:
            specs[name] = tasks("odysseyarena", data=str(originals))[name].build()
        yield episode, LocalEpisode(specs[name], max_steps=1000)


def near(value, tolerance=1e-5):
    return pytest.approx(value, abs=tolerance, rel=0)


def test_lights(originals):
    for episode, game in replays(originals, "lights", 60):
        for step in episode["steps"]:
            observation = game.act(step["action"])
            outcome = "toggled" if observation.ok else "refused" if "did not flip" in observation.text else "invalid"
            bulbs = "".join(str(int(lit)) for lit in observation.data["bulbs"])
            assert (outcome, bulbs, observation.done) == (step["outcome"], step["bulbs"], step["done"]), episode["id"]
        assert game.passed() == episode["final"]["success"]


def test_trade(originals):
    for episode, game in replays(originals, "trade", 40):
        portfolio = game.world.portfolio
        for step in episode["steps"]:
            observation = game.act(step["action"])
            assert (observation.data["day"], observation.done) == (step["day"], step["done"]), episode["id"]
            assert ("not JSON" in observation.text) == (step["outcome"] == "invalid")
            assert list(observation.data["positions"].values()) == step["positions"]
            assert [portfolio.cash, *portfolio.prices.values()] == near([step["cash"], *step["prices"]])
            assert observation.data["value"] == near(step["reward"], 0.011)
        assert game.result().metrics["profit_rate"] == near(episode["final"]["profit_rate"])


def test_energy(originals):
    for episode, game in replays(originals, "energy", 68):
        grid = game.world.grid
        for step in episode["steps"]:
            observation = game.act(step["action"])
            last = grid.last_report
            verdicts = {"short": last.short, "over": last.over, "streak": grid.broken_streak, "done": observation.done}
            assert verdicts | {"reward": grid.margin > 0} == {key: step[key] for key in (*verdicts, "reward")}
            figures = [*last.output, last.flow, grid.charge, last.cost, grid.stability, grid.carbon]
            wanted = [*step["actual"], step["charge"], step["cost"], step["stability"], step["carbon"]]
            assert figures == near(wanted), episode["id"]
        final = episode["final"]
        assert (game.passed(), grid.day) == (final["success"], final["days"])
        assert grid.collapsed == (final["end"] == "collapse")


def test_repo(originals):
    for episode, game in replays(originals, "repo", 68):
        state, written = {}, game.spec.world
        for step in episode["steps"]:
            observation = game.act(step["action"])
            state = step.get("state", state)
            found = game.world.last_output.label, game.world.state_data(), observation.done
            assert found == (step["outcome"], state, step["done"]), (episode["id"], step)
            for key in ("script", "package", "other", "module", "symbol", "keyword", "caller"):
                assert (step.get(key) or "") in observation.text, (episode["id"], step, observation.text)
            if "caller" in step:
                assert ("called by" in observation.text) == bool(step["caller"])
            if "reported" in step:
                assert sorted(re.findall(r"pkg\d+", observation.text.partition("Also changed")[2])) == sorted(
                    step["reported"]
                )
            if "missing" in step:
                assert re.findall(r"pkg\d+", observation.text)[1:] == step["missing"]
            if "rule" in step:
                rules = written["hidden_rules" if step["outcome"] == "hidden_rule" else "consistency_rules"]
                assert observation.text.endswith(rules[step["rule"]]["error"])
        assert game.passed() == episode["final"]["success"]
