"""Runs the `odyssey` command for `python -m pytest_odyssey.cli`."""

import sys

from pytest_odyssey.cli import main

sys.exit(main())
