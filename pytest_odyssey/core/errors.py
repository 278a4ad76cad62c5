"""These are the exceptions that mean something to the harness."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_odyssey.core.observation import Code


class OdysseyError(Exception):
    """The user must mend something. This stops the run, and is shown as one message with no traceback."""


class SuiteUnavailable(OdysseyError):
    """A suite lacks something that it cannot ship, such as an original benchmark's data. Its tests are skipped."""


class WrongData(SuiteUnavailable):
    """`--odyssey-data` is not this suite's data. That stops the run unless another collected suite can use it."""


class NotApplicable(OdysseyError):
    """A task's scripted agent has nothing to do on it, as with `oracle` on a task that ships no solution."""


class ToolClash(OdysseyError):
    """Two of an episode's tools have one name."""


class ActionError(Exception):
    """An action was refused. The message goes to the agent, with `ok=False`, and should say how to go on."""

    def __init__(self, *message: object, code: "Code | None" = None) -> None:
        super().__init__(*message)
        self.code = code


class InfrastructureError(Exception):
    """An agent raises this to say that a failure is not its own. Any other exception class of this name works too."""


class EpisodeOver(BaseException):
    """A call was made after the episode's last step. This is a normal end.

    It is no `Exception`, because agent frameworks swallow those from a tool and go on paying for model calls.
    """


class EpisodeFinished(EpisodeOver, OdysseyError):
    """An episode from `odyssey.start` was used after its `finish` or its `with` block: a mistake of the caller's."""
