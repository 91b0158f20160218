# The libraries for hosts: imugi::imugi is the shared one, and imugi::static the other.
#
# Both are made from one object, in which every layer is already linked and optimised and only the API is global. So a
# host may use any compiler, and meets none of our names.

set(library_layers ${IMUGI_LAYERS})
list(REMOVE_ITEM library_layers cli)
list(TRANSFORM library_layers PREPEND imugi_)
set(archives ${library_layers})
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")

set(whole_object ${PROJECT_BINARY_DIR}/imugi.o)
if(IMUGI_TUNED)
  # g++ 12 crashes when it partitions a partial link.
  set(link_time_options ${IMUGI_LINK_TIME_OPTIONS} -flto-partition=none -fPIC -fno-gnu-unique
    -flinker-output=nolto-rel -w)
endif()
add_custom_command(OUTPUT ${whole_object}
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib ${link_time_options} -Wl,--force-group-allocation
    -Wl,--whole-archive ${archives} -Wl,--no-whole-archive ${IMUGI_JIT_ARCHIVES} -o ${whole_object}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard --localize-symbol=_Z*6asmjit* ${whole_object}
  DEPENDS ${library_layers}
  COMMENT "Linking the layers into one object" VERBATIM)
add_custom_target(imugi_whole DEPENDS ${whole_object})

add_library(imugi_shared SHARED ${whole_object})
add_library(imugi_static STATIC ${whole_object})
add_library(imugi::imugi ALIAS imugi_shared)
add_library(imugi::static ALIAS imugi_static)
set_target_properties(imugi_shared PROPERTIES EXPORT_NAME imugi VERSION ${PROJECT_VERSION} SOVERSION 1)
set_target_properties(imugi_static PROPERTIES EXPORT_NAME static)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(imugi_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

foreach(library imugi_shared imugi_static)
  # The shared one finds the standard library beside itself.
  set_target_properties(${library} PROPERTIES OUTPUT_NAME imugi LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_dependencies(${library} imugi_whole imugi_precompile)
  target_compile_features(${library} INTERFACE cxx_std_20)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:${GMP_LIBRARY}> $<INSTALL_INTERFACE:-l:libgmp.so.10>
    ${CMAKE_DL_LIBS} -pthread)
endforeach()

target_link_options(imugi_shared PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exported-symbols.map)
target_compile_definitions(imugi_static INTERFACE
  "$<BUILD_INTERFACE:IMUGI_LIBRARY_FOLDER=\"${IMUGI_LIBRARY_DIR}\">"
  "$<INSTALL_INTERFACE:IMUGI_LIBRARY_FOLDER=\"$<INSTALL_PREFIX>/lib/imugi3.11\">")
