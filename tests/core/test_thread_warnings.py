import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_odyssey.core.thread_warnings import ignoring_warnings


@pytest.mark.filterwarnings("error")
def test_warnings_are_ignored_on_this_thread_and_in_this_block_alone():
    with ThreadPoolExecutor(1) as other, ignoring_warnings():
        warnings.warn("ours", stacklevel=1)
        assert isinstance(other.submit(warnings.warn, "theirs").exception(), UserWarning)
    with pytest.raises(UserWarning):
        warnings.warn("later", stacklevel=1)
