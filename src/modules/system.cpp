#include "modules/system.h"

#include <cmath>

#include "modules/sandbox/sandbox.h"
#include "types/codecs/codecs.h"

namespace imugi {
namespace {

std::string_view parameter_name(Where where) {
  std::string_view rest = where.method->signature;
  for (int index = 0;;) {
    rest.remove_prefix(rest.find_first_of("(,") + 1);
    rest.remove_prefix(rest.find_first_not_of(' '));
    bool is_marker = rest[0] == '$' || rest[0] == '/' || rest[0] == '*';
    if (!is_marker && index++ == where.index) return rest.substr(0, rest.find_first_of("=,)"));
  }
}

bool is_path_like(Thread& t, Object& object) {
  return is<Str>(object) || is<Bytes>(object) || object.type->lookup(t, "__fspath__") != nullptr;
}

Failure not_a_path(Thread& t, Object& argument, Where where, const char* expected) {
  return t.raise(exc::TypeError, "{}: {} should be {}, not {}", where.method->name(), parameter_name(where), expected,
                 *argument.type);
}

}  // namespace

Result<Ref<>> file_system_path(Thread& t, Object& path) {
  if (is<Str>(path) || is<Bytes>(path)) return retain(path);
  Ref<> method = TRY(find_special(t, path, "__fspath__"));
  if (!method) return t.raise(exc::TypeError, "expected str, bytes or os.PathLike object, not {}", *path.type);
  Ref<> result = TRY(call(t, *method));
  if (is<Str>(*result) || is<Bytes>(*result)) return result;
  return t.raise(exc::TypeError, "expected {}.__fspath__() to return str or bytes, not {}", *path.type, *result->type);
}

Result<Path> Path::from(Thread& t, Object& argument) {
  Path path;
  path.given = TRY(file_system_path(t, argument));
  path.is_bytes = is<Bytes>(*path.given);
  path.encoded = path.is_bytes ? retain(path.given->as<Bytes>()) : TRY(encode_file_name(t, path.given->as<Str>()));
  if (path.encoded->view().find('\0') != std::string_view::npos) return t.raise(exc::ValueError, "embedded null byte");
  return path;
}

Result<Path> Path::convert(Thread& t, Object& argument, Where where) {
  if (!is_path_like(t, argument)) return not_a_path(t, argument, where, "string, bytes or os.PathLike");
  return from(t, argument);
}

Result<Ref<>> Path::name_like(Thread& t, std::string_view name) const {
  if (is_bytes) return Bytes::make(t, name);
  return decode_file_name(t, name);
}

Result<PathOrDescriptor> PathOrDescriptor::convert(Thread& t, Object& argument, Where where) {
  if (has_index(argument) && !is<Str>(argument) && !is<Bytes>(argument)) {
    Size number = TRY(to_clamped_size(t, argument));
    if (number > INT32_MAX) return t.raise(exc::OverflowError, "fd is greater than maximum");
    if (number < INT32_MIN) return t.raise(exc::OverflowError, "fd is less than minimum");
    return PathOrDescriptor{{.given = retain(argument), .descriptor = static_cast<int>(number)}};
  }
  if (!is_path_like(t, argument)) return not_a_path(t, argument, where, "string, bytes, os.PathLike or integer");
  return PathOrDescriptor{TRY(from(t, argument))};
}

Result<FileDescriptor> FileDescriptor::convert(Thread& t, Object& argument, Where) {
  Ref<> value = retain(argument);
  if (!is<Int>(argument)) {
    Ref<> method = TRY(find_attribute(t, argument, "fileno"));
    if (!method) return t.raise(exc::TypeError, "argument must be an int, or have a fileno() method.");
    value = TRY(call(t, *method));
    if (!is<Int>(*value)) return t.raise(exc::TypeError, "fileno() returned a non-integer");
  }
  int number = TRY(to_int32(t, *value));
  if (number < 0) return t.raise(exc::ValueError, "file descriptor cannot be a negative integer ({})", number);
  TRY(require_descriptor(t, number));
  return FileDescriptor{number};
}

Result<Ref<>> system_text(Thread& t, const char* text) {
  if (text == nullptr) return t.none();
  return decode_file_name(t, text);
}

Result<Nanoseconds> to_nanoseconds(Thread& t, Object& amount, Nanoseconds unit) {
  if (Float* real = cast_if<Float>(amount)) {
    if (std::isnan(real->value)) return t.raise(exc::ValueError, "Invalid value NaN (not a number)");
    double magnitude = std::ceil(std::fabs(real->value) * unit);
    if (magnitude >= 0x1p63) return t.raise(exc::OverflowError, "timestamp out of range for platform time_t");
    return static_cast<Nanoseconds>(std::copysign(magnitude, real->value));
  }
  std::optional<int64_t> count = TRY(to_index(t, amount))->to_int64();
  Nanoseconds total;
  if (count && !__builtin_mul_overflow(*count, unit, &total)) return total;
  return t.raise(exc::OverflowError, "timestamp too large to convert to C _PyTime_t");
}

Result<timespec> to_timestamp(Thread& t, Object& seconds) {
  if (Float* real = cast_if<Float>(seconds)) {
    if (std::isnan(real->value)) return t.raise(exc::ValueError, "Invalid value NaN (not a number)");
    double whole = std::floor(real->value);
    if (std::fabs(whole) < 0x1p63) {
      auto fraction = static_cast<Nanoseconds>((real->value - whole) * kSecond);
      return timespec{static_cast<time_t>(whole), fraction < kSecond ? fraction : kSecond - 1};
    }
  } else if (std::optional<int64_t> whole = TRY(to_index(t, seconds))->to_int64()) {
    return timespec{*whole, 0};
  }
  return t.raise(exc::OverflowError, "timestamp out of range for platform time_t");
}

Nanoseconds read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

Nanoseconds deadline_after(Nanoseconds duration) {
  Nanoseconds deadline;
  return __builtin_add_overflow(read_clock(), duration, &deadline) ? INT64_MAX : deadline;
}

}  // namespace imugi
