// _json: the native halves of json.loads() and json.dumps().
#pragma once

#include "bind/bind.h"

namespace imugi {

extern const TypeSpec kJsonScannerSpec, kJsonEncoderSpec;

// Reads the string whose opening quote lies just before `start`. Gives it, and the position after it.
Result<Ref<Tuple>> scan_json_string(Thread& t, Object& document, Size start, bool strict);

Result<Ref<Str>> quote_json_string(Thread& t, Object& text, bool only_ascii);
// The two module functions that do so, which the encoder recognises.
extern const Method kJsonFunctions[3];
inline constexpr size_t kQuoteUnicodeRow = 0, kQuoteAsciiRow = 1;

}  // namespace imugi
