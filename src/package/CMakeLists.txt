# Installing, and the .deb. All that is installed can be moved to another prefix.

include(CMakePackageConfigHelpers)

set(libraries filldown)
set(other_headers REGEX "/(workbook|model|analysis|simulation|solve)[.]hpp$" EXCLUDE)
if(TARGET filldown_workbook)
  list(APPEND libraries filldown_workbook)
  set(other_headers "")
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/filldown TYPE INCLUDE ${other_headers})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/filldown)
foreach(kind IN LISTS kinds)
  list(TRANSFORM libraries APPEND _${kind} OUTPUT_VARIABLE targets)
  install(TARGETS ${targets} EXPORT filldown-${kind} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT filldown-${kind} NAMESPACE filldown:: DESTINATION ${config_dir})
endforeach()
configure_file(filldown-config.cmake.in filldown-config.cmake @ONLY)
write_basic_package_version_file(filldown-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/filldown-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/filldown-config-version.cmake DESTINATION ${config_dir})

# Further arguments are the linker flags that the static library needs.
function(filldown_pkg_config library description requires)
  string(REPLACE "_" "-" package ${library})
  file(RELATIVE_PATH libraries_to_headers
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  if(shared IN_LIST kinds)
    list(JOIN ARGN " " private_flags)
  else()
    list(JOIN ARGN " " public_flags)
  endif()
  configure_file(library.pc.in ${package}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${package}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(core_flags ${core_packages_LDFLAGS} -lstdc++ -lm -pthread)
if(FILLDOWN_OPENCL)
  list(PREPEND core_flags -lOpenCL)
endif()
filldown_pkg_config(filldown ${PROJECT_DESCRIPTION} "" ${core_flags})
if(TARGET filldown_workbook)
  filldown_pkg_config(filldown_workbook "Workbooks and their files, calculated by Filldown"
    "filldown = ${PROJECT_VERSION}" ${file_packages_LDFLAGS})
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Filldown authors")
  set(CPACK_PACKAGE_DESCRIPTION
    "A library that a spreadsheet engine links to calculate filled-down columns of formulas.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  if(FILLDOWN_OPENCL)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  endif()
  include(CPack)
endif()
