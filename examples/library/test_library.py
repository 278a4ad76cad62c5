import pytest
from odyssey_library import Library

import pytest_odyssey as odyssey


def test_the_environment_keeps_the_contract():
    odyssey.check_environment(lambda: Library({"B-1": ["Ana", -2]}), [("list_loans", {}), ("renew", {"book": "B-1"})])


@pytest.mark.odyssey_suite("library")
def test_library(odyssey_environment, odyssey_agent):
    odyssey_agent.attempt(odyssey_environment)


def test_a_renewal_is_noted_in_the_office(office, agent):
    library = Library({"B-1": ["Ana", -2]})
    agent.solve([office, library], "Renew Ana's book, and put its number in data/renewed.txt.")
    assert library.loans["B-1"][1] == 21
    assert "B-1" in office.text("data/renewed.txt")
