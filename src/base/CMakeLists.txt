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

imugi_layer(base fmt::fmt ${GMP_LIBRARY})
target_include_directories(imugi_base SYSTEM PRIVATE ${GMP_INCLUDE_DIR})
