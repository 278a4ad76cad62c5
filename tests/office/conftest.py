"""Provides the fixtures that the office's tests share."""

import pytest

from tests.office.libreoffice import convert  # noqa: F401
from tests.office.tools.clerk import Clerk


@pytest.fixture
def clerk(office):
    clerk = Clerk(office)
    yield clerk
    clerk.server.close()
