"""Living inside a project's own release workflow."""

import json

from tests.executed.package import Package, packages_of
from tests.executed.repository import SYSTEM, TARGETS
from tests.lab import events
from tests.lab.downloads import MIRRORS
from tests.lab.rocm import Rocm
from tests.project import MATRIX, RELEASE

CALLER = """\
on: workflow_dispatch
jobs:
  rocm:
    uses: ./.github/workflows/rocm-release.yml
    with: {inputs}
  gather:
    needs: rocm
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with: {{pattern: "${{{{ needs.rocm.outputs.artifact-pattern }}}}", merge-multiple: true, path: release}}
      - env:
          ASSETS: ${{{{ needs.rocm.outputs.assets }}}}
          LINKS: ${{{{ needs.rocm.outputs.links }}}}
        run: mkdir {folder} && cd release && cp $ASSETS {folder} && echo "$LINKS" >{folder}/links.md
"""
THEIR_RELEASE = """\
on: push
jobs:
  theirs:
    runs-on: ubuntu-24.04
    steps:
      - run: echo theirs
"""


def test_a_caller_chooses_the_tag_the_ref_the_builds_and_more_arguments(hello, lab):
    lab.preinstall(Rocm("7.2.1"))
    earlier, folder = hello.commit(), lab.folder / "gathered"
    builds = {"wanted": SYSTEM | {"package": {"asset": "wanted-{tag}.tar.gz"}}, "wanted-not": SYSTEM}
    inputs = {"tag": "b7", "ref": earlier, "builds": "wanted", "cmake-args": "-DHELLO_ROCWMMA=ON\n-DOTHER=1"}
    hello.write(RELEASE, CALLER.format(inputs=json.dumps(inputs), folder=folder))
    hello.configure(builds, release={"mode": "reusable"})

    run = hello.passes(events.dispatch())

    assert list(run.artifacts) == ["rocm-wanted"]
    package = Package(folder / "wanted-b7.tar.gz")
    assert (package.targets, package.info["source_commit"]) == (TARGETS, earlier)
    assert package.info["cmake_args"][-2:] == ["-DHELLO_ROCWMMA=ON", "-DOTHER=1"]
    assert package.text_in("bin/hello", "hello rocwmma=") == "hello rocwmma=2.2.0"
    (link,) = (folder / "links.md").read_text().splitlines()
    assert link.startswith("- [wanted-b7.tar.gz](https://github.com/Example/project/releases/download/b7/wanted-b7.")

    misspelt = hello.write(RELEASE, CALLER.format(inputs="{builds: wantd}", folder=folder)).start(events.dispatch())

    assert "The builds are: wanted wanted-not" in misspelt.job("prepare").log
    assert misspelt.artifacts == {}


def test_init_leaves_a_projects_release_workflow_alone_and_what_it_prints_runs(ggml, lab):
    started = ggml.write(RELEASE, THEIR_RELEASE).run("init", "--preset", "llama.cpp", "--gpu", "RX 7800 XT")

    assert (started.exit_code, ggml.read(RELEASE)) == (0, THEIR_RELEASE), started.output

    builds = {build["id"]: build for build in ggml.builds()}
    for build in builds.values():
        assert build["via"] == "wheels"
        lab.downloads.wheels(Rocm(build["rocm"], "windows" if "windows" in build["os"] else "linux"))
    ggml.write(MATRIX, f"{ggml.read(MATRIX)}mirrors: {json.dumps(MIRRORS)}\n").generate()
    to_paste = started.stdout.partition("Paste")[2].split("\n\n")[1]

    packages = packages_of(ggml.write(RELEASE, f"{THEIR_RELEASE}{to_paste}\n").passes(events.push_tag("b1")))

    found = {name: (package.targets, package.info["tag"]) for name, package in packages.items()}
    assert found == {name: (["gfx1101"], "b1") for name in builds}


def test_without_archive_a_caller_that_keeps_zip_files_whole_gets_the_assets_and_nothing_else(quick, lab):
    folder = lab.folder / "gathered"
    caller = CALLER.replace("merge-multiple:", "skip-decompress: true, merge-multiple:").replace("$ASSETS", "*")
    quick.write(RELEASE, caller.format(inputs="{tag: b7}", folder=folder))
    keys = {
        "package": {"asset": "app-{tag}.zip", "extra_assets": "setup-{tag}.run"},
        "steps": {"after_build": 'echo setup >"setup-$TAG.run"'},
        "gpu_test": {"runner": "self-hosted", "run": "python3 koboldcpp.py", "expect": "^cpu=avx2"},
    }
    quick.configure({"linux": SYSTEM | keys}, release={"mode": "reusable", "archive": False})

    run = quick.passes(events.dispatch())

    assert list(run.artifacts) == ["app-b7.zip", "setup-b7.run"]
    assert sorted(path.name for path in folder.iterdir()) == ["app-b7.zip", "links.md", "setup-b7.run"]
    assert Package(folder / "app-b7.zip").targets == TARGETS
    assert run.job("test-linux").result == "success"
