"""Episodes recorded from the original's own code, replayed step for step."""

import json
import re

import pytest

from tests.arena.table import Table, tasks


@pytest.fixture(scope="module")
def originals(shared):
    return shared / "data/odyssey-arena"


def replays(originals, family, wanted):
    """Each recorded episode that leans on no defect, with a fresh table for it."""
    recorded = [json.loads(line) for line in (originals / f"traces/{family}.jsonl").read_text().splitlines()]
    recorded = [episode for episode in recorded if "quirk" not in episode]
    assert len(recorded) == wanted
    specs = {}
    for episode in recorded:
        name = f"{family}-{episode['instance']:02}"
        if name not in specs:
            specs[name] = tasks("odysseyarena", data=str(originals))[name].build()
        yield episode, Table(specs[name], max_steps=1000)


def near(value, tolerance=1e-5):
    return pytest.approx(value, abs=tolerance, rel=0)


def test_lights(originals):
    for episode, table in replays(originals, "lights", 60):
        for step in episode["steps"]:
            seen = table.act(step["action"])
            outcome = "toggled" if seen.ok else "refused" if "did not flip" in seen.text else "invalid"
            bulbs = "".join(str(int(lit)) for lit in seen.data["bulbs"])
            assert (outcome, bulbs, seen.done) == (step["outcome"], step["bulbs"], step["done"]), episode["id"]
        assert table.passed() == episode["final"]["success"]


def test_trade(originals):
    for episode, table in replays(originals, "trade", 40):
        portfolio = table.world.portfolio
        for step in episode["steps"]:
            seen = table.act(step["action"])
            assert (seen.data["day"], seen.done) == (step["day"], step["done"]), episode["id"]
            assert ("not JSON" in seen.text) == (step["outcome"] == "invalid")
            assert list(seen.data["positions"].values()) == step["positions"]
            assert [portfolio.cash, *portfolio.prices.values()] == near([step["cash"], *step["prices"]])
            assert seen.data["value"] == near(step["reward"], 0.011)
        assert table.result().metrics["profit_rate"] == near(episode["final"]["profit_rate"])


def test_energy(originals):
    for episode, table in replays(originals, "energy", 68):
        grid = table.world.grid
        for step in episode["steps"]:
            seen = table.act(step["action"])
            last = grid.last_report
            verdicts = {"short": last.short, "over": last.over, "streak": grid.broken_streak, "done": seen.done}
            assert verdicts | {"reward": grid.margin > 0} == {key: step[key] for key in (*verdicts, "reward")}
            figures = [*last.output, last.flow, grid.charge, last.cost, grid.stability, grid.carbon]
            wanted = [*step["actual"], step["charge"], step["cost"], step["stability"], step["carbon"]]
            assert figures == near(wanted), episode["id"]
        final = episode["final"]
        assert (table.passed(), grid.day) == (final["success"], final["days"])
        assert grid.collapsed == (final["end"] == "collapse")


def test_repo(originals):
    for episode, table in replays(originals, "repo", 68):
        state, written = {}, table.spec.world
        for step in episode["steps"]:
            seen = table.act(step["action"])
            state = step.get("state", state)
            found = table.world.last_output.label, table.world.state_data(), seen.done
            assert found == (step["outcome"], state, step["done"]), (episode["id"], step)
            for key in ("script", "package", "other", "module", "symbol", "keyword", "caller"):
                assert (step.get(key) or "") in seen.text, (episode["id"], step, seen.text)
            if "caller" in step:
                assert ("called by" in seen.text) == bool(step["caller"])
            if "reported" in step:
                assert sorted(re.findall(r"pkg\d+", seen.text.partition("Also changed")[2])) == sorted(step["reported"])
            if "missing" in step:
                assert re.findall(r"pkg\d+", seen.text)[1:] == step["missing"]
            if "rule" in step:
                rules = written["hidden_rules" if step["outcome"] == "hidden_rule" else "consistency_rules"]
                assert seen.text.endswith(rules[step["rule"]]["error"])
        assert table.passed() == episode["final"]["success"]
