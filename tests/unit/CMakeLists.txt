# Each test_*.c is a cmocka program that needs no launcher.

pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "remap: built without cmocka: no unit tests")
  return()
endif()

# Machines as hwloc archives them, for the tests that can also be given a folder of real ones.
set(machines ${PROJECT_BINARY_DIR}/tests/machines)
find_program(LSTOPO NAMES lstopo-no-graphics lstopo)
file(COPY data/site.conf DESTINATION ${machines})
if(LSTOPO)
  set(epyc "pack:2 group:4 [numa] l3:2 l2:8 core:1 pu:2")
  set(power "pack:2 [numa] l3:11 core:2 pu:4")
  set(two_memories "pack:1 group:4 [numa] [numa] l2:8 core:2 pu:4")
  foreach(name epyc power two_memories)
    execute_process(COMMAND ${LSTOPO} -f -i ${${name}} ${machines}/${name}.xml)
  endforeach()
  # A cpuset that leaves packages of unequal sizes, and the host that builds the tests.
  execute_process(COMMAND ${LSTOPO} -f -i ${power} --restrict 0xffff,0xffffffff,0xffffffff,0xfffffff0
                          ${machines}/restricted.xml)
  execute_process(COMMAND ${LSTOPO} -f ${machines}/here.xml)
endif()

add_library(unit-support INTERFACE)
target_include_directories(unit-support INTERFACE .)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
if(support)
  add_library(unit-support-objects OBJECT ${support})
  target_link_libraries(unit-support-objects PRIVATE remap-internal PkgConfig::CMOCKA)
  target_compile_definitions(unit-support-objects PRIVATE TEST_MACHINES="${machines}")
  target_sources(unit-support INTERFACE $<TARGET_OBJECTS:unit-support-objects>)
endif()

file(GLOB_RECURSE tests CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit-support remap-graph-file remap-internal PkgConfig::CMOCKA)
  target_compile_definitions(${name} PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()

# It shares the benchmark's machines, and its count of allocations.
set(planning ${PROJECT_SOURCE_DIR}/bench/planning)
target_sources(test_planning_cost PRIVATE ${planning}/cluster.c ${planning}/heap.c)
target_include_directories(test_planning_cost PRIVATE ${planning})
target_link_options(test_planning_cost PRIVATE LINKER:--wrap=calloc,--wrap=realloc,--wrap=free)
