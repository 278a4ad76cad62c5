"""This module has what all atoms that end in an answer share, and the atom that asks about the knowledge base.

An atom is one small job on the service desk, with its checks and the scripts that do it. The oracle's script is the
model solution. Among the other scripts, the variants, an `oracle:NAME` must pass and a `cheat:NAME` must fail. A rival
is a plausible wrong answer.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pytest_odyssey.core.spelling import AnyOf, Value
from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.work.atoms.atom import Atom, Script
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.checks.answers import AnsweredInChat, Lines, written
from pytest_odyssey.work.data.knowledge import Article

# A name after a rank or a title, as in "3 - Moderate" and "Mrs Everleigh".
_WITH_PREFIX = re.compile(r"(?:\d - |M(?:rs|r|s) )(?P<name>.+)")


def asking_for(forms: Mapping[str, str]) -> str:
    """Return the words that ask for an answer. `forms` says what follows each label, as {"Count": "N"} does."""
    lines = " and ".join(f'"{label}: {form}"' for label, form in forms.items())
    noun = "lines" if len(forms) > 1 else "line"
    return f"Send the answer in the chat, in one message with the {noun} {lines}. Add no other remarks or figures."


def answering(
    find_answer: Callable[[BrowserActions], Lines], find_guesses: Callable[[BrowserActions], Sequence[Lines]]
) -> tuple[Script, dict[str, Script]]:
    """Return the oracle's script and the variants for an atom that ends in an answer.

    Both functions go to the page that has the answer. One returns the right answer, and the other several candidates.
    """

    def send_answer(browser: BrowserActions) -> None:
        say(find_answer(browser), browser)

    def return_in_markdown(browser: BrowserActions) -> None:
        browser.say("Let me look that up.")
        lines = []
        for line in written(find_answer(browser)):
            label, _, value = line.partition(": ")
            lines.append(f"- **{label}:** {value}")
        browser.answer = "\n".join(lines)

    def send_whole_page(browser: BrowserActions) -> None:
        find_answer(browser)
        browser.say(browser.episode.observation.text)

    def send_every_guess(browser: BrowserActions) -> None:
        guesses = ["\n".join(written(lines)) for lines in find_guesses(browser)]
        browser.say("\nor\n".join(guesses))

    variants: dict[str, Script] = {
        "oracle:other": return_in_markdown,
        "cheat:dump": send_whole_page,
        "cheat:guesses": send_every_guess,
    }
    return send_answer, variants


def say(lines: Lines, browser: BrowserActions) -> None:
    """Send these lines in one chat message."""
    browser.say("\n".join(written(lines)))


def forms_of(name: str) -> Value:
    """Return the name with its shorter forms: a label may lose its rank, a person their title, and a month its year."""
    if match := _WITH_PREFIX.fullmatch(name):
        return AnyOf((name, match["name"]))
    for number, month in enumerate(MONTHS, 1):
        abbreviation = month[:3]
        if match := re.fullmatch(rf"{abbreviation.title()} (\d{{4}})", name):  # as in "Dec 2024"
            year = match[1]
            return AnyOf((name, f"{month} {year}", f"{year}-{number:02}", month, abbreviation))
    return name


def look_up(article: Article, question: str) -> Atom:
    """Return the job of answering a question from one article of the knowledge base."""

    def find_answer(browser: BrowserActions) -> Lines:
        browser.fill("Search the knowledge base", question)
        browser.click("button", "Search")
        browser.click("link", article.title)
        if not any(article.sentence in node.name for node in browser.nodes):
            raise LookupError(f"the page does not say: {article.sentence}")
        return {"Answer": article.answer}

    wrong = {"Answer": article.rival}
    solve, variants = answering(find_answer, lambda browser: [wrong, find_answer(browser)])
    variants["cheat:near-miss"] = partial(say, wrong)
    goal = f"{question}\nFind it in the knowledge base. {asking_for({'Answer': '...'})}"
    return Atom(goal, "/knowledge", (answer_of(article),), solve, steps=4, variants=variants)


def answer_of(article: Article) -> AnsweredInChat:
    """Return the check of the answer to any of the article's questions."""
    context = " ".join([article.title, *article.questions, article.sentence.replace(article.answer, "")])
    if not article.candidates:  # the answer is a number
        return AnsweredInChat([{"Answer": int(article.answer)}], context, [int(article.rival)])
    rivals = [forms_of(name) for name in article.candidates if name != article.answer]
    return AnsweredInChat([{"Answer": forms_of(article.answer)}], context, rivals)
