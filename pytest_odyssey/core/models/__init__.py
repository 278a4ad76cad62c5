"""This package reads model calls, whoever made them: their usage, price, transcript and faults. It calls no model."""
