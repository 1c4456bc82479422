# koboldcpp-rocm's builds at v1.104, made for a CPU with no AVX2, such as an i7-3770.
schema: 1
project: {preset: koboldcpp, version: v1.104}
release:
  tag: rolling
defaults:
  cpu: ivybridge
  in: release
builds:
  linux:
    os: ubuntu-22.04
    rocm: "7.1"
    rocwmma: sdk  # the original gets it by finding the header in the image
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1010, gfx1030, gfx1031, gfx1032,
              gfx1100, gfx1101, gfx1102, gfx120X]
    package: {bundle: blas, asset: koboldcpp-linux-x64-rocm-noavx2.tar.gz}
    allow:
      unofficial-target: the Makefile's default list has more GPUs than AMD's
      runtime-target: {targets: gfx803, reason: "the original compiles it, though ROCm 7 cannot run it"}
      rocblas-kernels: the original compiles GPUs that this rocBLAS may have no kernels for
      rocwmma-cdna: the original turns rocWMMA on for all, and CDNA silently goes without
  windows:
    os: windows-2022
    rocm: "6.4.2"
    # The original adds older GPUs, with rocBLAS kernels of its own. `package.kernels` takes such an archive.
    targets: [gfx1030, gfx1100, gfx1101, gfx1102]
    package: {asset: koboldcpp_rocm_noavx2_files.zip}
