"""Names, the clock and the dialogue writer, which every environment may use."""
