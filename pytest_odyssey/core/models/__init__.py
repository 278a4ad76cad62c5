"""What is known of a model's calls, whoever made them: their usage, price, transcript and faults. It calls no model."""
