find_path(EDIT_INCLUDE_DIR histedit.h)
find_library(EDIT_LIBRARY edit)
if(NOT EDIT_INCLUDE_DIR OR NOT EDIT_LIBRARY)
  message(FATAL_ERROR "Imugi needs the libedit library (Debian: libedit-dev).")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(imugi ${sources})
target_link_libraries(imugi PRIVATE imugi_options imugi_runtime ${CMAKE_DL_LIBS})
target_include_directories(imugi SYSTEM PRIVATE ${EDIT_INCLUDE_DIR})
# libedit and the libraries behind it are loaded only for a prompt, so that scripts start faster.
set_source_files_properties(line_editor.cpp PROPERTIES
  COMPILE_DEFINITIONS IMUGI_EDIT_LIBRARY="${EDIT_LIBRARY}")
