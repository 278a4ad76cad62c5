"""`--agent replay:RUN`: the steps of a recorded run, made again in today's environment and judged by today's checks."""

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Briefing, Link
from pytest_odyssey.core.errors import NotApplicable, OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.seed import is_secret, keyed, shown
from pytest_odyssey.core.step import Step
from pytest_odyssey.core.task import Spec
from pytest_odyssey.runs.episodes import setting
from pytest_odyssey.runs.run import Run


class Replay:
    """It runs in the worker, since it runs nobody's code."""

    def __init__(self, path: str, options: Options) -> None:
        self._name = f"--agent replay:{path}"
        if not path.strip():
            raise OdysseyError(f"{self._name} wants a run folder after the colon")
        try:
            run = Run.read(path)
        except OdysseyError as mistake:
            raise OdysseyError(f"--agent replay:{mistake}") from None
        if not run.folder:
            raise OdysseyError(f"{self._name}: wanted the whole run folder, which has the traces")
        if run.results and all(result.seed != shown(options.seed) for result in run.results):
            seed = run.results[0].seed
            made_with = "a secret seed, and not this one" if is_secret(seed) else f"--odyssey-seed {seed}"
            raise OdysseyError(f"{self._name}: it was run with {made_with}; pass the same")
        self._seed = options.seed
        self._run = Run(run.path.absolute(), run.head, run.results)
        self._results = {result.key: run.in_full(result) for result in run.results}

    def start(self) -> None:
        pass

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        result = self._results.get((briefing.task_id, briefing.trial))
        if result is None:
            raise NotApplicable(f"the replayed run did not select {briefing.task_id}, trial {briefing.trial}")
        stored = self._run.episode(result)
        if stored is None:  # an error and not a skip, which would raise the pass rate
            return Ending(reason="environment", detail=f"the replayed run has no trace of it. {result.detail}".strip())
        try:
            steps, details = stored.steps(), stored.details()
            answer, closing_logs = details["answer"], details["closing_logs"]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise OdysseyError(f"{self._name}: {stored.folder} is damaged ({type(error).__name__}: {error})") from None
        # Its checks may have changed, or only the way in which digests are made.
        if result.digest != keyed(spec.digest, self._seed) and details.get("setting") != setting(spec):
            raise OdysseyError(f"{self._name}: {result.task} is no longer the task that was recorded; deselect it")
        turns = details.get("turns") or [{"after_step": 0, "answer": answer}]
        if briefing.turn > len(turns):
            return Ending(reason=result.reason or "checks", detail=result.detail)
        turn, later = turns[briefing.turn - 1], turns[briefing.turn :]
        _repeat(steps[turn["after_step"] : later[0]["after_step"] if later else None], link)
        if later:
            return Ending(turn["answer"])
        for text in closing_logs:
            link.log(text)
        return Ending(answer, result.reason or "checks", result.detail)

    def close(self) -> None:
        pass


def _repeat(steps: list[Step], link: Link) -> None:
    differs = False
    for step in steps:
        for text in step.logs:
            link.log(text)
        seen, then = link.step(_request(step)), step.observation
        if not differs and (seen.text, seen.ok, seen.done) != (then.text, then.ok, then.done):
            differs = True
            link.log(f"Step {step.number} is the first to come out otherwise than in the replayed run.")
        if seen.done:
            break


def _request(step: Step) -> Json:
    """A trace cannot hold arguments that were no JSON. What it has in their place must not be made as a call."""
    request: Json = {"tool": step.call.tool} if step.call and step.text is None else {}
    if step.observation.code == "unsendable":
        return request | {"unsendable": step.observation.data.get("cause", "it was no JSON")}
    if step.call and request and step.observation.code == "unstorable":
        return request | {"arguments": step.call.arguments | {"unstorable": float("nan")}}
    return request | ({"arguments": step.call.arguments} if step.call and request else {"text": step.text or ""})
