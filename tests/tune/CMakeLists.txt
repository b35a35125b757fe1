# `remap tune` in real jobs.

find_package(Python3 3.9 QUIET)
if(Python3_FOUND)
  add_dependencies(remap-cli test-preload)
  add_test(NAME tune_command COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/command.py
                                     ${REMAP_TEST_LAUNCHER} $<TARGET_FILE:remap-cli>)
  set_tests_properties(tune_command PROPERTIES LABELS mpi TIMEOUT 300)
endif()
