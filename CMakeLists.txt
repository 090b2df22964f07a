cmake_minimum_required(VERSION 3.25)
project(filldown VERSION 0.2.0 DESCRIPTION "Spreadsheet formula groups on CPUs and OpenCL devices"
        LANGUAGES C CXX)

include(CMakeDependentOption)
option(FILLDOWN_STATIC_AND_SHARED "Build both kinds, whatever BUILD_SHARED_LIBS says"
  ${PROJECT_IS_TOP_LEVEL})
option(FILLDOWN_OPENCL "Build the OpenCL back end" ON)
option(FILLDOWN_INSTALL "Install the libraries and their headers" ${PROJECT_IS_TOP_LEVEL})
option(FILLDOWN_BUILD_WORKBOOK "Build the workbook host" ${PROJECT_IS_TOP_LEVEL})
option(FILLDOWN_BUILD_PROGRAMS "Build filldown and filldown-bench" ${PROJECT_IS_TOP_LEVEL})
option(FILLDOWN_BUILD_PYTHON "Build the Python package; needs the workbook host and nanobind" OFF)
# The tests reach inside the static library, and hold OpenCL against the CPU.
cmake_dependent_option(FILLDOWN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
  "FILLDOWN_OPENCL;NOT BUILD_SHARED_LIBS" OFF)
option(FILLDOWN_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
option(FILLDOWN_QUICK_BUILD "Compile for one instruction set, and a folder at a time" OFF)
option(FILLDOWN_FUZZ "Build the libFuzzer programs; the fuzz preset has their flags" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The same bits on every back end: only an fma that a body spells out may be fused, whatever
# flags a parent project has.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Bodies join conditions with & and |, so that they have no branches.
  add_compile_options(-Wno-bitwise-instead-of-logical -Wno-bitwise-conditional-parentheses)
endif()
if(FILLDOWN_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT FILLDOWN_QUICK_BUILD)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(BUILD_SHARED_LIBS)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  list(APPEND CMAKE_INSTALL_RPATH $ORIGIN/${libraries})
endif()

add_subdirectory(src)
if(FILLDOWN_BUILD_PROGRAMS)
  add_subdirectory(bench)
endif()
if(FILLDOWN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
