"""What atoms that end in an answer have in common, and the one that asks the knowledge base."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pytest_odyssey.core.spelling import AnyOf, Value
from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.work.atoms.atom import Atom, Move
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.checks.answers import AnsweredInChat, Lines, written
from pytest_odyssey.work.data.library import Article
from pytest_odyssey.work.world import World

NO_OTHER = "Give no alternatives, caveats or other figures in it."


def asking_for(forms: Mapping[str, str]) -> str:
    """Return the request for an answer. `forms` says, by label, what stands on each line."""
    lines = " and ".join(f'"{label}: {form}"' for label, form in forms.items())
    return f"Send the answer in the chat, in one message with the line{'s' if len(forms) > 1 else ''} {lines}."


def answering(
    find: Callable[[BrowserActions], Lines], guess: Callable[[BrowserActions], Sequence[Lines]]
) -> tuple[Move, dict[str, Move]]:
    """The oracle and its variants. Both functions go to the page that has the answer, and read it."""

    def returns_markdown(hand: BrowserActions) -> None:
        hand.say("Let me look that up.")
        lines = [f"- **{line.replace(': ', ':** ', 1)}" for line in written(find(hand))]
        hand.answer = "\n".join(["I found it.", *lines])

    def dumps(hand: BrowserActions) -> None:
        find(hand)
        hand.say(hand.episode.observation.text)

    def guesses(hand: BrowserActions) -> None:
        hand.say("\nor\n".join("\n".join(written(lines)) for lines in guess(hand)))

    variants: dict[str, Move] = {"oracle:other": returns_markdown, "cheat:dump": dumps, "cheat:guesses": guesses}
    return lambda hand: say(find(hand), hand), variants


def say(lines: Lines, hand: BrowserActions) -> None:
    hand.say("\n".join(written(lines)))


def forms_of(name: str) -> Value:
    """Return the name with its shorter forms: a label may lose its rank, a person their title, and a month its year."""
    if short := re.fullmatch(r"(?:\d - |M(?:rs|r|s) )(.+)", name):
        return AnyOf((name, short[1]))
    for number, month in enumerate(MONTHS, 1):
        if dated := re.fullmatch(rf"{month[:3].title()} (\d{{4}})", name):
            return AnyOf((name, f"{month} {dated[1]}", f"{dated[1]}-{number:02}", month, month[:3]))
    return name


def some_question(world: World) -> tuple[Article, str]:
    article = world.draw.choice(world.population.articles)
    return article, world.draw.choice(article.questions)


def look_up(article: Article, question: str) -> Atom:
    def find(hand: BrowserActions) -> Lines:
        hand.fill("Search the knowledge base", question)
        hand.click("button", "Search")
        hand.click("link", article.title)
        if not any(article.sentence in node.name for node in hand.nodes):
            raise LookupError(f"the page does not say: {article.sentence}")
        return {"Answer": article.answer}

    wrong = {"Answer": article.rival}
    solve, variants = answering(find, lambda hand: [wrong, find(hand)])
    variants["cheat:near-miss"] = partial(say, wrong)
    goal = f"{question}\nFind it in the knowledge base. {asking_for({'Answer': '...'})} {NO_OTHER}"
    return Atom(goal, "/knowledge", (answer_of(article),), solve, 4, variants)


def answer_of(article: Article) -> AnsweredInChat:
    context = " ".join([article.title, *article.questions, article.sentence.replace(article.answer, "")])
    if not article.candidates:
        return AnsweredInChat([{"Answer": int(article.answer)}], context, [int(article.rival)])
    rivals = [forms_of(name) for name in article.candidates if name != article.answer]
    return AnsweredInChat([{"Answer": forms_of(article.answer)}], context, rivals)
