"""Reads a command line as gh and docker do: a switch takes a value only after `=`, and an unknown flag is refused."""

from collections import defaultdict


class Flags:
    """`switches` and `options` list flags as "name" or "name/n", separated by spaces. Options take a value."""

    def __init__(self, arguments: list[str], switches: str = "", options: str = "", stop_at_word: bool = False) -> None:
        self.words: list[str] = []
        self._values: dict[str, list[str]] = defaultdict(list)
        known = {}
        for listing, takes_value in ((switches, False), (options, True)):
            for name, _, letter in (entry.partition("/") for entry in listing.split()):
                known |= dict.fromkeys([f"--{name}", *([f"-{letter}"] if letter else [])], (name, takes_value))
        remaining = iter(arguments)
        for argument in remaining:
            if argument == "--":
                self.words += remaining
            elif argument == "-" or not argument.startswith("-"):
                self.words += [argument, *remaining] if stop_at_word else [argument]
            else:
                flag, equals, value = argument.partition("=")
                if flag not in known:
                    raise SystemExit(f"unknown flag: {flag} (or one that this stand-in lacks)")
                name, takes_value = known[flag]
                if not equals:
                    value = next(remaining, None) if takes_value else "true"
                if value is None:
                    raise SystemExit(f"flag needs an argument: {flag}")
                self._values[name].append(value)

    def __contains__(self, name: str) -> bool:
        return bool(self._values[name])

    def all(self, name: str) -> list[str]:
        return self._values[name]

    def value(self, name: str, default: str = "") -> str:
        return self._values[name][-1] if name in self else default

    def is_on(self, name: str) -> bool:
        value = self.value(name, "false").lower()
        if value not in ("true", "false", "1", "0"):
            raise SystemExit(f'invalid argument "{value}" for "--{name}" flag')
        return value in ("true", "1")

    def expect_words(self, least: int, most: int | None = None) -> list[str]:
        if not least <= len(self.words) <= (len(self.words) if most is None else most):
            raise SystemExit(f"wrong number of arguments: {self.words}")
        return self.words
