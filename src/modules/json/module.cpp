// The functions and types of _json.
#include "modules/json/json.h"

namespace imugi {
namespace {

template <bool kOnlyAscii>
Result<Ref<Str>> quote_string(Thread& t, Object& text) {
  return quote_json_string(t, text, kOnlyAscii);
}

Result<void> set_up_json(Thread& t, Module& module) {
  TRY(module.add(t, "make_scanner", t.type(kJsonScannerSpec)));
  return module.add(t, "make_encoder", t.type(kJsonEncoderSpec));
}

}  // namespace

constinit const Method kJsonFunctions[3] = {
    function<quote_string<false>>("encode_basestring($module, string, /)"),
    function<quote_string<true>>("encode_basestring_ascii($module, string, /)"),
    function<scan_json_string>("scanstring($module, string, end, strict=True, /)"),
};

extern constinit const ModuleSpec kJsonModule = {"_json", kJsonFunctions, set_up_json};

}  // namespace imugi
