"""This module turns one entry of a task file's `evaluation` list into a check.

"The original" is OfficeBench's own grader. A rule is our reimplementation of one of its check functions.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import pydantic

from pytest_odyssey.core.check import CheckResult, Kind
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.validation import describe
from pytest_odyssey.office.contents import Unreadable
from pytest_odyssey.upstream.officebench import rules
from pytest_odyssey.upstream.officebench.end_state import OriginalEndState, normal_path
from pytest_odyssey.upstream.officebench.testbed import Testbed

Verdict = Literal["true", "false", "error"]
_Rule = Callable[..., str | None]

_RULES: dict[str, tuple[_Rule, Kind]] = {
    "evaluate_calendar_no_overlap": (rules.calendar_no_overlap, "execution"),
    "evaluate_contain": (rules.contain, "fuzzy"),
    "evaluate_diff_contain_text": (rules.diff_contain_text, "fuzzy"),
    "evaluate_doc_contain": (rules.keyword_exist, "fuzzy"),
    "evaluate_exact_match": (rules.exact_match, "exact"),
    "evaluate_excel_cell_comparator": (rules.excel_cell_comparator, "execution"),
    "evaluate_excel_cell_value": (rules.excel_cell_value, "exact"),
    "evaluate_excel_sheet_exist": (rules.excel_sheet_exist, "exact"),
    "evaluate_file_contains_keywords": (rules.file_contains_keywords, "fuzzy"),
    "evaluate_file_exist": (rules.file_exist, "exact"),
    "evaluate_file_not_exist": (rules.file_not_exist, "exact"),
    "evaluate_keyword_exist": (rules.keyword_exist, "fuzzy"),
    "evaluate_not_contain": (rules.not_contain, "fuzzy"),
}
"""For each function that a task file may name: our rule, and the kind of check that it counts as."""
_SUBJECT_ARGS = ("file", "result_file", "output_file", "username")
"""The args that say what a check is about. They go into its name."""


@dataclass(frozen=True)
class OriginalCheck:
    """An original check names one of the original's check functions, and the arguments to give it."""

    function: str
    args: Json

    def evaluate(self, environment: Testbed) -> CheckResult:
        verdict, detail = self.verdict(environment.end_state())
        name = self.function.removeprefix("evaluate_")
        for arg in _SUBJECT_ARGS:
            if subject := self.args.get(arg):
                name += f" {normal_path(str(subject))}"
        kind: Kind = "exact"
        if self.function in _RULES:
            _, kind = _RULES[self.function]
        return CheckResult(name, kind, passed=verdict == "true", detail=detail)

    def verdict(self, state: OriginalEndState) -> tuple[Verdict, str]:
        """Return the verdict and its reason. "error" is an exception in the original, and fails as "false" does."""
        if self.function not in _RULES:
            return "error", f"There is no check function {self.function}, so nothing can pass."
        rule, _ = _RULES[self.function]
        try:
            arguments = _arguments_model(rule).model_validate(self.args)
            reason = rule(state, **dict(arguments))
        except pydantic.ValidationError as error:
            return "error", f"The check's args are faulty, so nothing can pass ({describe(error)})."
        except Unreadable as cause:
            return "error", str(cause)
        return ("true", "") if reason is None else ("false", reason)


@cache
def _arguments_model(rule: _Rule) -> type[pydantic.BaseModel]:
    """Return a model that validates a task file's args for the rule. As in the original, it ignores unknown ones."""
    _state, *parameters = inspect.signature(rule).parameters.values()
    fields: dict[str, Any] = {}
    for parameter in parameters:
        is_required = parameter.default is parameter.empty
        default = ... if is_required else parameter.default  # pydantic's mark for a required field
        fields[parameter.name] = (parameter.annotation, default)
    return pydantic.create_model(rule.__name__, **fields)
