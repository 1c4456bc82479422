if(GGML_CPU_ALL_VARIANTS)
  foreach(variant IN ITEMS x64 sse42 sandybridge ivybridge piledriver haswell skylakex cannonlake cascadelake icelake
                           cooperlake zen4 alderlake sapphirerapids)
    add_backend(ggml-cpu-${variant} cpu.c)
  endforeach()
  return()
endif()

add_backend(ggml-cpu cpu.c)
if(GGML_NATIVE)
  target_compile_options(ggml-cpu PRIVATE -march=native)
else()
  target_compile_options(ggml-cpu PRIVATE
    $<$<BOOL:${GGML_SSE42}>:-msse4.2> $<$<BOOL:${GGML_AVX}>:-mavx> $<$<BOOL:${GGML_AVX2}>:-mavx2>
    $<$<BOOL:${GGML_FMA}>:-mfma> $<$<BOOL:${GGML_F16C}>:-mf16c> $<$<BOOL:${GGML_BMI2}>:-mbmi2>)
endif()
