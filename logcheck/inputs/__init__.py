"""Reading what users bring: logs, labs, thresholds, cases, submissions and agent runs."""
