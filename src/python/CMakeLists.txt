# The Python package, on the libraries' public headers only. It can be imported from python/ in the
# build folder, and pyproject.toml makes a wheel of it.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(filldown_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(filldown_python PRIVATE filldown_workbook_static)
target_link_options(filldown_python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(filldown_python PRIVATE FILLDOWN_VERSION="${PROJECT_VERSION}")
# Loops over rows are vectorised only at this level.
target_compile_options(filldown_python PRIVATE ${flags_baseline})
target_compile_options(nanobind-static PRIVATE -w)

set(package ${PROJECT_BINARY_DIR}/python/filldown)
# Most of the time goes into nanobind's headers, so the sources are compiled as one.
set_target_properties(filldown_python PROPERTIES OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/filldown filldown/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/filldown/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS filldown_python DESTINATION filldown COMPONENT wheel)
  install(TARGETS filldown_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
endif()
