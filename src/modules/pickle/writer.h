// Writing pickles. Programs hash and compare them, so every choice of opcode, batch and frame is CPython's.
#pragma once

#include "modules/pickle/format.h"
#include "object/bytes_builder.h"
#include "object/vector.h"

namespace imugi {
struct Set;
}

namespace imugi::pickle {

// The number under which each object was written: an open-addressed table by address, which owns its keys.
class WrittenObjects {
 public:
  struct Entry {
    Ref<> object;
    Size number;
  };
  Size size() const { return size_; }
  // Negative if absent.
  Size find(Object& object) const {
    if (size_ == 0) return -1;
    const Entry& entry = place_of(object);
    return entry.object ? entry.number : -1;
  }
  Result<void> set(Thread& t, Object& object, Size number);
  // Free places included.
  std::span<Entry> entries() const { return {table_.begin(), table_.end()}; }
  void clear() {
    size_ = 0;
    Vector<Entry> old = std::move(table_);
  }

 private:
  // Neighbours in the heap stay neighbours here, which spares cache misses; the step breaks up their runs.
  Entry& place_of(Object& object) const {
    auto address = reinterpret_cast<uintptr_t>(&object);
    size_t mask = table_.size() - 1;
    size_t step = (address * 0x9e3779b97f4a7c15 >> 40) | 1;
    for (size_t i = address >> 4;; i += step) {
      Entry& entry = table_.data()[i & mask];
      if (!entry.object || entry.object.get() == &object) return entry;
    }
  }
  Vector<Entry> table_;
  Size size_ = 0;
};

// What lasts from one pickle to the next.
struct WriterSettings {
  int protocol = 0;
  int binary = 0;
  int fast = 0;  // Remember nothing.
  bool fix_imports = false;
  Ref<> write, buffer_callback;
  WrittenObjects memo;
};

// Writes one pickle.
class Writer {
 public:
  Writer(Thread& t, WriterSettings& settings);
  // What is left to write: the whole pickle if there is no file.
  Result<Ref<Bytes>> dump(Object& object);

  Ref<> persistent_id, reducer_override, dispatch_table;

 private:
  static constexpr Size kFrameHeaderSize = 9, kSmallestFrame = 4, kFrameTarget = 64 * 1024, kBatchSize = 1000;

  // Output and plain values, in writer.cpp.
  void put(Opcode opcode) { out_.append(opcode); }
  void put(Opcode opcode, uint64_t argument, int size) {
    char* place = out_.extend(1 + size);
    if (place == nullptr) return;
    place[0] = static_cast<char>(opcode);
    for (int i = 0; i < size; ++i) place[1 + i] = static_cast<char>(argument >> (8 * i));
  }
  void put_line(Opcode opcode, std::string_view text);
  void put_decimal(Opcode opcode, int64_t value);
  void put_index(Size number, Opcode text, Opcode one_byte, Opcode four_bytes);
  Result<void> put_counted(Opcode opcode, int count_size, std::string_view bytes, Object* payload);
  void open_frame();
  void close_frame();
  Result<void> flush();
  Result<void> remember(Object& object);
  void recall(Size number) { put_index(number, kGet, kBinGet, kLongBinGet); }

  Result<void> save(Object& object, bool ask_for_id = true);
  Result<void> save_composite(Object& object);
  Result<void> save_int(Int& value);
  Result<void> save_wide_int(Int& value);
  void save_float(double value);
  Result<void> save_str(Str& text);
  void save_escaped_str(Str& text);
  Result<void> save_bytes(Bytes& bytes);
  Result<void> save_byte_run(Object& owner, std::string_view bytes, bool is_mutable);
  Result<void> save_bytearray(Object& array);
  Result<void> save_buffer(PickleBuffer& wrapper);
  Result<void> save_tuple(Tuple& tuple);
  Result<void> save_list(List& list);
  Result<void> save_dict(Dict& dict);
  Result<void> save_set(Set& set);
  Result<void> save_frozenset(Set& set);

  // Everything else, in writer_objects.cpp.
  Result<bool> save_persistent(Object& object);
  Result<void> save_object(Object& object);
  Result<bool> save_plain_instance(Object& object);
  Result<void> save_type(Type& type);
  Result<void> save_global(Object& object, Object* given_name);
  Result<bool> save_extension(Object& object, Object& module, Object& name);
  Result<void> save_global_as_text(Ref<> module, Ref<> name);
  Result<void> save_reduction(Tuple& reduction, Object* object);
  Result<void> save_call(Object& callable, Tuple& arguments, Object* object);
  Result<void> save_creation(Object& callable, Tuple& arguments, Object* object);
  Result<void> save_creation_with_keywords(Tuple& arguments);
  Result<void> save_batches(Object& iterator, bool are_pairs);
  Result<void> remember_created(Object* object);
  template <class... Values>
  Failure refuse(const char* format, const Values&... values) {
    return t.raise(*shared_.pickling_error, format, values...);
  }

  Thread& t;
  Shared& shared_;
  WrittenObjects& memo_;
  const int protocol_;
  const bool binary_, fast_, fix_imports_;
  Ref<> write_, buffer_callback_;
  BytesBuilder out_;
  Size frame_start_ = -1;
  Size frame_limit_ = kMaxSize;      // The size of the output at which the open frame is full.
  Vector<Object*> open_containers_;  // Only when fast_, where the memo does not stop a cycle.
  uint32_t plain_version_ = 0;       // Of the last class that save_plain_instance() accepted.
};

}  // namespace imugi::pickle
