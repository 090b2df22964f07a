filldown_layer(index)

# Loops over cells that are vectorised only at this level.
set_source_files_properties(criteria_by_row.cpp criteria_scans.cpp criteria_groups.cpp criteria_table.cpp
  window_moments.cpp PROPERTIES COMPILE_OPTIONS "${flags_baseline}")
