add_executable(imugi-compile main.cpp)
target_link_libraries(imugi-compile PRIVATE imugi_compiler)
set_target_properties(imugi-compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
