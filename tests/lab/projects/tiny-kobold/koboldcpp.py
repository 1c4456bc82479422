"""Loads the HIP library beside it, and prints how that was compiled."""

import ctypes
from pathlib import Path

library = ctypes.CDLL(str(Path(__file__).resolve().with_name("koboldcpp_hipblas.so")))
library.describe_cpu.restype = library.describe_hip.restype = ctypes.c_char_p
print(library.describe_cpu().decode(), library.describe_hip().decode())
