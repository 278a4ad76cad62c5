import pytest


@pytest.mark.odyssey_suite("tenure")
def test_tenure(odyssey_environment, odyssey_agent):
    odyssey_agent.attempt(odyssey_environment)
