// _imugi: the native half of the `imugi` package.
#include "bind/bind.h"
#include "regcode/executable.h"

namespace imugi {

namespace {

Result<Ref<Str>> register_code(Thread& t, Code& code, bool plain, bool specialised) {
  return list_register_code(t, code, plain ? Lowering::Plain : Lowering::Fast, specialised);
}

constexpr Method kImugiFunctions[] = {
    function<register_code>("register_code(code, /, *, plain=False, specialised=False)")};

}  // namespace

extern constinit const ModuleSpec kImugiModule = {"_imugi", kImugiFunctions};

}  // namespace imugi
