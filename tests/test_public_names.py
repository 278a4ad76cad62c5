import ast
from pathlib import Path

import pytest_odyssey as odyssey


def test_the_stub_declares_exactly_the_names_that_can_be_imported():
    stub = ast.parse(Path(odyssey.__file__).with_suffix(".pyi").read_text())
    declared = {alias.name for node in stub.body if isinstance(node, ast.ImportFrom) for alias in node.names}
    assert declared == {name for names in odyssey._PUBLIC.values() for name in names}
    assert all(callable(getattr(odyssey, name)) for name in declared)
