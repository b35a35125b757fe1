# What is installed refers to the prefix only by relative paths, so that it can be moved.

include(CMakePackageConfigHelpers)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/remap)
set(generated ${PROJECT_BINARY_DIR}/packaging)

install(TARGETS remap EXPORT remap-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.png PATTERN *.svg)

# find_package(remap)
install(EXPORT remap-targets NAMESPACE remap:: DESTINATION ${cmake_folder})
configure_file(packaging/remap-config.cmake.in ${generated}/remap-config.cmake @ONLY)
write_basic_package_version_file(${generated}/remap-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/remap-config.cmake ${generated}/remap-config-version.cmake
        DESTINATION ${cmake_folder})

# pkg-config
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_dependencies "")
if(REMAP_STATIC)
  list(TRANSFORM private_libraries REPLACE "^[^/-].*" "-l\\0" OUTPUT_VARIABLE pc_dependencies)
  list(JOIN pc_dependencies " " pc_dependencies)
endif()
configure_file(packaging/remap.pc.in ${generated}/remap.pc @ONLY)
install(FILES ${generated}/remap.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Environment Modules and Lmod
set(module_folder ${CMAKE_INSTALL_DATADIR}/modulefiles/remap)
configure_file(packaging/modulefile.in ${generated}/modulefile @ONLY)
install(FILES ${generated}/modulefile DESTINATION ${module_folder} RENAME ${PROJECT_VERSION})

if(REMAP_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The remap contributors" CACHE STRING "The .deb's maintainer")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_PACKAGE_FILE_NAME remap-${PROJECT_VERSION})
  string(REGEX REPLACE "[][+.*()^$?|]" "\\\\\\0" top "${PROJECT_SOURCE_DIR}")
  set(CPACK_SOURCE_IGNORE_FILES "^${top}/(build[^/]*|\\.git)(/|$)" "/(__pycache__|\\.[a-z]+_cache)/")
  include(CPack)
endif()
