filldown_layer(cpu)

foreach(set IN LISTS instruction_sets)
  filldown_objects(sweeps_${set} vector/sweeps.cpp)
  target_compile_options(filldown_sweeps_${set} PRIVATE ${flags_${set}})
  target_compile_definitions(filldown_sweeps_${set} PRIVATE FILLDOWN_SWEEPS=sweeps_${set})
endforeach()
