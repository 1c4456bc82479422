"""Fills in what a build leaves unsaid, so that rules, templates and reports all see the same values."""
