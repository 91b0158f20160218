# Compiler options, and the function that turns a folder of src/ into a library.

add_library(imugi_options INTERFACE)
target_include_directories(imugi_options INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
# -Wpedantic is off because TRY is a statement expression and the interpreter uses computed goto.
target_compile_options(imugi_options INTERFACE
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -Wno-invalid-offsetof
  -fno-strict-aliasing -fno-rtti -ffp-contract=off $<$<CXX_COMPILER_ID:GNU>:-fno-lifetime-dse>
  $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
# A host's compiler may know warnings that ours does not.
target_compile_options(imugi_options INTERFACE $<IF:$<BOOL:${PROJECT_IS_TOP_LEVEL}>,-Werror,-w>)

# imugi_layer(NAME [libraries...]) builds every .cpp below the current folder as imugi_NAME.
function(imugi_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(imugi_${name} STATIC ${sources})
  target_link_libraries(imugi_${name} PUBLIC imugi_options ${ARGN})
  # Parsing these headers is half the cost of a typical file. A compiler cache saves more, and works worse with this.
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER AND name MATCHES "^(types|modules)$")
    target_precompile_headers(imugi_${name} PRIVATE
      <algorithm> <cstring> <vector> [["bind/bind.h"]] [["object/exception.h"]] [["object/protocols.h"]])
  elseif(NOT CMAKE_CXX_COMPILER_LAUNCHER AND name MATCHES "^(syntax|compiler|object)$")
    target_precompile_headers(imugi_${name} PRIVATE <algorithm> <memory> <string> <unordered_map> <vector> <fmt/core.h>)
  endif()
endfunction()
