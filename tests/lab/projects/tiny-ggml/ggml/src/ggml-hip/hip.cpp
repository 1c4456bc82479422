#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>

#include "api.h"

#ifdef GGML_HIP_ROCWMMA_FATTN
#include <rocwmma/rocwmma-version.hpp>
#include <rocwmma/rocwmma.hpp>
#define QUOTE(x) #x
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)
#define DESCRIPTION "hip rocwmma=" DOTTED(ROCWMMA_VERSION_MAJOR, ROCWMMA_VERSION_MINOR, ROCWMMA_VERSION_PATCH)
#else
#define DESCRIPTION "hip"
#endif

__global__ void twice(float *values) { values[0] *= 2.0f; }

extern "C" API const char *ggml_hip_describe(void) {
    hipblasHandle_t handle;
    ggml_base_init();
    hipblasCreate(&handle);
    twice<<<1, 1>>>(nullptr);
    return DESCRIPTION;
}
