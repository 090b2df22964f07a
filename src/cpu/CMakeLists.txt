filldown_layer(cpu)
if(avx2 IN_LIST instruction_sets)
  set_source_files_properties(program.cpp loop_bet.cpp
    PROPERTIES COMPILE_DEFINITIONS FILLDOWN_HAS_AVX_SWEEPS)
endif()

foreach(set IN LISTS instruction_sets)
  filldown_objects(sweeps_${set} vector/sweeps.cpp vector/number_sweeps.cpp)
  target_compile_options(filldown_sweeps_${set} PRIVATE ${flags_${set}})
  target_compile_definitions(filldown_sweeps_${set} PRIVATE FILLDOWN_SWEEPS=sweeps_${set}
    FILLDOWN_NUMBER_SWEEP=number_sweep_${set})
endforeach()
