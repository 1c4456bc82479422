"""A bump changes values, and structure only where a shared value has to differ."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.project import MATRIX

HEAD = "schema: 1\nproject: {preset: cmake}\n"
_EDIT = re.compile("«(.*?)→(.*?)»", re.DOTALL)
# Each «before→after» is one edit that `bump --to 7.2.1` has to make, and it may make no other.
SHARED = {
    "defaults that all follow": """
defaults: {rocm: «7.1→7.2.1», targets: gfx1100, os: ubuntu-24.04}
builds: {a: {}, b: {via: apt}}
""",
    "defaults and Windows": """
defaults:
  rocm: '«7.1.1→7.2.1»'
  targets: gfx1100
builds:
  linux: {os: ubuntu-24.04}
  windows:
    # about the OS
    os: windows-2022  # pinned«→
    rocm: "7.2.0"»
    in: ci
""",
    "the few that differ from the many": """
defaults: {rocm: 7.1.1, targets: gfx1100, os: ubuntu-24.04}
builds:
  a: {hold: old}
  b: {hold: old, via: apt}
  c: {«→rocm: "7.2.1"»}
""",
    "an alias": """
x-rocm: &rocm "«7.1.1→7.2.1»"
builds:
  linux: {os: ubuntu-24.04, rocm: *rocm, targets: gfx1100, env: {SHOWN: *rocm}}
  windows: {os: windows-2022, rocm: «*rocm→"7.2.0"», targets: gfx1100}
""",
    "an anchor in a held build": """
builds:
  held: {os: ubuntu-24.04, rocm: &v 7.1.1, targets: gfx1100, hold: old}
  other: {os: ubuntu-22.04, rocm: [6.4.2, «*v→"7.2.1"»], targets: gfx1100}
""",
    "a merge, and a merge of that": """
builds:
  linux: &linux
    os: ubuntu-24.04
    ROCm: «7.1.1→7.2.1»
    targets: gfx1100
  windows: &windows
    <<: *linux
    os: windows-2022«→
    ROCm: "7.2.0"»
  debug: {<<: *windows, in: ci}
""",
    "a whole entry as an alias": """
x-windows: &windows {os: windows-2022, targets: gfx1100}
defaults: {rocm: «7.1.1→7.2.1»}
builds:
  linux: {os: ubuntu-24.04, targets: gfx1100}
  windows: «*windows→{<<: *windows, rocm: "7.2.0"}»
""",
    "a key with no value": """
defaults: {rocm: «7.1.1→7.2.1», targets: gfx1100}
builds:
  linux: {os: ubuntu-24.04}
  windows:
    os: windows-2022
    rocm:«→ "7.2.0"»
""",
    "one anchor for ROCm and a .deb that is ahead": """
builds:
  a: {os: ubuntu-24.04, rocm: 7.2.1, rocwmma: {deb: &v 7.1.1}, targets: gfx1100}
  b: {os: ubuntu-24.04, rocm: «*v→"7.2.1"», rocwmma: [deb: «*v→"7.2.1"»], targets: gfx1100}
""",
    "a shared exclusion": """
defaults:
  os: [ubuntu-22.04, ubuntu-24.04]
  targets: gfx1100
  exclude: [{os: ubuntu-22.04, rocm: «7.1.1→7.2.1»}]
builds:
  linux: {rocm: «7.1.1→7.2.1»}
  held: {rocm: 7.1.1, hold: old«→, exclude: [{os: ubuntu-22.04, rocm: "7.1.1"}]»}
  windows: {os: windows-2022, rocm: «7.1.1→7.2.0»}
""",
    "an image that Windows ignores": """
defaults: {image: "rocm/dev-ubuntu-24.04:«7.1.1→7.2.1»-complete", targets: gfx1100}
builds:
  linux: {os: ubuntu-24.04, rocm: «7.1.1→7.2.1»}
  windows: {os: windows-2022, rocm: «7.1.1→7.2.0»}
""",
    "escapes, tags and block scalars": """
defaults: {os: ubuntu-24.04, targets: gfx1100}
builds:
  a: {rocm: "«7.1.\\x31→7.2.1»"}
  b: {rocm: !!str &unused «7.1.1→7.2.1»}
  c:
    rocm: >-
      «7.1.1→7.2.1»
""",
}


def assert_edits(project, marked, *arguments):
    project.write(MATRIX, _EDIT.sub(r"\1", marked))

    result = project.run("bump", "--offline", *arguments)

    assert result.exit_code == 0, result.output
    assert project.read(MATRIX) == _EDIT.sub(r"\2", marked)


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("case", SHARED)
def test_the_smallest_edit_frees_a_shared_value(project, case, newline):
    assert_edits(project, (HEAD + SHARED[case]).replace("\n", newline), "--to", "7.2.1")


def test_a_build_that_is_not_named_keeps_everything_that_it_inherits(project):
    marked = """
defaults:
  os: windows-2022
  rocm: «7.1.1→10.0.0»
  via: «installer→wheels»
  rocwmma: «{deb: 7.1.1}→sdk»
builds:
  named: {targets: gfx1100}
  other: {targets: gfx1101«→, rocm: "7.1.1", via: installer, rocwmma: {deb: "7.1.1"}»}
"""
    assert_edits(project, HEAD + marked, "--to", "10.0", "--build", "named")


@st.composite
def matrices(draw):
    """A matrix in some style, with the edits of a bump to 7.14 marked."""
    remark = st.sampled_from(["", "  # 7.1.1 was fine", " # é 😀 rocm: '7.1.1'", "   "])

    def value(before, after):
        quote = draw(st.sampled_from(["", "'", '"']))
        return f"{draw(st.sampled_from(['', '&a ']))}{quote}«{before}→{after}»{quote}"

    entries = []
    for number in range(draw(st.integers(1, 3))):
        windows = draw(st.booleans())
        rocm = value(draw(st.sampled_from(["7.1.1", "7.2", "v7.2.0"])), "7.14.0")
        keys = {"os": "windows-2022" if windows else "ubuntu-24.04", "targets": "gfx1100", "env": "{A: '😀 7.1.1'}"}
        keys[draw(st.sampled_from(["rocm", "ROCm", '"rocm"']))] = rocm
        flow, indent = draw(st.booleans()), " " * draw(st.integers(3, 6))
        if not windows and draw(st.booleans()):
            block_list = f"\n{indent}- 6.4.2{draw(remark)}\n{indent}- {rocm}"
            keys[list(keys)[-1]] = f"[ {rocm},6.4.2 ]" if flow else block_list
        elif draw(st.booleans()):
            block_deb = f"\n{indent}  «deb: 7.1.1→sdk»"
            keys["rocwmma"] = draw(
                st.sampled_from([value("deb", "sdk"), "«{ deb: 7.1.1 }→sdk»", *[block_deb] * (not flow)])
            )
            keys["via"] = value("Installer", "wheels") if windows else "apt"
        pairs = [f"{key}: {text}" for key, text in draw(st.permutations(list(keys.items())))]
        body = f" {{{', '.join(pairs)}}}" if flow else "".join(f"\n{indent}{pair}{draw(remark)}" for pair in pairs)
        entries.append(f"  b{number}:{body}")
    start = draw(st.sampled_from(["", "\ufeff", "---\n", "\ufeff# 7.1.1\n"]))
    text = f"{start}{HEAD}defaults: {{in: ci}}\nbuilds:\n" + "\n\n".join(entries) + draw(st.sampled_from(["", "\n"]))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))


@settings(max_examples=40)
@given(matrices())
def test_a_bump_changes_nothing_but_values(project, marked):
    assert_edits(project, marked, "--to", "7.14")
