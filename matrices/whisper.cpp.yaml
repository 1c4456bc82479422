# Archives that carry ROCm's libraries, so that their users need only a driver.
schema: 1
project:
  preset: whisper.cpp
builds:
  radeon:
    os: [ubuntu-24.04, windows-2022]  # a list multiplies the build
    rocm: "7.14.1"
    targets: [gfx1030, gfx1100, gfx1101, gfx1151, gfx1200, gfx1201]
    package: {bundle: blas}
