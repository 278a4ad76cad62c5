# For type checkers and editors: the names that __init__.py imports when they are first used.

from pytest_odyssey.core.check import CheckResult as CheckResult
from pytest_odyssey.core.days import Day as Day
from pytest_odyssey.core.draw import Draw as Draw
from pytest_odyssey.core.environment import Environment as Environment
from pytest_odyssey.core.episode import Episode as Episode
from pytest_odyssey.core.errors import ActionError as ActionError
from pytest_odyssey.core.errors import EpisodeOver as EpisodeOver
from pytest_odyssey.core.errors import OdysseyError as OdysseyError
from pytest_odyssey.core.history import Session as Session
from pytest_odyssey.core.history import Turn as Turn
from pytest_odyssey.core.observation import Observation as Observation
from pytest_odyssey.core.options import Options as Options
from pytest_odyssey.core.result import Diagnosis as Diagnosis
from pytest_odyssey.core.result import Result as Result
from pytest_odyssey.core.step import Call as Call
from pytest_odyssey.core.suite import Suite as Suite
from pytest_odyssey.core.task import Spec as Spec
from pytest_odyssey.core.task import Task as Task
from pytest_odyssey.core.tool import tool as tool
from pytest_odyssey.hookspecs import hookimpl as hookimpl
from pytest_odyssey.runner.contract import check_environment as check_environment
from pytest_odyssey.runner.joined import Joined as Joined
from pytest_odyssey.runner.joined import On as On
from pytest_odyssey.training import start as start
from pytest_odyssey.training import tasks as tasks

__version__: str
