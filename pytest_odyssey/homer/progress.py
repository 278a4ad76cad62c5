"""Shows the progress and cost of `odyssey generate`: a line for each task and, on a terminal, a live bar."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, Task, TextColumn, TimeElapsedColumn
from rich.text import Text

from pytest_odyssey.homer.model_access import SharedModelAccess
from pytest_odyssey.reporting.failure import printable


def bill(model_access: SharedModelAccess | None) -> str:
    """Sum up the replies, tokens and cost so far, in one line."""
    if not model_access:
        return "no model"
    spent = model_access.spent
    tokens = f"{spent.input_tokens:,} tokens in and {spent.output_tokens:,} out"
    cost = f"cost {spent.cost or 0:.4f}" if model_access.cost_is_known else "cost unknown (give --price)"
    return f"{model_access.reply_count:,} replies, {tokens}, {cost}"


class ProgressDisplay(ProgressColumn):
    """A progress display writes to standard error. It is also its bar's last column, which shows the bill live."""

    def __init__(self) -> None:
        super().__init__()
        self.model_access: SharedModelAccess | None = None
        """Where the bill comes from. It is set later, as the display is needed before the journal is open."""
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(bar_width=20),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            self,
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )

    def render(self, task: Task) -> Text:
        """Give Rich the text of the bar's last column."""
        return Text(bill(self.model_access))

    def tell(self, message: str) -> None:
        """Print a line above the bar."""
        self._console.print(printable(message))

    def begin(self, phase: str, count: int) -> None:
        """Start the bar afresh, for a phase with this many jobs."""
        for earlier_phase in self.bar.task_ids:
            self.bar.remove_task(earlier_phase)
        self.bar.add_task(phase, total=count)

    def advance(self, news: str | None) -> None:
        """Move the bar on by one job, and print that job's news if it has any."""
        [phase] = self.bar.tasks
        self.bar.advance(phase.id)
        if not news:
            return
        line = f"[{phase.completed:.0f}/{phase.total}] {news}"
        if self.model_access:
            line += f"; so far {bill(self.model_access)}"
        self.tell(line)
