# Any HIP project that builds with CMake. The archive holds what it installs.
schema: 1
project:
  preset: cmake
  name: my-app
  blas: false  # true if it links rocBLAS or hipBLAS, so that targets are checked against their kernels
builds:
  linux:
    os: ubuntu-24.04
    rocm: ["6.4.2", "7.2.1"]  # a list multiplies the build
    targets: [gfx90a, gfx942, gfx1100, gfx1201]
    cmake: {BUILD_TESTING: OFF}
  windows:
    os: windows-2022
    rocm: "7.1.1"
    targets: [gfx1100, gfx1201]
