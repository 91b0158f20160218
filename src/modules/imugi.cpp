// _imugi: the native half of the `imugi` package.
#include "bind/bind.h"
#include "jit/jit.h"
#include "modules/imugi/explain.h"
#include "regcode/executable.h"

namespace imugi {

namespace {

Result<Ref<Str>> register_code(Thread& t, Code& code, bool plain, bool specialised) {
  return list_register_code(t, code, plain ? Lowering::Plain : Lowering::Fast, specialised);
}

Result<Ref<Str>> compiled_code(Thread& t, Code& code, bool machine) {
  return list_compiled(t, code, machine ? JitListing::MachineCode : JitListing::Graph);
}

int64_t refuse_allocations(Thread& t, int64_t successes, int64_t refusals) {
  return t.heap.plan_refusals(successes, refusals);
}

constexpr Method kImugiFunctions[] = {
    function<compiled_code>("compiled_code(code, /, *, machine=False)"),
    function<register_code>("register_code(code, /, *, plain=False, specialised=False)"),
    function<object_origin>("origin(object, /)"),
    function<compilation_record>("compilation(number, before_in=?, /)"),
    function<start_audit>("start_audit()"),
    function<stop_audit>("stop_audit()"),
    function<object_memory>("memory(object, most, /)"),
    function<take_census>("census(ignored, compare_strings, /)"),
    function<find_holders>("holders(object, /)"),
    function<refuse_allocations>("refuse_allocations(successes, refusals, /)"),
};

}  // namespace

extern constinit const ModuleSpec kImugiModule = {"_imugi", kImugiFunctions};

}  // namespace imugi
