#include "api.h"

// Lists the extensions that the compiler was allowed to use, where a test can find them in the file.
API const char *ggml_cpu_describe(void) {
    ggml_base_init();
    return "cpu=x64"
#ifdef __SSE4_2__
           "+sse42"
#endif
#ifdef __AVX__
           "+avx"
#endif
#ifdef __F16C__
           "+f16c"
#endif
#ifdef __FMA__
           "+fma"
#endif
#ifdef __AVX2__
           "+avx2"
#endif
#ifdef __BMI2__
           "+bmi2"
#endif
        ;
}
