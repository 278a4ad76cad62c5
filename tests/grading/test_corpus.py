"""The checks on text, against a sample of the corpus on which they were developed."""

from pathlib import Path

import pytest

from benchmarks import verdicts

CORPUS = verdicts.read(Path(verdicts.__file__).with_name("corpus") / "development.jsonl")


@pytest.mark.parametrize("label", ["right", "wrong"])
def test_nearly_every_case_gets_its_label(label):
    """One case in 37, which falls on every scenario and on every voice in turn."""
    cases = [case for case in CORPUS if case["label"] == label][::37]
    misjudged = [case for case in cases if bool(verdicts.failures(case)) == (label == "right")]
    assert len(cases) > 80
    assert len(misjudged) <= 2, misjudged


def test_a_title_may_use_the_words_in_which_the_user_first_brought_up_the_job():
    task = {"task": "plus/extract-speakers-5", "piece": "written-1"}
    _, spec = verdicts.built(task["task"], 0)
    lines = "\n".join(spec.checks[0].wanted_text.written_out())
    assert verdicts.failures(task | {"text": f"# Speakers for the sound crew\n{lines}"}) == []
    assert verdicts.failures(task | {"text": f"# Speakers for the film crew\n{lines}"}) != []
