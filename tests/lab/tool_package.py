"""A wheel that installs the gfxmatrix under test. tests/packaging installs the real one, which needs PyPI."""

import sys

from gfxmatrix import __version__
from tests.lab.downloads import Downloads
from tests.lab.rocm_packages import wheel

_FOLDER = "https://github.com/example/gfxmatrix/releases/download"
_MODULE = f"""\
import os, sys
def main():
    os.execv({sys.executable!r}, [{sys.executable!r}, "-m", "gfxmatrix", *sys.argv[1:]])
"""


def serve(downloads: Downloads) -> dict[str, str]:
    """Returns the matrix's `tool` setting."""
    files = {
        "stand_in.py": _MODULE.encode(),
        f"gfxmatrix-{__version__}.dist-info/entry_points.txt": b"[console_scripts]\ngfxmatrix = stand_in:main\n",
    }
    ((path, content),) = wheel("gfxmatrix", __version__, "any", files).items()
    downloads.add(f"{_FOLDER}/{path}", content)
    return {"source": f"{_FOLDER}/{path.replace(__version__, '{version}')}", "version": __version__}
