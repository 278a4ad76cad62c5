"""A workflow is a job of several atoms. This package exports all that is needed to write one: see docs/workflows.md.

An atom is one small job on the service desk, such as filtering a list or creating a record.
"""

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.catalog import order_item
from pytest_odyssey.work.atoms.chain import chain
from pytest_odyssey.work.atoms.charts import open_report
from pytest_odyssey.work.atoms.forms import create_record
from pytest_odyssey.work.atoms.lists import filter_list, search_list, sort_list
from pytest_odyssey.work.atoms.records import delete_records, edit_record, mark_duplicate
from pytest_odyssey.work.data.query import Condition, Key
from pytest_odyssey.work.workflows.protocols import Protocol
from pytest_odyssey.work.workflows.workflow import Workflow, workflow
from pytest_odyssey.work.world import World

__all__ = [
    "Atom", "Condition", "Key", "Protocol", "Workflow", "World", "chain", "create_record", "delete_records",
    "edit_record", "filter_list", "mark_duplicate", "open_report", "order_item", "search_list", "sort_list", "workflow",
]  # fmt: skip
