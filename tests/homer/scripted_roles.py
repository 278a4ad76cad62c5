"""Scripts every role of the generators, by what each is asked. It shows plumbing, never skill."""

import json
from dataclasses import dataclass, field

import yaml

from tests.scripted import call


@dataclass
class Story:
    """A story holds what the scripted roles say and do for one task."""

    mark: str
    """Words that only the full task has, by which a role recognises it."""
    request: str
    facts: list
    calls: list
    answer: str = "Done."
    task: str = ""
    checks: list = field(default_factory=list)

    @property
    def said(self):
        """Every statement of the facts. A fact that is corrected is a pair, and gives two."""
        statements = []
        for fact in self.facts:
            statements += fact if isinstance(fact, tuple) else [fact]
        return statements

    @property
    def hidden(self):
        """The facts as a writer's form has them."""
        pairs = (fact if isinstance(fact, tuple) else (None, fact) for fact in self.facts)
        return [{"text": text, "earlier": earlier} for earlier, text in pairs]


def days(said, count=5, exchanges=11):
    """Make a dialogue with one statement a day, among chat that holds no figure and no name."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    chat = [
        [{"user": f"The binder {one}q{other} is back.", "assistant": "Noted."} for other in letters[:exchanges]]
        for one in letters[:count]
    ]
    for at, text in enumerate(said):
        chat[at % count].insert(1, {"user": text.replace("*", ""), "assistant": "Got it."})
    return [{"exchanges": day} for day in chat]


def role_of(request):
    if "response_format" in request:
        return request["response_format"]["json_schema"]["name"]
    return "solver" if "excel_set_cell" in json.dumps(request["tools"]) else "surfer"


def material_of(request):
    return json.loads(request["messages"][1]["content"])


class ScriptedRoles:
    """This answers for every role, with a method each. To plant a fault, a test replaces that role's method."""

    def __init__(self, model, *stories):
        self.model = model
        self.stories = stories
        self.errands = [{"app": "excel", "question": "What is in the workbooks?"}]
        self.looks = []
        model.script(self.reply)

    def asked(self, role):
        return [request for request in self.model.requests if role_of(request) == role]

    def reply(self, request):
        role = role_of(request)
        if role in ("solver", "surfer"):
            turn = sum(message["role"] == "assistant" for message in request["messages"])
            moves = getattr(self, role)(request["messages"][1]["content"])
            return moves[min(turn, len(moves) - 1)]
        reply = getattr(self, role)(material_of(request))
        return json.dumps(reply) if isinstance(reply, dict) else reply

    def story(self, text):
        return next(story for story in self.stories if story.mark in text or story.request in text)

    def solver(self, text):
        story = self.story(text)
        knows = story.mark in text or all(fact.replace("*", "") in text for fact in story.said)
        return [*story.calls, story.answer] if knows else ["I do not know what you mean."]

    def surfer(self, text):
        return [*self.looks, "I have read them."]

    def writer(self, material):
        story = self.story(material["task"])
        return {"request": story.request, "facts": story.hidden, "days": days(story.said)}

    def dialogue_writer(self, material):
        return {"days": days(self.story(material["request"]).said)}

    def verifier(self, material):
        return {"passed": True, "feedback": ""}

    def judge(self, material):
        return {"reason": "It is all there.", "complete": True, "leaks": False}

    def orchestrator(self, material):
        ideas = [{"name": story.request, "sketch": story.mark, "files": []} for story in self.stories]
        plan = {"errands": [], "ideas": ideas} if material["reports"] else {"errands": self.errands, "ideas": []}
        return {"known": f"{len(material['reports'])} reports", "remaining": "the rest", **plan}

    def task_writer(self, material):
        story = self.story(material["idea"]["sketch"])
        return {"task": story.task, "checks": story.checks, "facts": story.hidden, "request": story.request}


REFUND = Story(
    "Refund Dana Roy",
    "Settle the Lisbon claim.",
    [
        "It was *Dana Roy* who went to Lisbon.",
        ("Lisbon refunds are capped at *$120*.", "The cap for Lisbon is *$100* after all."),
        "The Lisbon refund goes in the *claims* file.",
    ],
    [
        call("files_read", file_path="data/claims.csv"),
        call("files_write", file_path="data/claims.csv", contents="Name,Spent,Refund\nDana Roy,130,100\n"),
    ],
    task="Refund Dana Roy up to $100 in claims.csv.",
    checks=[
        {
            "type": "table",
            "path": "data/claims.csv",
            "header": ["Name", "Spent", "Refund"],
            "rows": [["Dana Roy", "130", "100"]],
        }
    ],
)
CLAIMS = "Name,Spent,Refund\nDana Roy,130,\n"


def write_task_file(path, **changes):
    """Write a task file for REFUND, with no facts."""
    fields = {"request": REFUND.task, "workspace": {"files": {"data/claims.csv": {"text": CLAIMS}}}}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(fields | {"checks": REFUND.checks} | changes), encoding="utf-8")
    return path


def snapshot(folder):
    return {path: (path.is_file() and path.read_bytes(), path.lstat().st_mtime_ns) for path in folder.rglob("*")}
