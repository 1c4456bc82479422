"""Wording that many messages share."""

from collections.abc import Iterable


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice that was probably meant, or nothing."""
    from difflib import get_close_matches  # Only mistakes pay for this import.

    by_lowered = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower()[:100], by_lowered, n=8)
    # Swapped characters are the likeliest slip, and difflib ranks them no higher than a wrong one.
    return by_lowered[max(matches, key=lambda match: sorted(match) == sorted(word.lower()))] if matches else ""


def listed(items: Iterable[object], conjunction: str = "or") -> str:
    *others, last = [str(item) for item in items] or ["nothing"]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Help for a word that is none of the choices."""
    options = list(choices)
    match = nearest(word, options)
    return f"did you mean `{match}`?" if match else f"use {listed(f'`{option}`' for option in options)}"
