# The three build types.
#
#   Release  what users run; the default
#   Dev      quick to compile and link, with assertions
#   Asan     AddressSanitizer; the heap uses malloc, so that the sanitizer sees every object

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Dev or Asan" FORCE)
endif()
set_property(CACHE CMAKE_BUILD_TYPE PROPERTY STRINGS Release Dev Asan)

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -fno-plt -fvisibility=hidden")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Objects end in arrays that are longer than declared, which these checks take for overflows once code is inlined.
  string(APPEND CMAKE_CXX_FLAGS_RELEASE " -Wno-stringop-overflow -Wno-stringop-overread -Wno-array-bounds -Wno-restrict")
  # Both ways of moving several words at once are slow for short runs that were only just written, as most of ours are.
  string(APPEND CMAKE_CXX_FLAGS_RELEASE " -fno-tree-slp-vectorize")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    string(APPEND CMAKE_CXX_FLAGS_RELEASE " -mstringop-strategy=libcall")
  endif()
endif()
set(CMAKE_CXX_FLAGS_DEV "-O1 -g1")
set(CMAKE_CXX_FLAGS_ASAN "-O1 -g1 -fsanitize=address -fno-omit-frame-pointer -DIMUGI_VISIBLE_HEAP=1")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # The sanitizer's own code makes this check see faults in std::optional that are not there.
  string(APPEND CMAKE_CXX_FLAGS_ASAN " -Wno-maybe-uninitialized")
endif()

find_program(IMUGI_MOLD mold)
if(IMUGI_MOLD AND CMAKE_BUILD_TYPE STREQUAL "Dev")
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold IMUGI_COMPILER_KNOWS_MOLD)
  if(IMUGI_COMPILER_KNOWS_MOLD)
    add_link_options(-fuse-ld=mold)
  endif()
endif()
