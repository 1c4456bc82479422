#include "api.h"

API int ggml_rpc_init(void) { return ggml_base_init(); }
