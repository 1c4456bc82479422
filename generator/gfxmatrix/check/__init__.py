"""Runs the rules over a Plan and works out advice that is known to validate."""
