# llama.cpp's ROCm jobs at b10470. Its own release.yml calls the generated one, and its docker.yml builds the image.
schema: 1
project: {preset: llama.cpp, version: b10470}
release: {mode: reusable}
ci: {branches: master}
cache: {prune: true}
defaults:
  os: ubuntu-22.04
  rocm: "7.14.0"
  in: ci
  allow: {unofficial-target: llama.cpp ships more GPUs than AMD lists}
builds:
  linux:
    in: release
    targets: [gfx908, gfx90a, gfx942, gfx950, gfx101X, gfx103X, gfx1100, gfx1101, gfx1102,
              gfx1150, gfx1151, gfx1152, gfx120X]
    cmake: {GGML_RPC: ON}
    gpu_test: {runner: [self-hosted, Linux, AMD], target: gfx1151, env: {HIP_LAUNCH_BLOCKING: 1}, blocking: false}
  windows:
    os: windows-2022
    in: release
    targets: [gfx101X, gfx103X, gfx110X, gfx115X, gfx120X]
    package:
      bundle: runtime
      asset: llama-bin-win-rocm-{rocm_series}-x64.zip  # the caller adds the tag
    allow: {unbundled-windows: its users install ROCm for the BLAS libraries}
  image:
    os: ubuntu-24.04
    rocm: "7.2.1"
    in: docker
    targets: [gfx908, gfx90a, gfx942, gfx1030, gfx1100, gfx1101, gfx1102, gfx1150, gfx1151, gfx120X]
    dockerfile:
      stages_before: |
        FROM docker.io/library/node:24 AS ui
        COPY tools/ui /ui
        WORKDIR /ui
        ARG APP_VERSION
        RUN npm ci && LLAMA_BUILD_NUMBER="$APP_VERSION" npm run build
      before_configure: COPY --from=ui /ui/dist /src/tools/ui/dist
      stages_after: |
        FROM runtime AS light
        HEALTHCHECK NONE
        ENTRYPOINT ["/app/llama-cli"]

        FROM runtime AS server
  oldest:
    rocm: "6.1.2"
    targets: gfx1030
  werror:
    rocm: "7.2.1"
    targets: gfx942
    flags: [-Werror, -Wno-tautological-compare]
  spills:
    rocm: "7.2.1"
    targets: gfx908
    cmake: {GGML_HIP_EXPORT_METRICS: ON}
    steps:
      # The check needs the compiler's remarks in a file, and ccache replays them.
      after_build: |
        cmake --build "$BUILD_DIR" --target ggml-hip --clean-first >remarks.log
        python3 scripts/hip/gcn-cdna-vgpr-check.py remarks.log
