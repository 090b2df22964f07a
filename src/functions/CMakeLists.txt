filldown_layer(functions)

# Every file in device/ and host/ is a family of registry rows: see rows.hpp.
file(GLOB device_families CONFIGURE_DEPENDS device/*.cpp)
file(GLOB host_families CONFIGURE_DEPENDS host/*.cpp)
set(families "")

foreach(set IN LISTS instruction_sets)
  filldown_objects(bodies_${set} ${device_families})
  target_compile_options(filldown_bodies_${set} PRIVATE ${flags_${set}}
    # A test of the dialect has to leave the loop over rows, or it is not vectorised.
    $<$<CXX_COMPILER_ID:GNU>:--param=max-unswitch-insns=300>
    # Otherwise GCC leaves independent chains of operations one after the other on x86.
    "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
  target_compile_definitions(filldown_bodies_${set} PRIVATE FILLDOWN_ON_DEVICE=true)
  set_target_properties(filldown_bodies_${set} PROPERTIES INSTRUCTION_SET ${set})
endforeach()
foreach(file IN LISTS device_families)
  cmake_path(GET file STEM name)
  set_source_files_properties(${file} PROPERTIES COMPILE_DEFINITIONS
    FILLDOWN_FAMILY_SYMBOL=${name}_$<TARGET_PROPERTY:INSTRUCTION_SET>)
  if(avx2 IN_LIST instruction_sets)
    string(APPEND families "FAMILY(\"${name}\", ${name}_baseline, ${name}_avx2, ${name}_avx512)\n")
  else()
    string(APPEND families "FAMILY(\"${name}\", ${name}_baseline, ${name}_baseline, ${name}_baseline)\n")
  endif()
endforeach()

target_sources(filldown_functions PRIVATE ${host_families})
foreach(file IN LISTS host_families)
  cmake_path(GET file STEM name)
  set_source_files_properties(${file} PROPERTIES COMPILE_DEFINITIONS
    "FILLDOWN_FAMILY_SYMBOL=${name}_host;FILLDOWN_ON_DEVICE=false")
  string(APPEND families "FAMILY(\"${name}\", ${name}_host, ${name}_host, ${name}_host)\n")
endforeach()

file(CONFIGURE OUTPUT families.inc CONTENT "${families}")
target_include_directories(filldown_functions PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
