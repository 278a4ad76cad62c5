"""The jobs. Each file holds one: its story, its own conditions, and how its cases arrive."""

from pytest_odyssey.tenure.job import TenureJob
from pytest_odyssey.tenure.jobs.changes import Changes
from pytest_odyssey.tenure.jobs.expenses import Expenses
from pytest_odyssey.tenure.jobs.payables import Payables
from pytest_odyssey.tenure.jobs.purchasing import Purchasing
from pytest_odyssey.tenure.jobs.refunds import Refunds
from pytest_odyssey.tenure.jobs.rota import Rota
from pytest_odyssey.tenure.jobs.triage import Triage

JOBS: dict[str, TenureJob] = {
    job.name: job for job in (Payables(), Expenses(), Purchasing(), Refunds(), Rota(), Triage(), Changes())
}
