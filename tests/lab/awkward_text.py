"""Text that turns into code wherever quoting fails. The code is always the name CANARY."""

import random

ONE_LINE = (
    *("$(CANARY)", "`CANARY`", "$CANARY", "${CANARY}", "$env:CANARY", "%CANARY%", "@CANARY@", ";CANARY;", "&&CANARY"),
    *('";CANARY;"', "';CANARY;'", "\u2019;CANARY;\u2018", "\u201d;CANARY;\u201c", '\\";CANARY;#', "(CANARY)"),
    *("{CANARY}", " #CANARY", ", CANARY: x", "größe名前", " ", "\\", "\\n", "*", "'", '"'),
)
NEVER_DATA = ("${{ CANARY }}", "\nCANARY", "\nCANARY: x", "\rCANARY", "\u2028CANARY: x", "\x85CANARY: x")


def mixtures(count: int, pieces: tuple[str, ...] = ONE_LINE) -> list[str]:
    """The same ones on every run."""
    chance = random.Random(6)
    return ["".join(chance.choices(pieces, k=chance.randint(2, 5))) for _ in range(count)]
