include(CMakeFindDependencyMacro)
find_dependency(hip)

get_filename_component(_@name@_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET roc::@name@)
  add_library(roc::@name@ UNKNOWN IMPORTED)
  set_target_properties(roc::@name@ PROPERTIES
    IMPORTED_LOCATION "${_@name@_root}/lib/@file@"
    INTERFACE_LINK_LIBRARIES hip::host)
endif()
