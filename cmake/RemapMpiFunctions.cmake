# remap_list_mpi_functions(FILE) reads mpi.h and writes a line of C for each function in it:
#
#   DECLARED(name)   for all of them, sorted
#   WRAPPED(name, count, handle, comms, (parameters), (arguments))
#
# WRAPPED is for those that take a communicator, a window, a request, a message or a communicator's
# callback, for the one that gives a session's groups, for MPI_Pcontrol, and for reading and writing
# files.
# `count` is the number of parameters, `handle` the index of the first communicator or
# window among them or -1, and `comms` the number of communicators. Among the arguments, each
# communicator stands in COMM().

function(remap_preprocess_mpi_h result)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/mpi_h.c)
  file(WRITE ${source} "#define OMPI_OMIT_MPI1_COMPAT_DECLS 0\n#include <mpi.h>\n"
                       "#ifdef OPEN_MPI\n#include <mpi-ext.h>\n#endif\n")
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  list(TRANSFORM MPI_C_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
  execute_process(COMMAND ${CMAKE_C_COMPILER} ${flags} ${includes} ${definitions} -E -P ${source}
                  OUTPUT_VARIABLE text ERROR_VARIABLE complaint RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "cannot read mpi.h: ${complaint}")
  endif()
  # Brackets would change how CMake splits its lists.
  string(REGEX REPLACE "\\[[^]]*\\]" "*" text "${text}")
  string(REGEX REPLACE "[ \t\r\n]+" " " text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(remap_describe_mpi_function name declared result)
  string(REPLACE "," ";" declared "${declared}")
  set(count 0)
  set(handle -1)
  set(comms 0)
  set(parameters "")
  set(arguments "")
  foreach(parameter IN LISTS declared)
    set(argument a${count})
    if(parameter MATCHES "^ ?MPI_(Comm|Win)( [A-Za-z0-9_]*)? ?$")
      if(handle LESS 0)
        set(handle ${count})
      endif()
      if(CMAKE_MATCH_1 STREQUAL "Comm")
        set(argument "COMM(a${count})")
        math(EXPR comms "${comms} + 1")
      endif()
    endif()
    list(APPEND parameters "word a${count}")
    list(APPEND arguments ${argument})
    math(EXPR count "${count} + 1")
  endforeach()
  list(JOIN parameters ", " parameters)
  list(JOIN arguments ", " arguments)
  set(${result} "WRAPPED(${name}, ${count}, ${handle}, ${comms}, (${parameters}), (${arguments}))"
      PARENT_SCOPE)
endfunction()

function(remap_list_mpi_functions file)
  # These must see the world's own handle: its number, and the abort of the whole job.
  set(exempt "^MPI_(Abort|Comm_c2f|Comm_toint)$")
  set(wanted "MPI_(Comm|Win|Request|Message|Copy_function|Handler_function)")
  set(named "^MPI_(Group_from_session_pset$|Pcontrol$|File_(read|write|sync|close|set_view))")
  set(names "")
  set(lines "")
  remap_preprocess_mpi_h(text)
  string(REGEX MATCHALL "[A-Za-z_]+[ *]+MPIX?_[A-Za-z0-9_]+ ?\\([^()]*\\)" declarations "${text}")
  foreach(declaration IN LISTS declarations)
    string(REGEX MATCH "^([A-Za-z_]+[ *]+)([^ (]+) ?\\((.*)\\)$" matched "${declaration}")
    string(STRIP "${CMAKE_MATCH_1}" type)
    set(name ${CMAKE_MATCH_2})
    set(parameters "${CMAKE_MATCH_3}")
    if(name IN_LIST names)
      continue()
    endif()
    list(APPEND names ${name})
    if(type STREQUAL "int" AND NOT name MATCHES "${exempt}|_c2f$" AND
       (parameters MATCHES "${wanted}" OR name MATCHES "${named}"))
      remap_describe_mpi_function(${name} "${parameters}" line)
      list(APPEND lines "${line}")
    endif()
  endforeach()
  list(SORT names)
  list(SORT lines)
  list(TRANSFORM names REPLACE ".+" "DECLARED(\\0)")
  string(JOIN "\n" content ${names} ${lines})
  file(CONFIGURE OUTPUT ${file} CONTENT "/* Made from mpi.h by RemapMpiFunctions.cmake. */\n@content@\n")
endfunction()
