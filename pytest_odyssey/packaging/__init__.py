"""Our tasks in other harnesses' formats."""
