"""Writes JUnit XML: the properties that are added to pytest's own file, and a whole file for a stored run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.causes import diagnosis_labels
from pytest_odyssey.reporting.failure import check_lines, printable
from pytest_odyssey.reporting.grouping import by_suite
from pytest_odyssey.reporting.phrases import why

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def properties(result: Result) -> list[tuple[str, str]]:
    """Return the (name, value) properties of an episode's test case: its figures, its tags and its diagnoses."""
    figures = {
        "task": result.task,
        "trial": result.trial,
        "outcome": result.outcome,
        "reason": result.reason,
        "steps": result.steps,
        "cost": result.usage.cost,
    }
    pairs = list(figures.items())
    for tag, value in result.tags.items():
        is_taken = tag in figures or tag == "diagnosis"  # another property has that name
        pairs.append((f"tag_{tag}" if is_taken else tag, value))
    pairs += [("diagnosis", label) for label in diagnosis_labels(result)]
    return [(_xml_text(name), _xml_text(value)) for name, value in pairs if value is not None]


def document(results: Sequence[Result]) -> str:
    """Return a whole JUnit file. Pytest's own covers one session, and so only part of a resumed or merged run."""
    from xml.etree.ElementTree import Element, SubElement, tostring

    root = Element("testsuites")
    for suite, group in by_suite(results).items():
        outcomes = [result.outcome for result in group]
        suite_element = SubElement(
            root,
            "testsuite",
            tests=str(len(group)),
            failures=str(outcomes.count("failed")),
            errors=str(outcomes.count("error")),
            name=_xml_text(suite),
        )
        has_several_trials = any(result.trial > 1 for result in group)
        for result in group:
            _, _, name = result.task.partition("/")
            if has_several_trials:
                name += f"-trial{result.trial}"
            _add_test_case(suite_element, name, result)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_test_case(suite_element: "Element", name: str, result: Result) -> None:
    from xml.etree.ElementTree import SubElement

    case = SubElement(
        suite_element, "testcase", classname=_xml_text(result.suite), name=_xml_text(name), time=f"{result.seconds:.3f}"
    )
    properties_element = SubElement(case, "properties")
    for property_name, value in properties(result):
        SubElement(properties_element, "property", name=property_name, value=value)
    if not result.passed:
        kind = "failure" if result.outcome == "failed" else "error"
        problem = SubElement(case, kind, message=_xml_text(why(result)), type=str(result.reason))
        problem.text = _xml_text("\n".join([*check_lines(result.checks), result.detail]))


def _xml_text(value: object) -> str:
    """Return the value as text, with the characters that XML cannot hold written as escapes."""
    return printable(str(value)).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
