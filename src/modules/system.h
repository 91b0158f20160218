// What the modules that call the operating system share: retrying, paths, descriptors and durations.
#pragma once

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "bind/bind.h"

// A row of a Module::IntConstant table, for a macro of the C library.
#define IMUGI_CONSTANT(name) \
  { #name, static_cast < int64_t>(name) }

namespace imugi {

// Runs a call that may block without the GIL, and again after each signal whose handler raises nothing.
// Gives the call's own result: -1, with errno set, for any other error.
template <class Call>
auto blocking(Thread& t, Call call) -> Result<decltype(call())> {
  for (;;) {
    decltype(call()) result;
    {
      Unlocked unlocked(t);
      result = call();
    }
    if (result != -1 || errno != EINTR) return result;
    TRY(t.check_signals());
  }
}

// Turns -1 into an OSError.
template <class T>
Result<T> checked(Thread& t, T result, Object* filename = nullptr, Object* other_filename = nullptr) {
  if (result == static_cast<T>(-1)) return t.raise_os_error(errno, filename, other_filename);
  return result;
}

// The same for a call whose result says nothing else.
inline Result<void> check(Thread& t, long result, Object* filename = nullptr, Object* other_filename = nullptr) {
  TRY(checked(t, result, filename, other_filename));
  return {};
}

template <class Call>
auto system_call(Thread& t, Call call, Object* filename = nullptr) -> Result<decltype(call())> {
  return checked(t, TRY(blocking(t, call)), filename);
}

template <class Call>
Result<void> system_action(Thread& t, Call call, Object* filename = nullptr, Object* other_filename = nullptr) {
  return check(t, TRY(blocking(t, call)), filename, other_filename);
}

// os.fspath(): a str or bytes.
Result<Ref<>> file_system_path(Thread& t, Object& path);

// A str, bytes or os.PathLike, in the form that the system takes.
struct Path {
  Ref<> given;  // For error messages.
  Ref<Bytes> encoded;
  bool is_bytes = false;  // Names derived from this one should be bytes too.
  int descriptor = -1;    // Only in a PathOrDescriptor, whose `encoded` is then null.

  const char* text() const { return reinterpret_cast<const char*>(encoded->data); }
  // A name from the system, as the same type that this was given in.
  Result<Ref<>> name_like(Thread& t, std::string_view name) const;

  static Result<Path> from(Thread& t, Object& argument);
  static Result<Path> convert(Thread& t, Object& argument, Where where);
};

struct PathOrDescriptor : Path {
  static Result<PathOrDescriptor> convert(Thread& t, Object& argument, Where where);
};

// An int, or anything with fileno().
struct FileDescriptor {
  int number;
  static Result<FileDescriptor> convert(Thread& t, Object& argument, Where where = {});
};

// A string from the system, or None for a null pointer.
Result<Ref<>> system_text(Thread& t, const char* text);

using Nanoseconds = int64_t;
inline constexpr Nanoseconds kSecond = 1'000'000'000;

// An int or float number of `unit`s, rounded away from zero so that a wait is never too short.
Result<Nanoseconds> to_nanoseconds(Thread& t, Object& amount, Nanoseconds unit = kSecond);
// An int or float number of seconds since the epoch, rounded down.
Result<timespec> to_timestamp(Thread& t, Object& seconds);
Nanoseconds read_clock(clockid_t clock = CLOCK_MONOTONIC);
// The monotonic time at which a wait of this length ends.
Nanoseconds deadline_after(Nanoseconds duration);
inline timespec to_timespec(Nanoseconds time) { return {time / kSecond, time % kSecond}; }
inline double to_seconds(const timeval& time) { return time.tv_sec + time.tv_usec / 1e6; }

}  // namespace imugi
