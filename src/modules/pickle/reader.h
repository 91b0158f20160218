// Reading pickles: a stack machine over bytes in memory or a file.
#pragma once

#include <string>

#include "modules/pickle/format.h"
#include "object/vector.h"

namespace imugi::pickle {

// Objects by their number. Writers count up from zero; a far larger number must not cost memory.
struct ReadObjects {
  Vector<Ref<>> dense;
  Ref<Dict> sparse;
  Size count = 0;

  Result<Object*> find(Thread& t, Size number);
  Result<void> set(Thread& t, Size number, Object& object);
  Result<Ref<Dict>> as_dict(Thread& t);
  void clear() { ReadObjects old = std::exchange(*this, {}); }
};

// What lasts from one pickle to the next.
struct ReaderSettings {
  int protocol = 0;
  bool fix_imports = true;
  std::string encoding, errors;  // For Python 2's strings.
  Ref<> read, readline, peek;
  Ref<> buffers;
  ReadObjects memo;
};

Result<Ref<>> find_global(Thread& t, ReaderSettings& settings, Object& module_name, Object& global_name);

// Reads one pickle, and leaves a file just after it.
class Reader {
 public:
  Reader(Thread& t, ReaderSettings& settings, std::string_view bytes = {});
  Result<Ref<>> load();

  Ref<> persistent_load;
  Object* unpickler = nullptr;  // Asked to find_class(), if set.

 private:
  // Input, in reader_input.cpp. What it gives is valid until the next read.
  Result<const char*> take(Size count) {
    if (count > end_ - cursor_) [[unlikely]]
      TRY(refill(count));
    return std::exchange(cursor_, cursor_ + count);
  }
  template <int Bytes>
  Result<uint64_t> take_number() {
    const char* bytes = TRY(take(Bytes));
    uint64_t value = 0;
    for (int i = 0; i < Bytes; ++i) value |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
    return value;
  }
  Result<Size> take_long_count(const char* opcode);
  Result<std::string_view> take_run(Size count) { return std::string_view(TRY(take(count)), count); }
  Result<std::string_view> take_line(Size fewest = 0);  // Without its end.
  Result<Ref<>> take_bytes(Size count, bool is_mutable);
  Result<void> refill(Size count);
  Result<void> use_input(Object& bytes, bool was_peeked);
  Result<void> consume_peeked();
  Failure refuse_truncated() { return refuse("pickle data was truncated"); }

  // The stack and the plain values, in reader.cpp.
  Result<void> push(Result<Ref<>> value) { return stack_.push(t, TRY(value)); }
  Result<void> require(Size count) {
    if (stack_.size() - count >= fence_) return {};
    return refuse_underflow();
  }
  Failure refuse_underflow();
  Result<Ref<>> pop() {
    TRY(require(1));
    return stack_.pop();
  }
  Result<Size> pop_mark();
  Result<Ref<Tuple>> pop_tuple(Size start);
  std::span<Object* const> stack_from(Size start) const {
    return {reinterpret_cast<Object* const*>(stack_.data()) + start, static_cast<size_t>(stack_.size() - start)};
  }
  Result<void> run(uint8_t opcode);
  Result<void> run_rare(uint8_t opcode);
  Result<void> recall(Size number);
  Result<void> remember(Size number);
  Result<Size> take_decimal_index();
  Result<Ref<>> take_text(Size count);
  Result<Ref<>> take_decimal_int(bool is_long);
  Result<Ref<>> take_binary_int(Size count);
  Result<Ref<>> take_decimal_float();
  Result<Ref<>> take_quoted_string();
  Result<Ref<>> old_string(std::string_view bytes);
  Result<void> append_items(Size start);
  Result<void> set_items(Size start);
  Result<void> add_items(Size start);

  // Objects, in reader_objects.cpp.
  Result<Ref<>> find_class(Object& module, Object& name);
  Result<Ref<>> take_global(const char* encoding);
  Result<Ref<>> load_extension(int64_t code);
  Result<Ref<>> load_persistent(Object& id);
  Result<Ref<>> instantiate(Object& cls, Tuple& arguments);
  Result<Ref<>> create(bool has_keywords);
  Result<void> build();
  Result<void> restore_attributes(Object& instance, Dict& state);
  template <class... Values>
  Failure refuse(const char* format, const Values&... values) {
    return t.raise(*t.state<Shared>().unpickling_error, format, values...);
  }

  Thread& t;
  ReaderSettings& settings_;
  Ref<> read_, readline_, peek_;
  Buffer input_;
  const char* cursor_;
  const char* end_;
  const char* peeked_from_ = nullptr;  // Where the file really stands, while the input is only a peek at it.
  Vector<Ref<>> stack_;
  Vector<Size> marks_;
  Size fence_ = 0;  // The last mark, below which nothing may be popped.
};

}  // namespace imugi::pickle
