imugi_layer(interp imugi_regcode imugi_types)

# g++ would otherwise merge the handlers' dispatch jumps, turn their short loops into library calls, and stop inlining
# into a function of this size.
set_source_files_properties(execute.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-gcse;-fno-crossjumping;-fno-tree-loop-distribute-patterns;-fno-tree-vectorize;--param=large-function-growth=2000;--param=inline-unit-growth=2000;--param=large-stack-frame-growth=10000>")
