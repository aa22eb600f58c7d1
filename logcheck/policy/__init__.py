"""Patterns over tool calls, the Gate that enforces them, and the goldens that test for them."""

from logcheck.policy.gate import Decision, Gate, Session, Validator

__all__ = ["Decision", "Gate", "Session", "Validator"]
