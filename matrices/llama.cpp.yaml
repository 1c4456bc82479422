# Releases for Linux and Windows, pull request builds and a Dockerfile.
schema: 1
project:
  preset: llama.cpp
defaults:
  rocm: "7.14.1"
builds:
  linux:
    os: ubuntu-24.04
    targets: [gfx90a, gfx942, gfx1030, gfx1100, gfx1101, gfx1151, gfx1200, gfx1201]
  windows:
    os: windows-2022
    targets: [gfx1030, gfx1100, RX 7800 XT, gfx1151, rdna4]  # gfx names, products and families mix
