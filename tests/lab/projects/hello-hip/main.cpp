#include <hip/hip_runtime.h>

#ifdef HELLO_HIPBLAS
#include <hipblas/hipblas.h>
#endif

#ifdef HELLO_ROCWMMA
#include <rocwmma/rocwmma-version.hpp>
#include <rocwmma/rocwmma.hpp>
#define QUOTE(x) #x
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)
#define GREETING "hello rocwmma=" DOTTED(ROCWMMA_VERSION_MAJOR, ROCWMMA_VERSION_MINOR, ROCWMMA_VERSION_PATCH)
#else
#define GREETING "hello"
#endif

extern "C" int puts(const char *);
void launch_1(float *values);

// Volatile, so that it stays in a Windows build, which has no C library to print it with.
const char *volatile greeting = GREETING;

int main() {
#ifdef HELLO_HIPBLAS
    hipblasHandle_t handle;
    hipblasCreate(&handle);
#endif
    launch_1(nullptr);
#ifndef _WIN32
    puts(greeting);
#endif
    return hipDeviceSynchronize() + (greeting == nullptr);
}
