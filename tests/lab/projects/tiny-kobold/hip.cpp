#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>

#ifdef GGML_HIP_ROCWMMA_FATTN
#include <rocwmma/rocwmma-version.hpp>
#define QUOTE(x) #x
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)
#define DESCRIPTION "rocwmma=" DOTTED(ROCWMMA_VERSION_MAJOR, ROCWMMA_VERSION_MINOR, ROCWMMA_VERSION_PATCH)
#else
#define DESCRIPTION "rocwmma=none"
#endif

__global__ void twice(float *values) { values[0] *= 2.0f; }

extern "C" const char *describe_hip(void) {
    hipblasHandle_t handle;
    hipblasCreate(&handle);
    twice<<<1, 1>>>(nullptr);
    return DESCRIPTION;
}
