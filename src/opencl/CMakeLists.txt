if(FILLDOWN_OPENCL)
  find_package(OpenCL REQUIRED GLOBAL)
  find_package(fmt REQUIRED)
  find_path(FILLDOWN_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)
  filldown_layer(opencl)
  target_include_directories(filldown_opencl SYSTEM PRIVATE ${FILLDOWN_CLHPP_INCLUDE_DIR})
  target_link_libraries(filldown_opencl PRIVATE OpenCL::OpenCL fmt::fmt-header-only)
  filldown_links(filldown OpenCL::OpenCL)
  set_source_files_properties(binary_store.cpp PROPERTIES
    COMPILE_DEFINITIONS FILLDOWN_VERSION="${PROJECT_VERSION}")
else()
  # The linker stays, so that user functions are checked alike in both builds.
  filldown_objects(opencl absent/runtime.cpp definitions.cpp library.cpp)
endif()

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
add_custom_command(OUTPUT kernel_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=kernel_files.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_kernels.cmake
  DEPENDS ${kernel_files} embed_kernels.cmake
  COMMENT "Embedding kernels/")
target_sources(filldown_opencl PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernel_files.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/kernel_files.cpp PROPERTIES
  COMPILE_OPTIONS -Wno-overlength-strings)
