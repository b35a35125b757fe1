# Programs and stand-ins for test_runtimes.py.

add_executable(pmpi_conduct conduct.c)
target_link_libraries(pmpi_conduct PRIVATE mpi-harness Threads::Threads)

add_executable(pmpi_models models.c)
target_link_libraries(pmpi_models PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})

foreach(kind constructor ch3 no_fortran intel f08ts shmem io_profiler)
  string(TOUPPER ${kind} macro)
  add_library(pmpi-${kind} SHARED stand_ins.c)
  set_target_properties(pmpi-${kind} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS ""
                        C_VISIBILITY_PRESET default)
  target_compile_definitions(pmpi-${kind} PRIVATE ${macro})
  target_link_libraries(pmpi-${kind} PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
endforeach()

add_executable(pmpi_started_early models.c)
target_link_libraries(pmpi_started_early PRIVATE -Wl,--no-as-needed pmpi-constructor MPI::MPI_C
                      ${CMAKE_DL_LIBS})

# It has an MPI of its own, and so is linked to none.
add_library(pmpi-foreign SHARED foreign.c)
target_compile_definitions(pmpi-foreign PRIVATE LIBRARY)
add_executable(pmpi_foreign foreign.c)
target_link_libraries(pmpi_foreign PRIVATE pmpi-foreign ${CMAKE_DL_LIBS})
set_target_properties(pmpi-foreign pmpi_foreign PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-fPIC"
                      LINK_OPTIONS "" C_VISIBILITY_PRESET default)
