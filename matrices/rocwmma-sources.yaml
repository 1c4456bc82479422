# Every place that rocWMMA can come from.
schema: 1
project:
  preset: llama.cpp
  version: b9000  # b10115 removed llama.cpp's rocWMMA code
defaults:
  os: ubuntu-24.04
  rocm: "7.2.1"
  targets: [gfx1100, gfx1201]
builds:
  without:
    rocwmma: disabled
  sdk:
    rocwmma: sdk  # the ROCm install's own
  deb:
    rocwmma: deb  # Ubuntu's package of the same release, unpacked
  windows:
    os: windows-2022
    rocm: "7.1.1"
    rocwmma: {deb: "7.2.1"}  # the HIP SDK has none, and the package may be of another release
  tag:
    rocwmma: {git: rocm-7.2.1}  # source, with its version header generated
  develop:
    rocwmma: develop
    allow: {rocwmma-moving: this build is there to show when rocWMMA's newest code breaks ours}
