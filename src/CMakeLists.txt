# Each layer of the core is an object library. The static and the shared library are both made of
# those, and `filldown::filldown` is the one that BUILD_SHARED_LIBS chooses.

set(core_modules libxxhash libutf8proc libpcre2-8)
set(file_modules libzip expat libisal)
pkg_check_modules(core_packages REQUIRED IMPORTED_TARGET GLOBAL ${core_modules})
find_path(FILLDOWN_BOOST_INCLUDE_DIR boost/container/small_vector.hpp REQUIRED)

add_library(filldown_internal INTERFACE)
target_include_directories(filldown_internal INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/kernels ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(filldown_internal SYSTEM INTERFACE ${FILLDOWN_BOOST_INCLUDE_DIR})
target_link_libraries(filldown_internal INTERFACE PkgConfig::core_packages Threads::Threads)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp *.hpp)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT body_ids.stamp BYPRODUCTS ${generated}/body_ids.hpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${generated}/body_ids.hpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/functions/body_ids.cmake
  COMMAND ${CMAKE_COMMAND} -E touch body_ids.stamp
  DEPENDS ${core_sources} functions/body_ids.cmake
  COMMENT "Numbering bodies")
add_custom_target(filldown_body_ids DEPENDS body_ids.stamp)
add_dependencies(filldown_internal filldown_body_ids)
target_include_directories(filldown_internal INTERFACE ${generated})

if(FILLDOWN_QUICK_BUILD)
  # Most of the time goes into headers, so each target's sources are compiled as one. A name that is
  # private to a file must therefore be unique in its layer.
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

include(package/libraries.cmake)
filldown_library(filldown filldown::filldown ${PROJECT_VERSION_MAJOR})
add_library(filldown ALIAS filldown_${chosen_kind})

# Adds sources to the core, as the object library filldown_<name>.
function(filldown_objects name)
  add_library(filldown_${name} OBJECT ${ARGN})
  target_link_libraries(filldown_${name} PRIVATE filldown_internal)
  foreach(kind IN LISTS kinds)
    target_sources(filldown_${kind} PRIVATE $<TARGET_OBJECTS:filldown_${name}>)
  endforeach()
  if(FILLDOWN_QUICK_BUILD AND name STREQUAL "base")
    target_precompile_headers(filldown_base PRIVATE
      <algorithm> <array> <atomic> <bit> <chrono> <cmath> <functional> <map> <memory> <mutex>
      <numeric> <optional> <span> <string> <unordered_map> <variant> <vector>
      ${PROJECT_SOURCE_DIR}/include/filldown/engine.hpp)
  elseif(FILLDOWN_QUICK_BUILD)
    target_precompile_headers(filldown_${name} REUSE_FROM filldown_base)
  endif()
endfunction()

# Adds every source file of the current folder, and of the folders in it that are named, to the core.
function(filldown_layer name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE inner)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${inner})
  filldown_objects(${name} ${sources})
endfunction()

# Vector loops are compiled once per instruction set: see base/instruction_set.hpp.
set(instruction_sets baseline)
set(flags_baseline -O3)
if(FILLDOWN_QUICK_BUILD)
  set(flags_baseline "")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
  set(flags_avx2 -O3 -mavx2 -mfma)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl
      -mprefer-vector-width=512)
endif()

set(folders base text functions syntax eval index order plan cpu opencl engine model columns c_api)
if(FILLDOWN_BUILD_WORKBOOK OR FILLDOWN_BUILD_PROGRAMS)
  list(APPEND folders workbook formats analysis)
endif()
if(FILLDOWN_BUILD_PROGRAMS)
  list(APPEND folders cli)
endif()
if(FILLDOWN_BUILD_PYTHON)
  list(APPEND folders python)
endif()
if(FILLDOWN_INSTALL)
  list(APPEND folders package)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
