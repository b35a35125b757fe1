# The drop-in is three libraries:
#   remap-pmpi   what users preload or link. It needs only libc, so it is harmless in any process.
#   remap-layer  which that loads from its own folder, once it has seen the MPI that we were built for.
#   remap-world  interceptors of all calls, preloaded before remap-pmpi to record, place or observe.

file(GLOB sources CONFIGURE_DEPENDS *.c calls/*.c comm/*.c fortran/*.c place/*.c record/*.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/layer.map)
add_library(remap-layer SHARED ${sources} intercept/elf.c)
set_target_properties(remap-layer PROPERTIES LINK_DEPENDS ${exports})
target_compile_definitions(remap-layer PRIVATE LAYER_FILE="$<TARGET_FILE_NAME:remap-layer>")
target_compile_options(remap-layer PRIVATE -fno-plt)
target_link_libraries(remap-layer PRIVATE remap-objects remap-graph-file)
# No -Bsymbolic: the interceptors must see the C calls that our Fortran routines make.
target_link_options(remap-layer PRIVATE LINKER:--version-script=${exports} -ffp-contract=off)

add_library(remap-pmpi SHARED intercept/bypass.c intercept/elf.c intercept/forward.c
            intercept/loader.c intercept/symbols.c intercept/withdraw.c)
target_include_directories(remap-pmpi PRIVATE
                           $<TARGET_PROPERTY:MPI::MPI_C,INTERFACE_INCLUDE_DIRECTORIES>)

include(RemapMpiFunctions)
remap_list_mpi_functions(${CMAKE_CURRENT_BINARY_DIR}/mpi_functions.h)
add_library(remap-world SHARED intercept/world.c intercept/symbols.c)
target_include_directories(remap-world PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

foreach(preloaded remap-pmpi remap-world)
  set_target_properties(${preloaded} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_include_directories(${preloaded} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${preloaded} PRIVATE LAYER_FILE="$<TARGET_FILE_NAME:remap-layer>")
  target_link_libraries(${preloaded} PRIVATE ${CMAKE_DL_LIBS})
  if(REMAP_SANITIZE) # it is also loaded into shells and interpreters, which have none
    set_target_properties(${preloaded} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "")
  endif()
endforeach()
add_dependencies(remap-pmpi remap-layer)

if(REMAP_INSTALL)
  install(TARGETS remap-pmpi EXPORT remap-targets)
  install(TARGETS remap-layer remap-world)
endif()
