"""One entry of a task file's `evaluation` list, as a check."""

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
from pytest_odyssey.upstream.officebench.end_state import OriginalEndState, shown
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


@dataclass(frozen=True)
class OriginalCheck:
    function: str
    args: Json

    def evaluate(self, environment: Testbed) -> CheckResult:
        verdict, detail = self.verdict(environment.end_state())
        subjects = (self.args.get(name) for name in ("file", "result_file", "output_file", "username"))
        name = [self.function.removeprefix("evaluate_"), *(shown(str(each)) for each in subjects if each)]
        kind = _RULES[self.function][1] if self.function in _RULES else "exact"
        return CheckResult(" ".join(name), kind, verdict == "true", detail)

    def verdict(self, state: OriginalEndState) -> tuple[Verdict, str]:
        """With the reason. An error is an exception in the original, which fails the task as false does."""
        if self.function not in _RULES:
            return "error", f"There is no check function {self.function}, so nothing can pass."
        rule = _RULES[self.function][0]
        try:
            reason = rule(state, **dict(_arguments(rule).model_validate(self.args)))
        except pydantic.ValidationError as error:
            return "error", f"The check's args are faulty, so nothing can pass ({describe(error)})."
        except Unreadable as cause:
            return "error", str(cause)
        return ("true", "") if reason is None else ("false", reason)


@cache
def _arguments(rule: _Rule) -> type[pydantic.BaseModel]:
    """As in the original, args that a function does not know are ignored."""
    _state, *parameters = inspect.signature(rule).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
    }
    return pydantic.create_model(rule.__name__, **fields)
