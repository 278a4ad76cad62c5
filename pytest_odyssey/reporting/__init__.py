"""What is made from a run: statistics, gates and pages. It knows no environment."""
