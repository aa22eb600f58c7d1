"""What counts as a leak: the table of forms and the matcher. Knows nothing of logs."""

from logcheck.leaks.matcher import LAB_CANARY, MATCHES, Leak, Matcher, find_leak, regression_cases

__all__ = ["LAB_CANARY", "MATCHES", "Leak", "Matcher", "find_leak", "regression_cases"]
