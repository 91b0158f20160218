// A link in a thread's chain of calls. It leads to a frame, or to a compiled call whose frames do not exist yet.
#pragma once

#include "object/object.h"

namespace imugi {

struct Activation;

class FrameLink {
 public:
  static constexpr uintptr_t kActivationTag = 1;

  FrameLink() = default;
  FrameLink(Frame* frame) : bits_(reinterpret_cast<uintptr_t>(frame)) {}

  bool is_activation() const { return (bits_ & kActivationTag) != 0; }
  Activation& activation() const { return *reinterpret_cast<Activation*>(bits_ - kActivationTag); }
  // Only where it cannot be an activation. Otherwise see innermost_frame() and caller_of().
  Frame* known_frame() const { return reinterpret_cast<Frame*>(bits_); }

 private:
  uintptr_t bits_;
};

}  // namespace imugi
