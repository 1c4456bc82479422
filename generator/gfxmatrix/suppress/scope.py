"""The lines that a comment speaks for."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

_COMMENT = re.compile(r"\s*(?:#|::|//|<!--|@?rem\b|$)", re.IGNORECASE)
_CONTINUED = re.compile(r"(?:\\|\^|(?<![`\w])`|&&|\|\|)$")
_HEREDOC = re.compile(r"(?<!<)<<-?\s*[\"']?([A-Za-z_]\w*)")
_FENCE = re.compile(r"\s*(```+|~~~+)")


class Scopes:
    """Works on the text alone, since all the dialects continue and indent their lines alike."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._numbers = [number for number, line in enumerate(lines, 1) if not _COMMENT.match(line)]
        self._code = [lines[number - 1].rstrip() for number in self._numbers]
        self._statement = cache(self._statement_around)

    def of_comment(self, line: int) -> range:
        """The statement that a comment ends or stands above, with all that is nested in it."""
        index = bisect_left(self._numbers, line)
        if index == len(self._code):
            return range(0)
        # Comments are allowed between a Dockerfile's continued lines, so those above may belong to the statement.
        while index and _CONTINUED.search(self._code[index - 1]):
            index -= 1
        return self._statement(index)

    def _statement_around(self, first: int) -> range:
        code, last = self._code, first
        while True:
            last = self._closed(last)
            if last + 1 == len(code) or not (_CONTINUED.search(code[last]) or _nests(code[first], code[last + 1])):
                return range(self._numbers[first], self._numbers[last] + 1)
            last += 1

    def _closed(self, index: int) -> int:
        """The end of the here-document or fenced block that a line opens, or else that line."""
        opening = _FENCE.match(self._code[index]) or _HEREDOC.search(self._code[index])
        later = range(index + 1, len(self._code)) if opening else ()
        return next((end for end in later if opening and self._code[end].strip() == opening[1]), index)


def _nests(head: str, line: str) -> bool:
    depth = (len(line) - len(line.lstrip())) - (len(head) - len(head.lstrip()))
    # YAML lets a key's list start in the key's own column.
    is_key = head.partition(" #")[0].rstrip().endswith(":") and not head.lstrip().startswith("- ")
    return depth > 0 or (depth == 0 and is_key and line.lstrip().startswith("- "))
