# Each test_*.c is a cmocka program that needs no launcher.

pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "remap: built without cmocka: no unit tests")
  return()
endif()

add_library(unit-support INTERFACE)
target_include_directories(unit-support INTERFACE .)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
if(support)
  add_library(unit-support-objects OBJECT ${support})
  target_link_libraries(unit-support-objects PRIVATE remap-internal PkgConfig::CMOCKA)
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
