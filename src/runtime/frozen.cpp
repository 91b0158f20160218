// ccache:disable
#include "runtime/frozen.h"

#define IMUGI_EMBED(symbol, file)                                                                        \
  asm(".pushsection .rodata\n" #symbol "_start:\n.incbin \"" IMUGI_FROZEN_FOLDER "/" file "\"\n" #symbol \
      "_end:\n.popsection");                                                                             \
  extern "C" [[gnu::visibility("hidden")]] const char symbol##_start[], symbol##_end[]

IMUGI_EMBED(imugi_bootstrap, "_bootstrap.marshal");
IMUGI_EMBED(imugi_bootstrap_external, "_bootstrap_external.marshal");

namespace imugi {

std::string_view frozen_module(std::string_view name) {
  if (name == "_frozen_importlib") return {imugi_bootstrap_start, imugi_bootstrap_end};
  if (name == "_frozen_importlib_external") return {imugi_bootstrap_external_start, imugi_bootstrap_external_end};
  return {};
}

}  // namespace imugi
