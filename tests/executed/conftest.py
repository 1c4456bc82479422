import pytest

from tests.executed.repository import Repository
from tests.lab.laboratory import Lab
from tests.lab.rocm import Rocm


@pytest.fixture
def lab(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("lab"))


@pytest.fixture
def hello(lab):
    """A plain HIP project, cut down to one kernel file."""
    return Repository(lab.new_project("hello-hip"), lab, "cmake", {"cmake": {"HELLO_KERNELS": 1}})


@pytest.fixture
def ggml(lab):
    return Repository(lab.new_project("tiny-ggml"), lab, "llama.cpp", {})


@pytest.fixture
def kobold(lab):
    return Repository(lab.new_project("tiny-kobold"), lab, "koboldcpp", {})


@pytest.fixture
def quick(lab, kobold):
    """The cheapest real build, for tests of what goes on around it: make, with ROCm already there and no cache."""
    lab.preinstall(Rocm("7.2.1"))
    kobold.settings = {"cache": {"enabled": False}}
    return kobold
