// What the files of sandbox/ share.
#pragma once

#include <unordered_map>
#include <vector>

#include "modules/sandbox/sandbox.h"
#include "object/interpreter.h"

namespace imugi {

class Sandbox {
 public:
  explicit Sandbox(const Config& config);
  Sandbox(const Sandbox&) = delete;
  ~Sandbox();

  Grants grants;
  std::unordered_map<int, std::string> descriptors;  // With the path that each was opened by, if any.
  // Numbers that were closed while another thread might have been about to use them. Each is held open on nothing, so
  // that the host is not given it.
  std::vector<int> retired;
  size_t hidden_count = 0;

 private:
  bool has_standard_descriptors_;
};

Failure raise_not_granted(Thread& t, std::string_view message, Object* filename = nullptr);

}  // namespace imugi
