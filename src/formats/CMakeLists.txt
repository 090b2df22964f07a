# Reading and writing files: io/ is what all formats share, and each format has a folder.

pkg_check_modules(file_packages REQUIRED IMPORTED_TARGET GLOBAL ${file_modules})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(filldown_workbook PRIVATE ${sources})
target_link_libraries(filldown_workbook PRIVATE PkgConfig::file_packages)
filldown_links(filldown_workbook
  $<BUILD_INTERFACE:PkgConfig::file_packages> $<INSTALL_INTERFACE:PkgConfig::filldown_files>)
