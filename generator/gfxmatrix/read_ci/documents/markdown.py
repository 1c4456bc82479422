"""The fenced blocks of a Markdown file."""

import re
from collections.abc import Iterator

from gfxmatrix.model.text import UNKNOWN, Text
from gfxmatrix.read_ci import clues
from gfxmatrix.read_ci.values import NEWLINE

_FENCE = re.compile(r"([ \t>]*)(`{3,}|~{3,})[ \t]*([\w+-]*)[^`]*")
_PROMPT = re.compile(r"[ \t]*(?:\$|PS(?: [A-Z]:[^>\n]*)?>|[A-Z]:\\[^>\n]*>) ")
_PLACEHOLDER = re.compile(r"(?<=[=/:\"'-])<\w[\w ./|-]{0,60}>")
_LANGUAGES: dict[str, clues.Kind | None] = {
    **dict.fromkeys(("", "bash", "sh", "shell", "zsh", "console", "text", "shell-session", "terminal"), None),
    **dict.fromkeys(("powershell", "pwsh", "ps1", "ps", "posh"), "pwsh"),
    **dict.fromkeys(("cmd", "bat", "batch", "dos"), "cmd"),
    **dict.fromkeys(("dockerfile", "docker"), "dockerfile"),
    **dict.fromkeys(("yaml", "yml"), "yaml"),
}


def as_typed(lines: list[Text]) -> Text:
    """Without a shell's prompts, and with each `<placeholder>` unknown."""
    prompts = [_PROMPT.match(line.chars) for line in lines]
    text = Text.join(
        piece
        for line, prompt in zip(lines, prompts, strict=True)
        for piece in (line.cut(prompt.end() if prompt else 0), NEWLINE)
    )
    return text.respelled(_PLACEHOLDER.sub(lambda match: UNKNOWN * len(match[0]), text.chars))


def fenced_blocks(document: Text) -> Iterator[tuple[clues.Kind, Text]]:
    """People label a block for any shell `bash`, so only another label is believed."""
    opening, lines = None, list[Text]()
    for line in document.split("\n"):
        fence = _FENCE.fullmatch(line.chars)
        if opening is None:
            opening, lines = fence, []
        elif fence and fence[2].startswith(opening[2]) and not fence[3]:
            block, language, opening = as_typed(lines), opening[3].lower(), None
            if language in _LANGUAGES and clues.mentions_rocm(block.chars):
                yield _LANGUAGES[language] or clues.guess_shell(block.chars), block
        else:
            margin = line.chars[: len(opening[1])]
            lines.append(line.cut(len(margin) - len(margin.lstrip(" \t>"))))
