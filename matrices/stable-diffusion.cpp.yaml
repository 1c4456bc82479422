# One archive for each generation of GPU, which keeps every download small.
schema: 1
project:
  preset: stable-diffusion.cpp
builds:
  radeon:
    os: [ubuntu-24.04, windows-2022]
    rocm: "7.14.1"
    targets:
      rdna3: [gfx1100, gfx1101, gfx1102]
      rdna4: [gfx1200, gfx1201]
