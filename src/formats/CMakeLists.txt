# Reading and writing files: io/ is what all formats share, and each format has a folder.

pkg_check_modules(file_packages REQUIRED IMPORTED_TARGET GLOBAL ${file_modules})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(filldown_workbook PRIVATE ${sources})

# In a quick build, each folder is a unit.
set_target_properties(filldown_workbook PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources filldown_workbook SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  set_source_files_properties(${source} TARGET_DIRECTORY filldown_workbook
    PROPERTIES UNITY_GROUP ${name})
endforeach()

target_link_libraries(filldown_workbook PRIVATE PkgConfig::file_packages)
filldown_links(filldown_workbook
  $<BUILD_INTERFACE:PkgConfig::file_packages> $<INSTALL_INTERFACE:PkgConfig::filldown_files>)
