#include <stdio.h>
#include <stdlib.h>

// Like the real one, it exits 0 when it finds no GPU. STAND_IN_GPU says that the machine has one.
int main(void) {
    if (getenv("STAND_IN_GPU")) {
        puts("Backend 1/2: ROCm0");
        puts("  MUL_MAT(type_a=f16,type_b=f32,m=16,n=1,k=256,bs=[1,1],nr=[1,1]): \033[1;32mOK\033[0m");
        puts("  MUL_MAT(type_a=f16,type_b=f32,m=16,n=1,k=256,bs=[3,2],nr=[1,1]): \033[1;32mOK\033[0m");
        puts("  2/2 tests passed");
        puts("  Backend ROCm0: \033[1;32mOK\033[0m");
    }
    puts("Backend: CPU\n  Skipping\n1/1 backends passed\nOK");
    return 0;
}
