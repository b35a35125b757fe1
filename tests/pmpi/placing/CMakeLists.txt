# Programs and libraries for test_placing.py.

foreach(name world traffic)
  add_executable(pmpi_${name} ${name}.c)
  target_link_libraries(pmpi_${name} PRIVATE mpi-harness Threads::Threads)
endforeach()

foreach(kind PROFILER BYPASS NEWER)
  string(TOLOWER pmpi-tool-${kind} name)
  add_library(${name} MODULE tool.c)
  set_target_properties(${name} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "")
  target_compile_definitions(${name} PRIVATE TOOL_${kind})
  target_link_libraries(${name} PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
endforeach()

if(REMAP_HAVE_FORTRAN)
  foreach(binding MPIF_H MPI MPI_F08)
    string(TOLOWER pmpi_world_${binding} name)
    add_executable(${name} world.F90)
    target_compile_definitions(${name} PRIVATE USE_${binding})
    target_link_libraries(${name} PRIVATE MPI::MPI_Fortran)
    set_target_properties(${name} PROPERTIES Fortran_MODULE_DIRECTORY ${name})
    if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU") # MPI fixes the callbacks' arguments
      target_compile_options(${name} PRIVATE -fallow-argument-mismatch -w)
    endif()
  endforeach()
endif()

if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  add_library(pmpi-prototypes OBJECT ${PROJECT_BINARY_DIR}/src/pmpi/mpi_h.c)
  target_compile_options(pmpi-prototypes PRIVATE -aux-info ${CMAKE_CURRENT_BINARY_DIR}/mpi.prototypes)
  target_link_libraries(pmpi-prototypes PRIVATE MPI::MPI_C)
  set_target_properties(pmpi-prototypes PROPERTIES C_COMPILER_LAUNCHER "")
endif()

add_executable(pmpi_phases phases.c)
target_link_libraries(pmpi_phases PRIVATE MPI::MPI_C)
