# The build types. Within a host's build, nothing here reaches the host's own targets.
#
#   Release  what users run; the default
#   Dev      quick to compile and link, with assertions
#   Asan     AddressSanitizer and UndefinedBehaviorSanitizer; the heap uses malloc, so that they see every object
#   Tsan     ThreadSanitizer
#   Fuzz     as Asan, with coverage for libFuzzer; it needs clang

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Dev, Asan, Tsan or Fuzz" FORCE)
  endif()
  set_property(CACHE CMAKE_BUILD_TYPE PROPERTY STRINGS Release Dev Asan Tsan Fuzz)
elseif(NOT CMAKE_BUILD_TYPE STREQUAL "Release")
  # A host that is being debugged still wants a quick Python.
  add_compile_options(-O2)
  add_compile_definitions(NDEBUG)
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -fno-plt")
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
set(CMAKE_CXX_FLAGS_ASAN "-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all")
# Objects end in arrays that are longer than declared. AddressSanitizer checks their real ends.
string(APPEND CMAKE_CXX_FLAGS_ASAN " -fno-sanitize=bounds,object-size,vptr -fno-omit-frame-pointer -DIMUGI_VISIBLE_HEAP=1")
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # This check needs type information, which the layers are built without.
  string(APPEND CMAKE_CXX_FLAGS_ASAN " -fno-sanitize=function")
endif()
set(CMAKE_CXX_FLAGS_FUZZ "${CMAKE_CXX_FLAGS_ASAN} -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth")
set(CMAKE_CXX_FLAGS_TSAN "-O1 -g1 -fsanitize=thread")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # The sanitizer's own code makes this check see faults in std::optional that are not there.
  string(APPEND CMAKE_CXX_FLAGS_ASAN " -Wno-maybe-uninitialized")
  string(APPEND CMAKE_CXX_FLAGS_TSAN " -Wno-maybe-uninitialized")
endif()

find_program(IMUGI_MOLD mold)
if(IMUGI_MOLD AND CMAKE_BUILD_TYPE STREQUAL "Dev")
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold IMUGI_COMPILER_KNOWS_MOLD)
  if(IMUGI_COMPILER_KNOWS_MOLD)
    add_link_options(-fuse-ld=mold)
  endif()
endif()
