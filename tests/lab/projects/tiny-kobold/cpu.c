const char *describe_cpu(void) {
#if defined(__AVX2__)
    return "cpu=avx2";
#elif defined(__AVX__)
    return "cpu=avx";
#else
    return "cpu=sse";
#endif
}
