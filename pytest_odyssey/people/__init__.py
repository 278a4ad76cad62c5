"""Invents the people in a task: their names, their working days, and the chat that they had with the assistant."""
