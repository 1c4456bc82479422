#include "api.h"

const char *ggml_cpu_describe(void);
const char *ggml_hip_describe(void);

API int ggml_list_backends(int (*print)(const char *)) {
#ifdef LINKS_ggml_cpu
    print(ggml_cpu_describe());
#endif
#ifdef LINKS_ggml_hip
    print(ggml_hip_describe());
#endif
    return ggml_base_init();
}
