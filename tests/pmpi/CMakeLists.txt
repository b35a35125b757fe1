# Unchanged programs under `remap run`. The Python tests start them and read the reports.

find_package(Threads REQUIRED)

add_executable(pmpi_program program.c checked.c)
target_link_libraries(pmpi_program PRIVATE mpi-harness remap-checker remap)

add_executable(pmpi_nonblocking nonblocking.c checked.c)
target_link_libraries(pmpi_nonblocking PRIVATE mpi-harness remap-checker remap Threads::Threads)

add_executable(pmpi_counts counts.c)
target_link_libraries(pmpi_counts PRIVATE mpi-harness remap)

add_executable(pmpi_adapt adapt.c)
target_link_libraries(pmpi_adapt PRIVATE MPI::MPI_C)

# One that is linked to the drop-in.
add_executable(pmpi_linked sum.c)
target_link_libraries(pmpi_linked PRIVATE remap-pmpi MPI::MPI_C)

add_executable(pmpi_wrapper wrapper.c)
target_link_libraries(pmpi_wrapper PRIVATE mpi-harness remap)

add_library(pmpi-mocks MODULE mocks.c)
set_target_properties(pmpi-mocks PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "")
target_link_libraries(pmpi-mocks PRIVATE ${CMAKE_DL_LIBS})

file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.c)
add_executable(pmpi_generator ${generator_sources})
target_link_libraries(pmpi_generator PRIVATE MPI::MPI_C Threads::Threads m)

foreach(name allocation interleavings library mistakes resources routing)
  add_executable(pmpi_${name} survival/${name}.c)
  target_link_libraries(pmpi_${name} PRIVATE mpi-harness remap-checker remap m)
endforeach()

foreach(name counter slow)
  add_library(pmpi-${name} MODULE ${name}.c)
  set_target_properties(pmpi-${name} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "")
  target_link_libraries(pmpi-${name} PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
endforeach()

# What mpi_threads and pmpi_threads need, for a build under ThreadSanitizer.
add_custom_target(thread-tests)
add_dependencies(thread-tests mpi_threads pmpi_generator pmpi_interleavings pmpi_nonblocking
                 pmpi_program remap-cli)

add_subdirectory(bypass)
add_subdirectory(placing)
add_subdirectory(runtimes)

if(REMAP_HAVE_FORTRAN)
  foreach(binding MPIF_H MPI MPI_F08)
    string(TOLOWER pmpi_fortran_${binding} name)
    add_executable(${name} bindings.F90)
    target_compile_definitions(${name} PRIVATE USE_${binding})
    target_link_libraries(${name} PRIVATE MPI::MPI_Fortran)
    # Without interfaces, the compiler objects to buffers of several types and ranks.
    if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" AND NOT binding STREQUAL "MPI_F08")
      target_compile_options(${name} PRIVATE -fallow-argument-mismatch -w)
    endif()
  endforeach()

  add_library(pmpi-plug-in MODULE bindings.F90)
  target_compile_definitions(pmpi-plug-in PRIVATE USE_MPI_F08)
  target_link_libraries(pmpi-plug-in PRIVATE MPI::MPI_Fortran)
  add_executable(pmpi_plug_in_host plug_in_host.c)
  target_link_libraries(pmpi_plug_in_host PRIVATE ${CMAKE_DL_LIBS})
endif()

find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_symbol_exists(OPEN_MPI mpi.h REMAP_IS_OPEN_MPI)
include(CheckCSourceCompiles)
check_c_source_compiles("#include <mpi.h>
#if !defined(OPEN_MPI) && MPICH_NUMVERSION < 40300000
#error
#endif
int main(void) { return 0; }" REMAP_HAS_PROGRESS_HOOK)
set(environment REMAP_TEST_BUILD=${PROJECT_BINARY_DIR} REMAP_TEST_LAUNCHER=${REMAP_TEST_LAUNCHER}
    REMAP_TEST_OPEN_MPI=${REMAP_IS_OPEN_MPI} REMAP_TEST_SANITIZE=${REMAP_SANITIZE}
    REMAP_TEST_HOOK=${REMAP_HAS_PROGRESS_HOOK})
foreach(name adapt calls counts fallbacks bypass generated interleavings languages mistakes nonblocking
        placing report resources routing runtimes threads verdict)
  add_test(NAME pmpi_${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py -v)
  set_tests_properties(pmpi_${name} PROPERTIES LABELS mpi TIMEOUT 600 ENVIRONMENT "${environment}")
  # The same again, in a world whose ranks have traded places. Not the tests of what is preloaded.
  if(NOT name MATCHES "^(adapt|bypass|placing|runtimes|verdict)$" AND NOT REMAP_SANITIZE)
    add_test(NAME pmpi_placed_${name}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py -v)
    set_tests_properties(pmpi_placed_${name} PROPERTIES LABELS mpi TIMEOUT 600
                         ENVIRONMENT "${environment};REMAP_PLACE=random:1")
  endif()
endforeach()
set_tests_properties(pmpi_generated pmpi_interleavings pmpi_resources PROPERTIES PROCESSORS 2)

add_test(NAME pmpi_long_generated
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_generated.py -v)
set_tests_properties(pmpi_long_generated PROPERTIES LABELS "mpi;large" TIMEOUT 3600
                     ENVIRONMENT "${environment};REMAP_TEST_SECONDS=600;REMAP_TEST_SEED=1000")
