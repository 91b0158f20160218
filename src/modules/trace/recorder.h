// The recorder: takes a picture of the program's names and objects before each stack instruction.
//
// It holds none of the objects, and its records live on the C++ heap, so every reference count and every moment of
// death is the program's own. It learns of births and deaths by watching the interpreter's heap. A pointer that it has
// kept from an earlier step is followed only if the block was allocated under watch and has not been freed since.
#pragma once

#include <map>
#include <unordered_map>

#include "modules/trace/picture.h"

namespace imugi::trace {

// How an object looks at one step.
struct Appearance {
  Serial serial;
  int picture;
  Size refcount;
  bool operator==(const Appearance&) const = default;
};

// The state before one instruction, and what has happened since the previous step.
struct Step {
  int code = -1;  // The last step has none.
  int offset = 0;
  bool starts_line = false;
  int depth = 0;            // How many of the program's frames are running.
  std::vector<int> frames;  // Pictures: the globals, then the innermost calls.
  std::vector<Serial> stack;
  std::vector<Appearance> changed;
  std::vector<Serial> hidden, born, died;
  Text output, raised;
};

struct Recording {
  std::vector<std::string> codes;  // Marshalled.
  std::map<Picture, int> pictures;
  std::vector<Step> steps;
};

class Recorder final : public Heap::Observer {
 public:
  // `globals` is the program's namespace.
  Recorder(Interpreter& interpreter, Dict& globals);
  Recorder(const Recorder&) = delete;
  ~Recorder();

  // False once something else, such as tracemalloc, has taken the heap's one place for an observer.
  bool is_watching();
  bool knows(Code& code) const;
  void add_code(Code& code, std::string_view marshalled);
  // `frame` is at a Trace instruction of known code, or null after the program's end.
  void take_step(Thread& t, Frame* frame);
  // Counts what the recording has gained against the limit on memory.
  Result<void> count_memory(Thread& t);

  void allocated(void* address, size_t size) override;
  void freed(void* address) override;

  Recording recording;
  Step next;  // Gathers the events between two steps.

 private:
  static constexpr int kBeforeWatching = -1;
  struct Block {
    int born_at = kBeforeWatching;  // A step.
    Serial serial = kNoObject;
    int code = -1;
    bool is_constant = false;
    uint64_t fingerprint = 0;
    Object* object = nullptr;  // Set with the serial.
  };

  const Block* find_block(Object& object) const;
  void note_constants(Object& constant);
  void retire(Block& block);
  Serial admit(Object& object, bool is_root);
  void draw_frames(Frame* innermost);
  void link_waiting_values(Frame& frame, Picture& picture);
  void draw_admitted(Thread& t, const std::vector<Object*>& garbage);
  std::vector<Object*> find_garbage();
  int number_of(Picture picture);

  Interpreter& interpreter_;
  Ref<Dict> globals_;
  std::unordered_map<void*, Block> blocks_;
  size_t recorded_bytes_ = 0;  // An estimate.
  Heap::Reservation memory_;
  bool has_heard_ = false;
  Serial last_serial_ = kNoObject;
  int line_started_at_ = 0;
  std::unordered_map<Object*, Serial> mortal_;  // The objects last shown whose death would be heard of.
  std::map<Serial, Appearance> shown_, showing_;
  std::unordered_map<Object*, Serial> admitted_;  // These two are for the step being taken.
  std::vector<Object*> queue_;
};

}  // namespace imugi::trace
