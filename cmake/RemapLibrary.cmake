# The sources are compiled once, into remap-objects, and make two libraries:
#   remap           what users link to; it exports remap_* alone
#   remap-internal  an archive with every symbol, for the tests and the tool; never installed

set(patterns base settings mpi topo algs remap route run cache report core api)
list(TRANSFORM patterns REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.c")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})

# The same twice: as targets, and as the files that users of an installed archive must link to.
set(private_targets PkgConfig::HWLOC Scotch::Scotch m ${CMAKE_DL_LIBS} ${REMAP_ICONV_LIBRARY})
set(private_libraries ${HWLOC_LINK_LIBRARIES} ${SCOTCH_LIBRARIES} ${CMAKE_DL_LIBS}
                      ${REMAP_ICONV_LIBRARY})
if(REMAP_HAVE_YAML)
  list(APPEND private_targets PkgConfig::YAML)
  list(APPEND private_libraries ${YAML_LINK_LIBRARIES})
endif()

add_library(remap-objects OBJECT ${sources})
set_target_properties(remap-objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden)
target_include_directories(remap-objects PUBLIC include src)
target_compile_definitions(remap-objects PUBLIC $<$<BOOL:${REMAP_HAVE_YAML}>:REMAP_HAVE_YAML>
                           REMAP_SYSCONFDIR="${CMAKE_INSTALL_FULL_SYSCONFDIR}")
target_compile_options(remap-objects PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_link_libraries(remap-objects PUBLIC MPI::MPI_C ${private_targets})

# GCC vectorises few loops below -O3.
if(NOT REMAP_SANITIZE)
  list(FILTER sources INCLUDE REGEX "/src/run/op/kernel[^/]*$")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()

# Only the tool, the drop-in and the tests read and write graph files, so libremap leaves them out.
file(GLOB graph_file_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/graph_file/*.c)
add_library(remap-graph-file STATIC EXCLUDE_FROM_ALL ${graph_file_sources})
set_target_properties(remap-graph-file PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden)
target_include_directories(remap-graph-file PRIVATE src)

add_library(remap-internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(remap-internal PUBLIC remap-objects)

if(REMAP_STATIC)
  # Visibility means nothing in an archive, where our unprefixed names could clash with the
  # caller's. So the objects are joined into one, in which all but remap_* are made local.
  set(joined ${PROJECT_BINARY_DIR}/remap.o)
  add_custom_command(OUTPUT ${joined}
                     COMMAND ${CMAKE_LINKER} -r -o ${joined} $<TARGET_OBJECTS:remap-objects>
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=remap_* ${joined}
                     COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${joined}
                     DEPENDS remap-objects $<TARGET_OBJECTS:remap-objects>
                     COMMAND_EXPAND_LISTS VERBATIM)
  add_library(remap STATIC ${joined})
  set_target_properties(remap PROPERTIES LINKER_LANGUAGE C)
else()
  set(exports ${PROJECT_SOURCE_DIR}/cmake/remap.map)
  add_library(remap SHARED $<TARGET_OBJECTS:remap-objects>)
  # The soname's number rises when scripts/abi reports an incompatible change after a release.
  set_target_properties(remap PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                        LINK_DEPENDS ${exports})
  target_link_options(remap PRIVATE LINKER:--version-script=${exports})

  # The objects also hold ordinary code, so that each test's link need not optimise them again.
  if(REMAP_LTO AND CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    include(CheckIPOSupported)
    check_ipo_supported(RESULT lto_works LANGUAGES C)
    if(lto_works)
      target_compile_options(remap-objects PRIVATE -flto -ffat-lto-objects)
      target_link_options(remap PRIVATE -flto -flto-partition=one -ffp-contract=off)
      target_link_options(remap-internal INTERFACE -fno-lto)
    endif()
  endif()
endif()

add_library(remap::remap ALIAS remap)
target_include_directories(remap PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(remap PUBLIC MPI::MPI_C PRIVATE ${private_libraries})
target_link_options(remap PRIVATE LINKER:-z,nodelete) # MPI keeps the progress hook's address
if(REMAP_MPI_CXX_LIBRARY)
  target_link_libraries(remap INTERFACE $<$<LINK_LANGUAGE:CXX>:${REMAP_MPI_CXX_LIBRARY}>)
endif()
