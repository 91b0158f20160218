find_package(fmt QUIET)
if(NOT fmt_FOUND)
  message(FATAL_ERROR "Imugi needs the {fmt} library (Debian: libfmt-dev).")
endif()

# GMP is under the LGPL, so only its shared library will do.
find_path(GMP_INCLUDE_DIR gmp.h)
find_library(GMP_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}gmp${CMAKE_SHARED_LIBRARY_SUFFIX})
if(NOT GMP_INCLUDE_DIR OR NOT GMP_LIBRARY)
  message(FATAL_ERROR "Imugi needs the GMP library (Debian: libgmp-dev).")
endif()

# The shared {fmt} would load libstdc++.so at every start.
imugi_layer(base fmt::fmt-header-only ${GMP_LIBRARY})
target_include_directories(imugi_base SYSTEM PRIVATE ${GMP_INCLUDE_DIR})

set(IMUGI_UNICODE_DATA /usr/share/unicode CACHE PATH "Folder of the Unicode Character Database, version 14 or 15.0")
if(NOT EXISTS ${IMUGI_UNICODE_DATA}/UnicodeData.txt)
  message(FATAL_ERROR "Imugi needs the Unicode Character Database (Debian: unicode-data). "
                      "If it is not in ${IMUGI_UNICODE_DATA}, give its folder with -DIMUGI_UNICODE_DATA=.")
endif()

add_executable(generate_unicode
  ${PROJECT_SOURCE_DIR}/tools/unicode/database.cpp ${PROJECT_SOURCE_DIR}/tools/unicode/generate.cpp)
target_link_libraries(generate_unicode PRIVATE imugi_options)
target_compile_options(generate_unicode PRIVATE -O0)  # It runs once, so compiling it is what takes time.

set(table_folder ${PROJECT_BINARY_DIR}/generated/base)
set(tables unicode_properties.inc unicode_normalization.inc unicode_names.inc)
list(TRANSFORM tables PREPEND ${table_folder}/)
file(MAKE_DIRECTORY ${table_folder})
add_custom_command(OUTPUT ${tables}
  COMMAND generate_unicode ${IMUGI_UNICODE_DATA} ${table_folder}
  DEPENDS generate_unicode ${IMUGI_UNICODE_DATA}/UnicodeData.txt
  COMMENT "Generating the Unicode tables")
add_custom_target(unicode_tables DEPENDS ${tables})
add_dependencies(imugi_base unicode_tables)
