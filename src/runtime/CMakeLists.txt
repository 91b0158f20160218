imugi_layer(runtime imugi_modules)

# Start-up needs these before it can import from files, so their code is compiled into the program.
set(frozen_sources importlib/_bootstrap.py importlib/_bootstrap_external.py)
set(frozen_folder ${PROJECT_BINARY_DIR}/generated/runtime)
file(MAKE_DIRECTORY ${frozen_folder})
foreach(source IN LISTS frozen_sources)
  get_filename_component(name ${source} NAME_WE)
  add_custom_command(OUTPUT ${frozen_folder}/${name}.marshal
    COMMAND imugi-compile ${IMUGI_STDLIB_SOURCE}/${source} ${frozen_folder}/${name}.marshal "<frozen importlib.${name}>"
    DEPENDS imugi-compile ${IMUGI_STDLIB_SOURCE}/${source}
    COMMENT "Compiling ${source}" VERBATIM)
  list(APPEND frozen_files ${frozen_folder}/${name}.marshal)
endforeach()
target_sources(imugi_runtime PRIVATE ${frozen_files})
# ccache cannot see what the assembler includes, so that one file opts out of it by a comment.
set_source_files_properties(frozen.cpp PROPERTIES
  OBJECT_DEPENDS "${frozen_files}"
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-fno-lto"
  COMPILE_DEFINITIONS "IMUGI_FROZEN_FOLDER=\"${frozen_folder}\"")
