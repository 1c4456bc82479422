# What CMake's HIP language loads.
get_filename_component(_hip_lang_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device UNKNOWN IMPORTED)
  set_target_properties(hip-lang::device PROPERTIES
    IMPORTED_LOCATION "${_hip_lang_root}/lib/@file@"
    INTERFACE_INCLUDE_DIRECTORIES "${_hip_lang_root}/include"
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1)
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
