import json
import random
from collections import Counter

from pytest_odyssey.core.task import Task
from pytest_odyssey.plugin.sampling import sample


def suite(name, sizes):
    return [
        Task(name, f"f{family}-{n}", 0, {"family": f"f{family}", "apps": 1 + (family % 4 > 0) + (family % 4 > 2)}, None)
        for family, size in enumerate(sizes)
        for n in range(size)
    ]


def test_a_sample_is_in_proportion_and_spread_over_families():
    chosen = sample(suite("big", [5] * 60) + suite("small", [5] * 20), 48)
    assert Counter((task.suite, task.tags["apps"]) for task in chosen) == {
        **{("big", apps): count for apps, count in ((1, 9), (2, 18), (3, 9))},
        **{("small", apps): count for apps, count in ((1, 3), (2, 6), (3, 3))},
    }
    assert len({(task.suite, task.tags["family"]) for task in chosen}) == 48


def test_small_families_get_their_share():
    chosen = sample(suite("uneven", [20] * 20 + [1] * 400), 80)
    assert 30 <= sum(int(task.tags["family"][1:]) >= 20 for task in chosen) <= 50


def test_a_sample_is_stable_in_any_order_and_holds_every_smaller_one():
    draw = random.Random(8)
    for _ in range(20):
        tasks = suite("a", draw.choices(range(1, 7), k=draw.randint(1, 30))) + suite("b", [3, 2])
        whole = sample(tasks, 1000)
        assert Counter(task.id for task in whole) == Counter(task.id for task in tasks)
        size = draw.randint(1, len(tasks))
        assert sample(draw.sample(tasks, len(tasks)), size) == whole[:size]


def test_a_sample_is_of_what_pytest_selected_with_all_its_trials(lab):
    lab.script("P" * 12).play("-m", "odyssey(apps=2)", "--odyssey-sample=3", "--odyssey-trials=2")
    assert sorted(Counter(lab.played).values()) == [2, 2, 2]
    assert {number % 2 for number in lab.played} == {1}


def test_merged_shards_equal_the_unsharded_run(lab, odyssey):
    def timeless():
        head = lab.head
        head["summary"]["desk"]["effort"]["seconds"] = 0
        results = [result | {"seconds": 0, "trace": len(lab.trace(result))} for result in lab.results()]
        return results, head["summary"], head["selection"], head["options"] | {"report": None}

    common = ("--odyssey-sample=5", "--odyssey-trials=2")
    lab.script("PFPPEFP").play(*common)
    whole = timeless()
    for shard in ("1/3", "2/3", "3/3"):
        lab.play(*common, f"--odyssey-shard={shard}")
    lab.runs += 1
    assert odyssey("merge", "run4", "run2", "run3", "--report", lab.folder)[0] == 0
    assert timeless() == whole
    assert (lab.folder / "index.html").exists()
    assert lab.script("P" * 7).resume(*common).ret == 1


def test_a_shard_with_no_task_is_still_a_shard(lab, odyssey):
    for shard in ("1/2", "2/2"):
        lab.script("P").play(f"--odyssey-shard={shard}")
    status, output, _ = odyssey("merge", "run1", "run2", "--json")
    assert (status, json.loads(output[output.index("{\n") :])["summary"]["desk"]["episodes"]) == (0, 1)


def test_small_suites_are_sampled_beside_large_ones():
    tasks = suite("neo", [5] * 60) + suite("plus", [5] * 60) + suite("mine", [3]) + suite("ours", [1] * 8)
    assert Counter(task.suite for task in sample(tasks, 30)).items() >= {("mine", 3), ("ours", 5)}
    assert len({task.suite for task in sample(tasks, 4)}) == 4


def test_a_users_small_suite_is_in_a_sample_with_the_shipped_ones(lab):
    lab.script("PPP").add_suite("neo")
    lab.add_suite("plus")
    chosen = lab.play("--odyssey-sample=30", "--collect-only", "-q").stdout.lines
    assert (sum("::" in line for line in chosen), sum(line.startswith("desk/") for line in chosen)) == (30, 3)
