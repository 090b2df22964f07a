# The libraries that hosts link, in each kind that is built.

set(chosen_kind static)
if(BUILD_SHARED_LIBS)
  set(chosen_kind shared)
endif()
set(kinds ${chosen_kind})
if(FILLDOWN_STATIC_AND_SHARED)
  set(kinds static shared)
endif()

set(minor_release ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
configure_file(${CMAKE_CURRENT_LIST_DIR}/exports.map.in ${exports} @ONLY)

# Links each kind of lib<name> with libraries that its users do not see.
function(filldown_links name)
  foreach(kind IN LISTS kinds)
    target_link_libraries(${name}_${kind} PRIVATE ${ARGN})
  endforeach()
endfunction()

# Makes the targets <name>_static and <name>_shared, as yet with no sources.
function(filldown_library name alias soversion)
  string(REPLACE "filldown::" "" export_name ${alias})
  foreach(kind IN LISTS kinds)
    string(TOUPPER ${kind} type)
    add_library(${name}_${kind} ${type})
    set_target_properties(${name}_${kind} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${export_name})
    target_compile_features(${name}_${kind} PUBLIC cxx_std_20)
    target_include_directories(${name}_${kind} PUBLIC
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  endforeach()
  if(shared IN_LIST kinds)
    set_target_properties(${name}_shared PROPERTIES
      VERSION ${PROJECT_VERSION} SOVERSION ${soversion} LINK_DEPENDS ${exports})
    target_link_options(${name}_shared PRIVATE LINKER:--version-script=${exports})
  endif()
  filldown_links(${name} Threads::Threads
    $<BUILD_INTERFACE:PkgConfig::core_packages> $<INSTALL_INTERFACE:PkgConfig::filldown_core>)
  add_library(${alias} ALIAS ${name}_${chosen_kind})
endfunction()
