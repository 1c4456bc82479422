#include "api.h"

int ggml_base_init(void) { return 0; }
