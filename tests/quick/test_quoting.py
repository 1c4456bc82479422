"""Text stays text through each quoting filter."""

import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from gfxmatrix.render import quoting
from gfxmatrix.resolve.arguments import Reference
from tests.lab.tools import require

CHARACTERS = "'\"`$\\;&|<>(){}[]#*?!~%@:,=- _aA0é中\u2018\u2019\u201c\u201d"
TRICKY = [*CHARACTERS, "$(x)", ": ", " #", "on", "null", "1.10", "0x1"]
texts = st.lists(st.sampled_from(TRICKY), max_size=6).map("".join)
batches = st.lists(st.tuples(texts, texts), min_size=60, max_size=60)


def words_and_values(batch):
    words = [word for a, b in batch for word in (a, (a, Reference("V"), b))]
    return words, [value for a, b in batch for value in (a, f"{a}* v{b}")]


@settings(max_examples=500)
@given(texts)
def test_yaml(text):
    for version in ("1.1", "1.2"):
        document = f"%YAML {version}\n---\na: {quoting.yaml(text)}\nb: {quoting.flow([text, text])}"
        assert YAML(typ="safe", pure=True).load(document) == {"a": text, "b": [text, text]}


@settings(max_examples=10)
@given(batches)
def test_bash(batch):
    words, values = words_and_values(batch)
    script = f"V='* v'; words=({' '.join(map(quoting.sh, words))}); printf '%s\\0' \"${{words[@]}}\""

    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout

    assert printed.decode().split("\0")[:-1] == values


@settings(max_examples=4)
@given(batches)
def test_powershell(tmp_path, batch):
    words, values = words_and_values(batch)
    lines = "\n".join(map(quoting.pwsh, words))
    (tmp_path / "t.ps1").write_text(
        f"$env:V = '* v'\nConvertTo-Json -EscapeHandling EscapeNonAscii @(\n{lines}\n)", "utf-8"
    )

    printed = subprocess.run(
        [require("pwsh"), "-NoProfile", "-File", tmp_path / "t.ps1"], capture_output=True, check=True
    )

    assert json.loads(printed.stdout) == values


def test_text_that_skipped_every_filter_stops_the_render():
    with pytest.raises(TypeError, match="without a quoting filter"):
        quoting.finalize("raw")
    with pytest.raises(TypeError, match="without a quoting filter"):
        quoting.joined(["raw"])
    with pytest.raises(ValueError, match="unquoted"):
        quoting.bare("a b")


@settings(max_examples=3)
@given(batches)
def test_an_option_in_bash(batch):
    options = [quoting.sh_option((f"--name={a}", Reference("V"), b)) for a, b in batch]
    script = f"V='* v'; words=({' '.join(options)}); printf '%s\\0' \"${{words[@]}}\""

    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout

    assert printed.decode().split("\0")[:-1] == [f"--name={a}* v{b}" for a, b in batch]


@given(st.lists(st.sampled_from([*TRICKY, "\n", "\n  \n"]), max_size=8).map("".join))
def test_a_script_in_a_literal_block(text):
    script = f"first\n{text}\nlast\n"

    assert YAML(typ="safe", pure=True).load(f"run: {quoting.literal_block(quoting.Quoted(script), 0)}") == {
        "run": script
    }


def test_a_dockerfile_value_escapes_what_docker_would_expand():
    assert quoting.docker('a "$b" \\c `d`') == '"a \\"\\$b\\" \\\\c `d`"'


def test_a_comment_stays_on_its_line():
    assert quoting.comment("a\nRUN b\r\n") == "a RUN b"


def test_one_runner_label_is_text_and_several_are_a_list():
    assert [quoting.labels(runner) for runner in (("a",), ("a", "b"))] == ["a", "[a, b]"]
