imugi_layer(api imugi_runtime)
target_include_directories(imugi_api PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(imugi_api PRIVATE IMUGI_IMPLEMENTATION)
# Hosts may ask for the dynamic type of what this throws.
get_target_property(sources imugi_api SOURCES)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -frtti)
