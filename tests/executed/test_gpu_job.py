"""The job that tests an archive on a GPU. A stand-in program prints what the real one would."""

from tests.executed.package import packages_of
from tests.executed.repository import HIP_SDK, SYSTEM, WINDOWS_SYSTEM
from tests.lab import events
from tests.lab.rocm import Rocm

TEST_STEP = "Run it, and check that the GPU was used"
MACHINE = {"runner": ["self-hosted", "gpu"]}
OWN_TEST = MACHINE | {"run": "python3 koboldcpp.py", "expect": "^cpu=avx2"}
CALLER = """\
on: pull_request
jobs:
  rocm:
    uses: ./.github/workflows/rocm-release.yml
"""


def test_the_presets_test_blocks_the_release_unless_the_gpu_was_used(ggml, lab):
    lab.preinstall(Rocm("7.2.1"))
    ggml.configure({"linux": SYSTEM | {"cpu": "avx2", "gpu_test": MACHINE}})

    cpu_only = ggml.start()

    assert cpu_only.job("test-linux").failed_step == TEST_STEP
    assert "No line matches Backend ROCm0" in cpu_only.log
    assert lab.github.releases == []

    run = ggml.passes(env={"STAND_IN_GPU": "1"})

    assert "2/2 tests passed" in run.job("test-linux").log
    assert [release.draft for release in lab.github.releases] == [False]
    assert [name for name in packages_of(run)["linux"].names if name.startswith("test")] == ["test-backend-ops"]


def test_a_failed_test_that_does_not_block_leaves_the_release_alone(quick, lab):
    test = OWN_TEST | {"expect": "found the GPU", "blocking": False}

    run = quick.configure({"linux": SYSTEM | {"gpu_test": test, "package": {"asset": "app.zip"}}}).start()

    assert "cpu=avx2 rocwmma=none\nNo line matches found the GPU" in run.job("test-linux").log
    assert [(release.draft, list(release.assets)) for release in lab.github.releases] == [
        (False, ["app.zip", "SHA256SUMS"])
    ]


def test_windows_checks_both_the_output_and_the_exit_status(hello, lab):
    lab.preinstall(Rocm("7.1.1", "windows"), HIP_SDK)
    script = "(Get-Item bin/hello.exe).Name\nif ($env:CRASH) { git rev-parse --verify planted }\nWrite-Host $env:SAY"
    test = MACHINE | {"run": script, "expect": ["^hello.exe$", "GPU found"]}
    variables = {"passes": {"SAY": "GPU found"}, "silent": {"SAY": "CPU"}, "crashes": {"SAY": "GPU found", "CRASH": 1}}
    hello.configure({name: WINDOWS_SYSTEM | {"gpu_test": test | {"env": env}} for name, env in variables.items()})

    run = hello.start()

    tests = {job.matrix["id"]: job for job in run.jobs if TEST_STEP in job.steps}
    results = {name: job.result for name, job in tests.items()}
    assert results == {"passes": "success", "silent": "failure", "crashes": "failure"}
    assert "No line matches GPU found" in tests["silent"].log
    assert lab.github.releases == []


def test_a_pull_request_from_a_fork_never_reaches_the_machine(quick):
    quick.write(".github/workflows/mine.yml", CALLER)
    quick.configure({"linux": SYSTEM | {"gpu_test": OWN_TEST}}, release={"mode": "reusable"})

    runs = [quick.passes(events.pull_request(from_fork), "mine.yml") for from_fork in (True, False)]

    assert [list(run.artifacts) for run in runs] == [["rocm-linux"], ["rocm-linux"]]
    assert [run.job("test-linux").result for run in runs] == ["skipped", "success"]


def test_a_fork_releases_without_the_test_until_it_says_that_it_has_the_machine(quick, lab):
    quick.configure({"linux": SYSTEM | {"gpu_test": OWN_TEST | {"expect": "found the GPU"}}})

    untested = quick.passes(events.push_tag("v1").on_fork())
    lab.github.variables["ROCM_GPU_TESTS"] = "true"
    tested = quick.start(events.push_tag("v2").on_fork())

    assert [run.job("test-linux").result for run in (untested, tested)] == ["skipped", "failure"]
    assert [release.tag for release in lab.github.releases] == ["v1"]
