"""Showing how far a run is and what it has cost: a line for each task, and on a terminal a live bar."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, Task, TextColumn, TimeElapsedColumn
from rich.text import Text

from pytest_odyssey.homer.model_access import SharedModelAccess
from pytest_odyssey.reporting.failure import printable


def bill(account: SharedModelAccess | None) -> str:
    if not account:
        return "no model"
    spent = account.spent
    cost = f"cost {spent.cost or 0:.4f}" if account.is_priced else "cost unknown (give --price)"
    return f"{account.replies:,} replies, {spent.input_tokens:,} tokens in and {spent.output_tokens:,} out, {cost}"


class ProgressDisplay(ProgressColumn):
    """It is also the bar's last column, so that the bill moves with every reply."""

    def __init__(self) -> None:
        super().__init__()
        self.account: SharedModelAccess | None = None
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = (TextColumn("{task.description}"), BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), self)
        self.bar = Progress(*columns, console=self._console, transient=True, disable=not self._console.is_terminal)

    def render(self, task: Task) -> Text:
        return Text(bill(self.account))

    def tell(self, news: str) -> None:
        self._console.print(printable(news))

    def begin(self, what: str, count: int) -> None:
        for earlier in self.bar.task_ids:
            self.bar.remove_task(earlier)
        self.bar.add_task(what, total=count)

    def advance(self, news: str | None) -> None:
        [task] = self.bar.tasks
        self.bar.advance(task.id)
        if news:
            so_far = f"; so far {bill(self.account)}" if self.account else ""
            self.tell(f"[{task.completed:.0f}/{task.total}] {news}{so_far}")
