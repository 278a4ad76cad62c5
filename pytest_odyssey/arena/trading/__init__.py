"""In AI Trading, the agent must make a profit from prices that follow the news through a hidden linear map."""
