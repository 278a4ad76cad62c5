"""Reading BrowserGym's action text."""

import contextlib
import random

import pytest

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.step import Call
from pytest_odyssey.work.actions import parse_action
from pytest_odyssey.work.tools import TOOLS


def parse(text):
    return parse_action(text, TOOLS)


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        ("click('12')", "click", {"bid": "12"}),
        (
            'click("12", "right", modifiers=["Shift"])',
            "click",
            {"bid": "12", "button": "right", "modifiers": ["Shift"]},
        ),
        ("scroll(0, -200.5)", "scroll", {"delta_x": 0, "delta_y": -200.5}),
        ("go_back()", "go_back", {}),
        ("select_option(bid='3', options=('a',))", "select_option", {"bid": "3", "options": ["a"]}),
        ("I'll click (the button) now.\n```python\nclick(\n  '7',\n)\n```", "click", {"bid": "7"}),
        ("Next is click('7').\n<action>click('7')</action>", "click", {"bid": "7"}),
        ("# click('1')\nhover('2')  # it's there", "hover", {"bid": "2"}),
        ("fill('1', \"then click('2') :)\")", "fill", {"bid": "1", "value": "then click('2') :)"}),
        ("send_msg_to_user('''it's\n42''')", "send_msg_to_user", {"text": "it's\n42"}),
        (r"fill('1', 'C:\dir')", "fill", {"bid": "1", "value": "C:\\dir"}),
    ],
)
def test_a_call_is_found_in_the_text(text, tool, arguments):
    assert parse(text) == Call(tool, arguments)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no action"),
        ("page.click('1')", "no action"),
        ("click('1", "not closed"),
        ("click(button_one)", "cannot be read"),
        ("click(b'1')", "cannot be read"),
        ("click(*['1'])", "cannot be read"),
        ("hover('1', '2')", "too many"),
        ("hover('1', bid='2')", "too many"),
        ("click('1')\nclick('2')", "this has 2"),
        ("click(" + "[" * 5000 + ")", "cannot be read"),
        ("click(" * 8000, "not closed"),
        ("click('" * 7000, "cannot be read|not closed"),
        ("x" * 50_001, "at most 50,000"),
    ],
    ids=lambda text: text[:24],
)
def test_anything_else_is_refused_with_the_reason(text, message):
    with pytest.raises(ActionError, match=message):
        parse(text)


def test_code_is_never_run(tmp_path):
    with pytest.raises(ActionError):
        parse(f"click(open({str(tmp_path / 'ran')!r}, 'w'))")
    assert list(tmp_path.iterdir()) == []


def test_any_text_survives_being_written_as_python_writes_it():
    draw = random.Random(2)
    pieces = [*"'\"\\()#,\n\té😀 ", "click('1')", '"""', "'''"]
    for _ in range(500):
        value = "".join(draw.choices(pieces, k=draw.randint(0, 12)))
        assert parse(f"So:\nfill('5', {value!r})") == Call("fill", {"bid": "5", "value": value})


def test_junk_raises_nothing_but_a_refusal():
    draw = random.Random(3)
    pieces = [
        *"'\"\\()[]{}#,=*\n\0-1x.:",
        "click(",
        "fill(",
        "noop()",
        "bid",
        "lambda ",
        "\ud800",
        "1e999",
        " for x in x",
    ]
    read = 0
    for _ in range(5000):
        with contextlib.suppress(ActionError):
            read += bool(parse("".join(draw.choices(pieces, k=draw.randint(1, 10)))))
    assert read > 100


def test_the_tools_are_browsergyms_whole_set():
    assert {tool.name for tool in TOOLS} == {
        *("noop", "click", "dblclick", "hover", "focus", "clear", "fill", "select_option", "press", "drag_and_drop"),
        *("scroll", "send_msg_to_user", "goto", "go_back", "go_forward", "new_tab", "tab_close", "tab_focus"),
        "report_infeasible",
    }
