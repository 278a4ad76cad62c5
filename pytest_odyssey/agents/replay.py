"""`--agent replay:RUN` makes the steps of a recorded run again in today's environment, for today's checks to judge."""

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Briefing, Link
from pytest_odyssey.core.errors import NotApplicable, OdysseyError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.seed import is_secret, keyed, shown
from pytest_odyssey.core.step import Step
from pytest_odyssey.core.task import Spec
from pytest_odyssey.runs.episodes import setting
from pytest_odyssey.runs.run import Run


class Replay:
    """This driver repeats recorded steps. It runs nobody's code, so it needs no process of its own."""

    def __init__(self, path: str, options: Options) -> None:
        self._option = f"--agent replay:{path}"
        if not path.strip():
            raise OdysseyError(f"{self._option} wants a run folder after the colon")
        try:
            run = Run.read(path)
        except OdysseyError as error:  # its message starts with the path
            raise OdysseyError(f"--agent replay:{error}") from None
        if not run.folder:
            raise OdysseyError(f"{self._option}: wanted the whole run folder, which has the traces")
        if run.results and all(result.seed != shown(options.seed) for result in run.results):
            seed = run.results[0].seed
            made_with = "a secret seed, and not this one" if is_secret(seed) else f"--odyssey-seed {seed}"
            raise OdysseyError(f"{self._option}: it was run with {made_with}; pass the same")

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
        if stored is None:  # this is an error, since a skip would raise the pass rate
            return Ending(reason="environment", detail=f"the replayed run has no trace of it. {result.detail}".strip())
        try:
            steps = stored.steps()
            details = stored.details()
            answer = details["answer"]
            closing_logs = details["closing_logs"]
        except (OSError, ValueError, LookupError, TypeError) as error:
            cause = f"{type(error).__name__}: {error}"
            raise OdysseyError(f"{self._option}: {stored.folder} is damaged ({cause})") from None

        # The task's digest also changes with its checks, or with how digests are made, and neither spoils a replay.
        # So it is enough if `setting` is the same, which is a digest of the task without its checks.
        if result.digest != keyed(spec.digest, self._seed) and details.get("setting") != setting(spec):
            raise OdysseyError(f"{self._option}: {result.task} is no longer the task that was recorded; deselect it")

        # A hand-written test may ask the agent several times. Each of those turns, counted from 1, is one `play`.
        turns = details.get("turns") or [{"after_step": 0, "answer": answer}]
        reason = result.reason or "checks"  # "checks" means that the agent ended normally
        if briefing.turn > len(turns):
            return Ending(reason=reason, detail=result.detail)
        turn = turns[briefing.turn - 1]
        if briefing.turn < len(turns):
            next_turn = turns[briefing.turn]
            _repeat_steps(steps[turn["after_step"] : next_turn["after_step"]], link)
            return Ending(turn["answer"])

        _repeat_steps(steps[turn["after_step"] :], link)
        for text in closing_logs:
            link.log(text)
        return Ending(answer, reason, result.detail)

    def close(self) -> None:
        pass


def _repeat_steps(steps: list[Step], link: Link) -> None:
    """Make the steps again with their logs, and log the first one whose observation differs."""
    has_diverged = False
    for step in steps:
        for text in step.logs:
            link.log(text)
        observation = link.step(_request_for(step))
        if not has_diverged and not _looks_the_same(observation, step.observation):
            has_diverged = True
            link.log(f"Step {step.number} is the first to come out otherwise than in the replayed run.")
        if observation.done:
            break


def _looks_the_same(now: Observation, recorded: Observation) -> bool:
    return (now.text, now.ok, now.done) == (recorded.text, recorded.ok, recorded.done)


def _request_for(step: Step) -> Json:
    """Rebuild the request that led to a step.

    A trace cannot hold the arguments of a call that was refused as "unsendable" (as for not being JSON) or as
    "unstorable" (as for holding NaN). For those, this builds a request that is refused in the same way.
    """
    call = step.call if step.text is None else None  # an action that was given as text is sent as text again
    if step.observation.code == "unsendable":
        refusal = {"unsendable": step.observation.data.get("cause", "it was no JSON")}
        return {"tool": call.tool, **refusal} if call else refusal
    if call is None:
        return {"text": step.text or ""}
    if step.observation.code == "unstorable":
        return {"tool": call.tool, "arguments": call.arguments | {"unstorable": float("nan")}}
    return {"tool": call.tool, "arguments": call.arguments}
