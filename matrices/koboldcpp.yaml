# koboldcpp builds with make on Linux and with CMake on Windows; the preset knows both.
schema: 1
project:
  preset: koboldcpp
  version: v1.104
defaults:
  targets: [gfx1030, gfx1100, gfx1101, gfx1200, gfx1201]
builds:
  linux:
    os: ubuntu-22.04  # the archive runs on this glibc and newer ones
    rocm: "7.1.1"
  windows:
    os: windows-2022
    rocm: "6.4.2"
