# Gives the targets imugi::imugi, which is the shared library, and imugi::static.
include("${CMAKE_CURRENT_LIST_DIR}/imugi-targets.cmake")
