file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

add_executable(remap-cli ${sources})
set_target_properties(remap-cli PROPERTIES OUTPUT_NAME remap)
target_link_libraries(remap-cli PRIVATE remap-timing remap-graph-file remap-internal)
set_source_files_properties(launch/launcher.c PROPERTIES COMPILE_DEFINITIONS
                            REMAP_MPIEXEC="${MPIEXEC_EXECUTABLE}")

# `remap run` looks for the drop-in relative to itself: as installed, and then as built.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(remap-cli PRIVATE BIN_TO_LIB="${bin_to_lib}"
                           DROP_IN_FILE="$<TARGET_FILE_NAME:remap-pmpi>"
                           INTERCEPTORS_FILE="$<TARGET_FILE_NAME:remap-world>")
add_dependencies(remap-cli remap-pmpi remap-world)

if(REMAP_INSTALL)
  install(TARGETS remap-cli)
  install(FILES remap.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
