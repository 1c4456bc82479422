"""Filters that keep text as text in each place that it is written to."""

import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from gfxmatrix.resolve.arguments import Word

_SHELL_SAFE = re.compile(r"[A-Za-z0-9_@%+=:,./-]+")
_YAML_PLAIN = re.compile(r"[A-Za-z$./_](?:[^\s#:]|:(?=\S)|(?<=\S)#| (?=[^\s#]))*")
_YAML_KEYWORD = re.compile(r"y|n|yes|no|on|off|true|false|null|\.inf|\.nan|\.[0-9_].*|_[0-9_.]*", re.IGNORECASE)
_LINE_START = re.compile("^(?=.)", re.MULTILINE)
# PowerShell takes typographic quotes for quotes too.
_PWSH_SINGLE = re.compile("['\u2018-\u201b]")
_PWSH_DOUBLE = re.compile('[`$"\u201c-\u201e]')


class Quoted(str):
    """Text that is ready for its destination. A template may print nothing else."""

    __slots__ = ()


def _parts(word: Word | str) -> Word:
    return (word,) if isinstance(word, str) else word


@lru_cache(maxsize=1024)
def sh(word: Word | str) -> Quoted:
    parts = _parts(word)
    if all(isinstance(part, str) for part in parts) and _SHELL_SAFE.fullmatch(text := "".join(map(str, parts))):
        return Quoted(text)
    pieces = []
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        if isinstance(part, str):
            pieces.append(re.sub(r'([\\"$`])', r"\\\1", part))
        elif isinstance(following, str) and re.match(r"[\w\[]", following):
            pieces.append(f"${{{part.variable}}}")
        else:
            pieces.append(f"${part.variable}")
    return Quoted(f'"{"".join(pieces)}"')


def sh_option(word: Word) -> Quoted:
    """--name="value", which reads better than quotes around the whole."""
    name, _, first = str(word[0]).partition("=")
    return Quoted(f"{name}={sh((first, *word[1:]))}")


def pwsh(word: Word | str) -> Quoted:
    """Always in quotes: bare, PowerShell splits -DA=1.2 in two and leaves -DA=$b unexpanded."""
    parts = _parts(word)
    if all(isinstance(part, str) for part in parts):
        return Quoted("'" + _PWSH_SINGLE.sub(r"\g<0>\g<0>", "".join(map(str, parts))) + "'")
    pieces = []
    for part, following in zip(parts, [*parts[1:], ""], strict=True):
        if isinstance(part, str):
            pieces.append(_PWSH_DOUBLE.sub(r"`\g<0>", part))
        elif isinstance(following, str) and re.match(r"[\w:?]", following):
            pieces.append(f"${{env:{part.variable}}}")
        else:
            pieces.append(f"$env:{part.variable}")
    return Quoted(f'"{"".join(pieces)}"')


def quoted(text: str) -> Quoted:
    return Quoted(json.dumps(text, ensure_ascii=False))


@lru_cache(maxsize=1024)
def yaml(text: str) -> Quoted:
    """A scalar in block context. This does not stop ${{ }}, which the matrix's schema refuses in plain data."""
    plain = _YAML_PLAIN.fullmatch(text) and text.isascii() and not _YAML_KEYWORD.fullmatch(text)
    return Quoted(text) if plain else quoted(text)


def flow(items: Iterable[str]) -> Quoted:
    return Quoted(f"[{', '.join(quoted(item) if re.search(r'[][{},?:]', item) else yaml(item) for item in items)}]")


def labels(runner: tuple[str, ...]) -> Quoted:
    return yaml(runner[0]) if len(runner) == 1 else flow(runner)


def literal_block(script: Quoted, indent: int) -> Quoted:
    return Quoted("|\n" + indented(script, indent + 2))


def indented(text: Quoted, width: int) -> Quoted:
    # Unlike textwrap, this indents a line of spaces in a here-document too, and breaks lines at LF alone.
    return Quoted(_LINE_START.sub(" " * width, _checked(text)))


@lru_cache(maxsize=1024)
def docker(text: str) -> Quoted:
    """The value of ENV, ARG or LABEL."""
    return Quoted('"' + re.sub(r'([\\"$])', r"\\\1", text) + '"')


def exec_form(words: Iterable[str]) -> Quoted:
    return Quoted(json.dumps(list(words), ensure_ascii=False))


@lru_cache(maxsize=1024)
def bare(text: str) -> Quoted:
    """For places that have no quoting, where the schema has already limited the characters."""
    if not re.fullmatch(r"[\w@%+=:,./~\[\]-]+", text):
        raise ValueError(f"cannot be written unquoted: {text!r}")
    return Quoted(text)


def comment(text: str) -> Quoted:
    return Quoted(" ".join(text.split()))


def joined(items: Iterable[Quoted], separator: str = " ") -> Quoted:
    return Quoted(separator.join(map(_checked, items)))


def _checked(text: Quoted) -> Quoted:
    if not isinstance(text, Quoted):
        raise TypeError(f"text reached a template without a quoting filter: {text!r}")
    return text


def finalize(value: Quoted | int) -> Quoted | int:
    return value if isinstance(value, (Quoted, int)) else _checked(value)


# `verbatim` is for code that a user wrote as code.
FILTERS: dict[str, Callable[..., Quoted]] = {"verbatim": Quoted} | {
    function.__name__: function
    for function in (
        *(sh, sh_option, pwsh, quoted, yaml, flow, labels, literal_block, indented),
        *(docker, exec_form, bare, comment, joined),
    )
}
