// Reads lines for the prompt: with editing and history at a terminal, and plainly otherwise.
#pragma once

#include <memory>
#include <string>

namespace imugi {

class LineEditor {
 public:
  enum class Outcome : uint8_t { Line, End, Interrupted };

  // The history is kept in `history_path`, unless that is empty.
  explicit LineEditor(const std::string& history_path);
  ~LineEditor();

  // The line keeps its line ending.
  Outcome read(const std::string& prompt, std::string& line);

 private:
  struct Terminal;
  std::unique_ptr<Terminal> terminal_;
};

}  // namespace imugi
