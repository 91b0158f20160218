#include "modules/registry.h"

#include "object/module.h"

namespace imugi {

// clang-format off
#define IMUGI_NATIVE_MODULES(X) \
  /* The runtime itself. */     \
  X(kImugiModule) X(kImpModule)              \
  X(kBuiltinsModule) X(kSysModule) X(kMarshalModule) X(kWarningsModule) X(kWeakrefModule) X(kAbcModule) \
  X(kGcModule) X(kAtexitModule) X(kAstModule) X(kOpcodeModule) X(kSymtableModule) X(kTypingModule) \
  X(kContextvarsModule) X(kTokenizeModule) X(kTracemallocModule) \
  X(kRegisterMapModule) X(kTraceModule) \
  /* Numbers and text. */       \
  X(kCodecsModule) X(kStringModule) X(kJsonModule) X(kUnicodedataModule) X(kBinasciiModule) X(kStructModule) \
  X(kMathModule) X(kCmathModule) X(kRandomModule) X(kArrayModule) X(kOperatorModule) \
  X(kPickleModule) X(kDatetimeModule) X(kCjkModule) X(kAsyncioModule) X(kStatisticsModule) \
  X(kZoneTableModule) X(kElementTreeModule) X(kDecimalModule) \
  X(kMd5Module) X(kSha1Module) X(kSha256Module) X(kSha512Module) X(kSha3Module) X(kBlake2Module) \
  /* Containers and the operating system. */ \
  X(kIoModule) X(kPosixModule) X(kTimeModule) X(kErrnoModule) X(kSignalModule) X(kThreadModule) \
  X(kSreModule) X(kItertoolsModule) X(kCollectionsModule) X(kFunctoolsModule) X(kHeapqModule) X(kBisectModule) \
  X(kSelectModule) X(kSubprocessModule) X(kFcntlModule) X(kLocaleModule) X(kStatModule) X(kPwdModule) X(kGrpModule) \
  X(kQueueModule) X(kSocketModule) \
  X(kFaulthandlerModule) X(kResourceModule) X(kTermiosModule) X(kCsvModule) \
  X(kMmapModule) X(kMultiprocessingModule) X(kSharedMemoryModule) X(kProfilerModule) \
  /* Those that load a library. */ \
  X(kZlibModule) X(kBz2Module) X(kLzmaModule) X(kExpatModule) X(kSqliteModule) X(kHashlibModule) \
  X(kLibeditModule) X(kLibffiModule) \
  /* The list ends here. */
// clang-format on

#define IMUGI_DECLARE(spec) extern const ModuleSpec spec;
IMUGI_NATIVE_MODULES(IMUGI_DECLARE)
#undef IMUGI_DECLARE

std::span<const ModuleSpec* const> native_modules() {
#define IMUGI_ADDRESS(spec) &spec,
  static constexpr const ModuleSpec* kModules[] = {IMUGI_NATIVE_MODULES(IMUGI_ADDRESS)};
#undef IMUGI_ADDRESS
  return kModules;
}

const ModuleSpec* find_native_module(std::string_view name) {
  for (const ModuleSpec* spec : native_modules()) {
    if (name == spec->name) return spec;
  }
  return nullptr;
}

}  // namespace imugi
