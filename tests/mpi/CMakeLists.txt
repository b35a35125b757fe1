# Tests that run under the launcher. `ctest -LE large` is the quick run.

set(support ${CMAKE_CURRENT_SOURCE_DIR}/support)
set(REMAP_TEST_LAUNCHER ${CMAKE_CURRENT_BINARY_DIR}/launch CACHE INTERNAL "launch RANKS PROGRAM...")
configure_file(support/launch.in ${REMAP_TEST_LAUNCHER} @ONLY)

# It is also loaded into programs that have no sanitizer, such as shells and interpreters.
add_library(test-preload MODULE support/preload.c)
set_target_properties(test-preload PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test-preload PRIVATE ${CMAKE_DL_LIBS})

# remap_add_mpi_test(NAME name RANKS n COMMAND target-or-program [argument...]
#                    [LABELS label...] [ENVIRONMENT NAME=value...] [TIMEOUT seconds])
# Any folder added after this one may call it. An exit status of 77 is a skip.
function(remap_add_mpi_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;RANKS;TIMEOUT" "COMMAND;LABELS;ENVIRONMENT")
  if(NOT test_TIMEOUT)
    set(test_TIMEOUT 300)
  endif()
  list(POP_FRONT test_COMMAND program)
  if(TARGET ${program})
    add_dependencies(${program} test-preload)
    set(program $<TARGET_FILE:${program}>)
  endif()
  add_test(NAME ${test_NAME} COMMAND ${REMAP_TEST_LAUNCHER} ${test_RANKS} ${program} ${test_COMMAND})
  math(EXPR last_resort "${test_TIMEOUT} + 15")
  list(APPEND test_LABELS mpi)
  list(APPEND test_ENVIRONMENT MPIEXEC_TIMEOUT=${test_TIMEOUT})
  # Waiting ranks spin, so jobs that share cores take longer together than one after the other.
  # MPICH tells of datatypes that were never freed.
  set_tests_properties(${test_NAME} PROPERTIES LABELS "${test_LABELS}" TIMEOUT ${last_resort}
                       ENVIRONMENT "${test_ENVIRONMENT}" SKIP_RETURN_CODE 77
                       PROCESSORS ${test_RANKS} FAIL_REGULAR_EXPRESSION "leaked handle")
endfunction()

add_library(mpi-harness STATIC support/harness.c support/wrappers.c)
target_include_directories(mpi-harness PUBLIC .)
target_compile_definitions(mpi-harness PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
find_package(Threads REQUIRED)
target_link_libraries(mpi-harness PUBLIC remap-checker Threads::Threads ${CMAKE_DL_LIBS} m)

# Builds PATH.c as mpi_NAME and runs it, passing further arguments to remap_add_mpi_test(). Only
# those in internal/ see more than the public library.
function(add_program path ranks)
  string(REPLACE "internal/" "internal_" name ${path})
  get_filename_component(name ${name} NAME)
  add_executable(mpi_${name} ${path}.c)
  if(name MATCHES "^internal_")
    target_link_libraries(mpi_${name} PRIVATE mpi-harness remap-checker remap-internal)
  else()
    target_link_libraries(mpi_${name} PRIVATE mpi-harness remap-checker remap)
  endif()
  remap_add_mpi_test(NAME mpi_${name} RANKS ${ranks} ${ARGN} COMMAND mpi_${name})
endfunction()

# Runs one of a program's tests in a job of its own, whose output decides.
function(expect_output name ranks test pattern)
  remap_add_mpi_test(NAME mpi_${test} RANKS ${ranks} COMMAND mpi_${name} ${test})
  set_tests_properties(mpi_${test} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}"
                       FAIL_REGULAR_EXPRESSION "FAILED in")
endfunction()

add_program(internal/datatype 1)
add_program(internal/reduction 1)
add_program(internal/tags 3)
add_program(internal/discovery 5)
add_program(internal/allocation 4)
target_link_options(mpi_internal_allocation PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)
add_program(internal/adapt 6)
target_link_options(mpi_internal_adapt PRIVATE LINKER:--wrap=clock_gettime)
add_program(algorithms 13)
# The mappers know nothing of MPI, so the other suites leave these to the default one.
remap_add_mpi_test(NAME mpi_other_mappers RANKS 13 LABELS once COMMAND mpi_algorithms
                   in_the_heuristics_order in_scotchs_order in_the_given_order)
add_program(property 13)
add_program(reproducible 13)
add_program(traffic 12)
add_program(topologies 12)
add_program(cache 8)
add_program(requests 5)
add_program(results 4)
add_program(rules 4)
add_program(transport/shared_memory 4)
add_program(transport/single_copy 4)
add_program(memory 4)
add_program(errors 3)
add_program(lifetime 3)
add_program(threads 3)
add_program(locale 2)
add_program(relaying 12)
add_program(devices/staging 4)

# They lie where no loader looks for a real driver. Of Intel's, only the name matters.
foreach(name cuda ze_loader)
  add_library(${name}-stand-in SHARED devices/driver.c)
  set_target_properties(${name}-stand-in PROPERTIES OUTPUT_NAME ${name} SOVERSION 1 LINK_OPTIONS ""
                        COMPILE_OPTIONS "-Wall;-Wextra" C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/cuda)
endforeach()
add_executable(pmpi_staging devices/staging.c ../pmpi/checked.c)
target_compile_definitions(pmpi_staging PRIVATE DROP_IN)
target_link_libraries(pmpi_staging PRIVATE mpi-harness remap-checker remap)
foreach(program mpi_staging pmpi_staging)
  target_compile_definitions(${program} PRIVATE STAND_IN="$<TARGET_FILE:cuda-stand-in>")
  add_dependencies(${program} cuda-stand-in)
endforeach()

expect_output(errors 2 abort_for_a_setting "allreduce[^\n]*'rign'[^\n]*recursive-doubling")
expect_output(errors 2 abort_for_an_argument "root[^\n]*4242")
remap_add_mpi_test(NAME mpi_finalize RANKS 3 COMMAND mpi_lifetime collectives_work_inside_finalize)
remap_add_mpi_test(NAME mpi_single_copy_seccomp RANKS 2
                   COMMAND mpi_single_copy a_seccomp_filter_kills_nobody)
set(contained unshare --map-current-user --pid --fork --mount-proc)
execute_process(COMMAND ${contained} true RESULT_VARIABLE unshare_failed OUTPUT_QUIET ERROR_QUIET)
if(NOT unshare_failed AND NOT REMAP_SANITIZE)
  # The MPI libraries' own shared memory does not work across PID namespaces.
  remap_add_mpi_test(NAME mpi_single_copy_namespaces RANKS 2
                     COMMAND ${contained} $<TARGET_FILE:mpi_single_copy> foreign_pids_are_never_used
                     ENVIRONMENT OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
                                 UCX_TLS=self,sysv MPIR_CVAR_CH4_CMA_ENABLE=0)
endif()
if(REMAP_SANITIZE MATCHES "address")
  expect_output(lifetime 1 lose_a_wrapper "detected memory leaks.*remap_comm_create")
endif()

# It complains of the categories that the file leaves out, and writes the locale all the same.
execute_process(COMMAND localedef -c -i ${CMAKE_CURRENT_SOURCE_DIR}/data/comma.locale
                        ${CMAKE_CURRENT_BINARY_DIR}/comma OUTPUT_QUIET ERROR_QUIET)
set_property(TEST mpi_locale APPEND PROPERTY ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

if(TARGET remap-check)
  remap_add_mpi_test(NAME mpi_self_check RANKS 3 COMMAND remap-check --calls 6)
  remap_add_mpi_test(NAME mpi_self_check_usage RANKS 2 COMMAND remap-check broadcast)
  set_tests_properties(mpi_self_check_usage PROPERTIES PASS_REGULAR_EXPRESSION "not a collective")
endif()

add_program(huge 4 LABELS large TIMEOUT 3600)
set_tests_properties(mpi_huge PROPERTIES RUN_SERIAL ON)
remap_add_mpi_test(NAME mpi_huge_datatypes RANKS 1 LABELS large
                   COMMAND mpi_internal_datatype totals_beyond_2_gib elements_beyond_2_gib)
remap_add_mpi_test(NAME mpi_soak RANKS 4 COMMAND mpi_memory LABELS large TIMEOUT 3600
                   ENVIRONMENT REMAP_TEST_CALLS=1000000)
remap_add_mpi_test(NAME mpi_every_allocation RANKS 4 COMMAND mpi_internal_allocation LABELS large
                   TIMEOUT 3600 ENVIRONMENT REMAP_TEST_EVERY=1)
remap_add_mpi_test(NAME mpi_long_property RANKS 13 COMMAND mpi_property LABELS large TIMEOUT 3600
                   ENVIRONMENT REMAP_TEST_SEED=1000 REMAP_TEST_ROUNDS=1000)
remap_add_mpi_test(NAME mpi_many_wrappers RANKS 3 LABELS large ENVIRONMENT REMAP_TEST_CYCLES=40000
                   COMMAND mpi_lifetime communicator_ids_do_not_run_out)
