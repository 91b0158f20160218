# Compiler options, and the function that turns a folder of src/ into a library.

add_library(imugi_options INTERFACE)
target_include_directories(imugi_options INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
# -Wpedantic is off because TRY is a statement expression and the interpreter uses computed goto.
target_compile_options(imugi_options INTERFACE
  -Wall -Wextra -Werror -Wno-unused-parameter -Wno-missing-field-initializers -Wno-invalid-offsetof
  -fno-strict-aliasing -fno-rtti -ffp-contract=off)

# imugi_layer(NAME [libraries...]) builds every .cpp below the current folder as imugi_NAME.
function(imugi_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(imugi_${name} STATIC ${sources})
  target_link_libraries(imugi_${name} PUBLIC imugi_options ${ARGN})
endfunction()
