"""What `gate` and `goldens` count, and the words that their reports share."""
