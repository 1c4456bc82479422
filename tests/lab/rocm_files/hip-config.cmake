get_filename_component(HIP_PACKAGE_PREFIX_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(TARGET hip::host)
  return()
endif()

add_library(hip::amdhip64 UNKNOWN IMPORTED)
set_target_properties(hip::amdhip64 PROPERTIES
  IMPORTED_LOCATION "${HIP_PACKAGE_PREFIX_DIR}/lib/@file@"
  INTERFACE_INCLUDE_DIRECTORIES "${HIP_PACKAGE_PREFIX_DIR}/include")

add_library(hip::host INTERFACE IMPORTED)
target_link_libraries(hip::host INTERFACE hip::amdhip64)
target_compile_definitions(hip::host INTERFACE __HIP_PLATFORM_AMD__=1)

# As in the real package, this never reads CMAKE_HIP_ARCHITECTURES, and with no targets clang falls back to gfx906.
set(GPU_TARGETS "${AMDGPU_TARGETS}" CACHE STRING "GPU targets to compile for")
add_library(hip::device INTERFACE IMPORTED)
target_link_libraries(hip::device INTERFACE hip::host)
target_compile_options(hip::device INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x hip>")
foreach(gpu IN LISTS GPU_TARGETS)
  target_compile_options(hip::device INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${gpu}>")
endforeach()
