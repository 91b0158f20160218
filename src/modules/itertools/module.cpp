// The itertools module.
#include "modules/itertools/itertools.h"

namespace imugi {
namespace itertools {
namespace {

constexpr Method kItertoolsFunctions[] = {
    function<tee>("tee($module, iterable, n=2, /)", "Make independent iterators over the same items."),
};

Result<void> set_up_itertools(Thread& t, Module& module) {
  return module.add_types(
      t, {&kCountSpec,        &kCycleSpec,        &kRepeatSpec,     &kCompressSpec, &kDropWhileSpec, &kTakeWhileSpec,
          &kFilterFalseSpec,  &kIsliceSpec,       &kAccumulateSpec, &kChainSpec,    &kStarMapSpec,   &kPairwiseSpec,
          &kZipLongestSpec,   &kGroupBySpec,      &kGroupSpec,      &kTeeSpec,      &kTeeBlockSpec,  &kProductSpec,
          &kPermutationsSpec, &kCombinationsSpec, &kMultisetsSpec});
}

}  // namespace
}  // namespace itertools

extern constinit const ModuleSpec kItertoolsModule = {"itertools", itertools::kItertoolsFunctions,
                                                      itertools::set_up_itertools};

}  // namespace imugi
