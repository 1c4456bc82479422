"""The environment variables that the generated steps own."""

PIPELINE_VARIABLES = frozenset(
    {
        *(
            "PATH",
            "HOME",
            "WORK",
            "HELPER",
            "SOURCE_DIR",
            "BUILD_DIR",
            "OUTPUT_DIR",
            "CONTAINER",
            "IMAGE",
            "CHECKOUT",
            "ROOT",
        ),
        *("BUILD_ID", "TAG", "ASSET", "ASSET_FOLDER", "SAVE_CACHES", "TARGETS", "TARGET_WORDS", "EXTRA_ARGUMENTS"),
        *("SOURCE_REPOSITORY", "SOURCE_REF", "SDK_DIR", "CCACHE", "CCACHE_DIR", "WAIVED_KERNELS", "TEST_COMMAND"),
        *("ROCM_VERSION", "ROCM_URL", "ROCM_KEY_URL", "ROCM_SUITE", "ROCM_PIN", "ROCM_PACKAGES", "ROCM_ROOT"),
        *("ROCM_PATH", "HIP_PATH", "HIP_PLATFORM", "ROCM_CLANG", "HIPCXX"),
        *("ROCWMMA_URL", "ROCWMMA_REF", "ROCWMMA_SHA256", "ROCWMMA_INCLUDE", "ROCWMMA_ORIGIN"),
    }
)
