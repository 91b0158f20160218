// The marshal module.
#include "types/code/marshal.h"

#include "bind/bind.h"

namespace imugi {
namespace {

Result<Ref<Bytes>> marshal_dumps(Thread& t, Object& value, int version) {
  TRY(audit(t, "marshal.dumps", value, version));
  return marshal(t, value, version);
}

Result<Ref<>> marshal_dump(Thread& t, Object& value, Object& file, int version) {
  return call_method(t, file, "write", TRY(marshal_dumps(t, value, version)));
}

Result<Ref<>> marshal_loads(Thread& t, const Buffer& data) {
  TRY(audit(t, "marshal.loads", data.owner));
  return unmarshal(t, data.view());
}

Result<Ref<>> marshal_load(Thread& t, Object& file) {
  TRY(audit(t, "marshal.load"));
  return unmarshal_from_file(t, file);
}

constexpr Method kMarshalFunctions[] = {
    function<marshal_dump>("dump(value, file, version=4, /)"),
    function<marshal_dumps>("dumps(value, version=4, /)"),
    function<marshal_load>("load(file, /)"),
    function<marshal_loads>("loads(bytes, /)"),
};

Result<void> set_up_marshal(Thread& t, Module& module) { return module.add(t, "version", kMarshalVersion); }

}  // namespace

extern constinit const ModuleSpec kMarshalModule = {"marshal", kMarshalFunctions, set_up_marshal};

}  // namespace imugi
