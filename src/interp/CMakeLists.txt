imugi_layer(interp imugi_regcode imugi_types)

# g++ would otherwise merge the handlers' dispatch jumps, and turn their short loops into library calls.
set_source_files_properties(execute.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-gcse;-fno-crossjumping;-fno-tree-loop-distribute-patterns;-fno-tree-vectorize>")
