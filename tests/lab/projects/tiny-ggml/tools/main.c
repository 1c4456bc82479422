int ggml_list_backends(int (*print)(const char *));

#ifdef _WIN32
// The stand-in Windows toolchain has no C library.
static int puts(const char *line) { return 0; }
#else
#include <stdio.h>
#endif

int main(void) {
    puts("tiny-ggml");
    return ggml_list_backends(puts);
}
