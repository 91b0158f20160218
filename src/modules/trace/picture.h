// Pictures: what a trace shows of one object or frame.
//
// Drawing reads the layouts directly. It runs no Python code and keeps no reference, so the program cannot notice it.
#pragma once

#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "object/frame.h"

namespace imugi::trace {

using Text = std::u32string;

// Objects are known by serial numbers from 1, which unlike addresses are never reused.
using Serial = int;
inline constexpr Serial kNoObject = 0;
inline constexpr Serial kNotDrawn = -1;  // The picture is full.

struct Link {
  Text name;
  Serial target;
  bool operator<(const Link& other) const { return std::tie(name, target) < std::tie(other.name, other.target); }
};

struct Picture {
  enum class Mark : uint8_t { None, Singleton, Cached, Interned, Constant, Garbage };

  Text type;
  Text text;
  std::vector<Link> links;
  Size omitted = 0;  // Links that there was no room for.
  Mark mark = Mark::None;
  auto fields() const { return std::tie(type, text, links, omitted, mark); }
  bool operator<(const Picture& other) const { return fields() < other.fields(); }
};

// Gives the serial number of an object that a picture points to.
using Admit = std::function<Serial(Object&)>;

Picture draw_object(Thread& t, Object& object, const Admit& admit);
// A function's variables, or the names of a class body.
Picture draw_frame(Frame& frame, const Admit& admit);
Picture draw_globals(Dict& globals, const Admit& admit);

Text text_of(Str& text, Size most = kMaxSize);
// "TypeError: its message", without calling its __str__.
Text describe_exception(Thread& t, Exception& exception);

}  // namespace imugi::trace
