"""A task's digest."""

from dataclasses import make_dataclass

from pytest_odyssey import Spec


def digest_with(name, fields, *values, tag="Wanted"):
    made = make_dataclass(name, fields, namespace={"tag": tag}, frozen=True)(*values)
    return Spec("Go.", {"part": made}, (made,), 5, dict).digest


def test_it_depends_on_no_name_of_a_class_or_a_field():
    assert digest_with("Cell", ["row", "text"], 1, "a") == digest_with("Field", ["number", "content"], 1, "a")


def test_a_field_that_is_appended_and_unused_changes_nothing():
    assert digest_with("Cell", ["row"], 1) == digest_with("Cell", ["row", "note"], 1, None)


def test_it_depends_on_each_value_its_place_and_the_tag():
    values = [(1, None), (None, 1), (1, 0), (1, 2), (2, 1)]
    digests = {digest_with("Cell", ["row", "column"], *pair, tag=tag) for pair in values for tag in "AB"}
    assert len(digests) == 10
