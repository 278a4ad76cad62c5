"""These checks judge the use of the two menus: which module was opened, and which user is impersonated.

A module is a link in the All menu, such as Incident > All. A check's `mutations` are altered copies of a solved desk,
on which `odyssey audit` tests the checks.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Mutation
from pytest_odyssey.work.checks.mutations import different_id
from pytest_odyssey.work.data.menu import Module, module_at, most_similar_module
from pytest_odyssey.work.desk_state import DeskState


@dataclass(frozen=True)
class Opened(Check[DeskState]):
    """This module is the last one that was opened, so trying several does not help. The home page does not count."""

    tag = "Opened"

    module: Module

    @property
    def name(self) -> str:
        return "module opened"

    def problems(self, state: DeskState) -> Iterator[str]:
        last = _last_module_opened(state)
        if last is None or last.address != self.module.address:
            yield f"wanted {self.module}, found {last or 'none'}"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        never_opened = solved.copy()
        never_opened.activity.pages = [address for address in solved.activity.pages if address != self.module.address]
        yield Mutation("it is never opened", never_opened)

        moved_on = solved.copy()
        moved_on.activity.pages.append(most_similar_module(self.module).address)
        yield Mutation("another is opened after it", moved_on)


@dataclass(frozen=True)
class Impersonating(Check[DeskState]):
    """The agent is impersonating this user when the episode ends."""

    tag = "Impersonating"

    user: int

    @property
    def name(self) -> str:
        return "impersonation"

    def problems(self, state: DeskState) -> Iterator[str]:
        if state.activity.acting_as != self.user:
            wanted = state.database.name("user", self.user)
            actual = state.database.name("user", state.activity.acting_as)
            yield f"wanted to be signed in as {wanted}, found {actual}"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        wrong_users = {"it is ended again": solved.user, "it is somebody else": different_id(self.user)}
        for description, user in wrong_users.items():
            mutated = solved.copy()
            mutated.activity.acting_as = user
            yield Mutation(description, mutated)


def _last_module_opened(desk: DeskState) -> Module | None:
    for address in reversed(desk.activity.pages):
        module = module_at(address)
        if module and address != "/":
            return module
    return None
