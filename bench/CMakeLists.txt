file(GLOB sources CONFIGURE_DEPENDS remap-bench/*.c)
add_library(remap-bench-objects OBJECT ${sources}) # the tests link these again
target_link_libraries(remap-bench-objects PUBLIC remap-timing remap::remap)
add_executable(remap-bench)
target_link_libraries(remap-bench PRIVATE remap-bench-objects)
install(TARGETS remap-bench)

if(REMAP_SIMGRID)
  target_link_options(remap-bench-objects PUBLIC LINKER:--wrap=smpi_clock_gettime)
else()
  file(GLOB sources CONFIGURE_DEPENDS mapping/*.c)
  add_executable(remap-bench-mapping ${sources})
  target_link_libraries(remap-bench-mapping PRIVATE remap-internal)

  add_executable(remap-bench-planning planning/main.c planning/cluster.c planning/heap.c)
  target_link_libraries(remap-bench-planning PRIVATE remap-internal)
  target_link_options(remap-bench-planning PRIVATE LINKER:--wrap=calloc,--wrap=realloc,--wrap=free)

  add_executable(remap-bench-drop-in drop_in.c)
  target_link_libraries(remap-bench-drop-in PRIVATE MPI::MPI_C)

  add_executable(remap-bench-wrappers wrapper_costs.c)
  target_link_libraries(remap-bench-wrappers PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
endif()

add_executable(remap-bench-startup mapping_startup.c)
target_link_libraries(remap-bench-startup PRIVATE remap::remap)
