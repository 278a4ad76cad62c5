"""Checks of where the user went and who they became."""

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Mutation
from pytest_odyssey.work.data.menu import Module, module_at, namesake
from pytest_odyssey.work.desk import DeskState


@dataclass(frozen=True)
class Opened(Check[DeskState]):
    """It is the last module that was opened, so trying several does not help. The home page does not count."""

    tag = "Opened"

    module: Module

    @property
    def name(self) -> str:
        return "module opened"

    def problems(self, state: DeskState) -> Iterator[str]:
        opened = (module_at(address) for address in reversed(state.activity.pages) if address != "/")
        last = next(filter(None, opened), None)
        if last is None or last.address != self.module.address:
            yield f"wanted {self.module}, found {last or 'none'}"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        never, moved_on = solved.copy(), solved.copy()
        never.activity.pages = [address for address in solved.activity.pages if address != self.module.address]
        yield Mutation("it is never opened", never)
        moved_on.activity.pages.append(namesake(self.module).address)
        yield Mutation("another is opened after it", moved_on)


@dataclass(frozen=True)
class Impersonating(Check[DeskState]):
    tag = "Impersonating"

    user: int

    @property
    def name(self) -> str:
        return "impersonation"

    def problems(self, state: DeskState) -> Iterator[str]:
        if state.activity.acting_as != self.user:
            wanted, found = (state.database.name("user", id) for id in (self.user, state.activity.acting_as))
            yield f"wanted to be signed in as {wanted}, found {found}"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        for description, id in (
            ("it is ended again", solved.user),
            ("it is somebody else", 2 if self.user == 1 else 1),
        ):
            spoiled = solved.copy()
            spoiled.activity.acting_as = id
            yield Mutation(description, spoiled)
