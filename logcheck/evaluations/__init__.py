"""One module per job. Each takes inputs and returns a Report, and none prints."""
