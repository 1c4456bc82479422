"""Faults that lie between the stages of an image, or in the options of a wheel."""

import pytest

from tests.lint_rules.linting import BARE, HIP, WMMA, check, docker, job, sh

REPOSITORY = "RUN echo baseurl=https://repo.radeon.com/rocm/el9/{}/main > /etc/yum.repos.d/rocm.repo"
FROM_VARIABLE = f'{BARE} -DGPU_TARGETS="$GPUS"'


def fedora(*lines):
    start = ("FROM registry.fedoraproject.org/fedora:43 AS build", REPOSITORY.format("7.1.1"))
    return {"Dockerfile": "\n".join((*start, *lines)) + "\n"}


def runs_on(rocm):
    return fedora(f"RUN {HIP}", "FROM fedora:43", REPOSITORY.format(rocm), "COPY --from=build /app /app")


def wheel(options):
    return sh(f'CMAKE_ARGS="-DGGML_HIP=ON -DGPU_TARGETS=gfx1100 {options}" pip wheel .')


CASES = [
    ("empty-targets", docker(FROM_VARIABLE), "error nothing sets GPUS"),
    ("empty-targets", docker(FROM_VARIABLE, before="FROM ubuntu:24.04\nARG GPUS=gfx1100"), "error ARG GPUS"),
    ("empty-targets", docker(f". /unseen.sh && {FROM_VARIABLE}"), None),
    ("empty-targets", docker("cp gpus.sh /etc/profile.d/", FROM_VARIABLE), None),
    ("empty-targets", {"Dockerfile": f"FROM our-builder:1\nRUN {FROM_VARIABLE}\n"}, None),
    ("empty-targets", job("make ci-env", FROM_VARIABLE), "warning nothing sets GPUS"),
    ("no-targets", sh(BARE, "cmake -B build -DGPU_TARGETS=gfx1100"), None),
    ("no-targets", sh(BARE, "cmake --build build", HIP), "warning names no GPU"),
    ("option-overridden", wheel("-DGPU_TARGETS=gfx1201"), "warning loses gfx1100"),
    ("package-missing", fedora(f"RUN dnf install --exclude='*sdk*' hipblas-devel && {HIP} {WMMA}"), "warning rocwmma"),
    ("package-missing", fedora(f"RUN dnf install hipblas-devel rocwmma-devel && {HIP} {WMMA}"), None),
    ("partial-avx2", wheel("-DGGML_NATIVE=OFF -DGGML_AVX2=OFF"), "warning GGML_FMA"),
    ("version-mismatch", runs_on("6.4.4"), "warning runs on ROCm 6.4"),
    ("version-mismatch", runs_on("7.1"), None),
]


@pytest.mark.parametrize(("rule", "files", "expected"), CASES)
def test_verdict(rule, files, expected):
    check(rule, files, expected)
