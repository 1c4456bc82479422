# lemonade-sdk/llamacpp-rocm: llama.cpp's master on ROCm's nightly, one self-contained archive for each GPU family.
schema: 1
project: {preset: llama.cpp, repository: ggml-org/llama.cpp, ref: master}
release:
  schedule: "0 13 * * *"
  tag: {from: next, first: 1000}
defaults:
  rocm: nightly
  via: tarball
  in: [ci, release]
  ci_targets: all
  cpu: avx2
  targets:
    gfx103X: [gfx1030, gfx1031, gfx1032, gfx1034]
    gfx110X: [gfx1100, gfx1101, gfx1102, gfx1103]
    gfx120X: [gfx1200, gfx1201]
    gfx1150: gfx1150
    gfx1151: gfx1151
    gfx908: gfx908
    gfx90a: gfx90a
  cmake: {GGML_RPC: ON}
  package: {bundle: blas, folder: ""}
  allow:
    unknown-rocm: following the nightly is the purpose
    unofficial-target: the nightly has a tarball for each of these families
builds:
  ubuntu:
    os: ubuntu-22.04
    # So that the archive needs neither the system's OpenMP nor its OpenSSL. Windows builds are like that already.
    cmake: {GGML_OPENMP: OFF, LLAMA_BUILD_BORINGSSL: ON}
    package: {asset: "llama-{tag}-ubuntu-rocm-{group}-x64.zip"}
    gpu_test: {runner: [stx-halo, Linux], target: gfx1151}
  windows: &windows
    os: windows-2022
    exclude: [{group: gfx1150}]
    package: {asset: "llama-{tag}-windows-rocm-{group}-x64.zip"}
    gpu_test: {runner: [stx-halo, Windows], target: gfx1151}
    allow: {cdna-windows: the original publishes these archives too}
  # A build has one GPU test, and this family has a machine of its own.
  windows-strix:
    <<: *windows
    targets: {gfx1150: gfx1150}
    exclude: []
    gpu_test: {runner: [stx, Windows], target: gfx1150}
