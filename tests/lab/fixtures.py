"""The `lab` fixture. A conftest.py makes it available with `from tests.lab.fixtures import lab`."""

import pytest

from tests.lab.laboratory import Lab


@pytest.fixture
def lab(tmp_path_factory: pytest.TempPathFactory) -> Lab:
    return Lab(tmp_path_factory.mktemp("lab"))
