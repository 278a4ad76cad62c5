"""What a run will take in tokens, money and time, worked out before it is paid for."""
