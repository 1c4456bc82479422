# llama.cpp's ROCm jobs at b6729, in October 2025. The waivers mark where they were at fault.
schema: 1
project: {preset: llama.cpp, version: b6729}
release: {mode: reusable}
ci: {branches: master}
defaults:
  os: windows-2022
  rocm: "6.4.2"
  allow: {unofficial-target: llama.cpp ships more GPUs than AMD lists}
builds:
  windows:
    in: release
    rocwmma: {deb: "7.0.1"}
    targets: [gfx1030, gfx1031, gfx1032, gfx1100, gfx1101, gfx1102, gfx1151, gfx120X]
    allow: {rocblas-kernels: {reason: AMD lists them for the runtime only, targets: [gfx1031, gfx1032]}}
    # The caller adds the programs, the CPU backend and the tag.
    package: {contents: backend, asset: llama-bin-win-hip-radeon-x64.zip}
  image:
    os: ubuntu-24.04
    rocm: "7.0"
    in: docker
    rocwmma: sdk
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1010, gfx1030, gfx1032,
              gfx1100, gfx1101, gfx1102, gfx1151, gfx120X]
    dockerfile:
      stages_after: |
        FROM runtime AS light
        HEALTHCHECK NONE
        ENTRYPOINT ["/app/llama-cli"]
        FROM runtime AS server
    allow:
      runtime-target: {targets: gfx803, reason: "the original compiles it, though ROCm 7 cannot run it"}
      rocblas-kernels: the original compiles GPUs that this rocBLAS may have no kernels for
      rocwmma-cdna: the original turns rocWMMA on for all, and CDNA silently goes without
  linux-ci: {os: ubuntu-22.04, rocm: "6.1.2", in: ci, rocwmma: sdk, targets: gfx1100}
  windows-ci: {in: ci, rocwmma: deb, targets: gfx1100, cmake: {GGML_RPC: ON}}
