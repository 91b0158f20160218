// A view of another object's memory, with any number of dimensions and any strides.
#pragma once

#include "object/bytes.h"

namespace imugi {

// One loan of memory, shared by every view that was sliced or cast from the first.
struct BufferLoan : Object {
  static const TypeSpec spec;
  Buffer buffer;

  void traverse(Visitor& visit) { visit(buffer.owner); }
  // A cycle through a loan also passes through its owner's attributes, and breaks there with no view left dangling.
  void clear() {}
};

struct MemoryView : Object {
  static const TypeSpec spec;
  static constexpr int kMostDimensions = 64;

  Field<BufferLoan> loan;  // Null once released.
  uint8_t* data = nullptr;
  const char* format = "B";
  Size item_size = 1;
  Size exports = 0;
  Hash cached_hash = -1;
  int dimensions = 1;
  bool readonly = true;
  WeakList weak_references;
  void edges(auto& visit) { visit(loan); }

  // These two arrays follow the struct.
  Size* shape() { return reinterpret_cast<Size*>(this + 1); }
  Size* strides() { return shape() + dimensions; }

  Size byte_count();
  // The memory, as a Buffer without an owner.
  Buffer describe();
  Result<void> check_live(Thread& t);

  static Result<Ref<MemoryView>> make(Thread& t, Object& source);
  // Another view on the same loan, whose shape and strides are copied if their number stays.
  Result<Ref<MemoryView>> derive(Thread& t, int new_dimensions);
};

// Indexing, assignment and comparison, from memoryview_items.cpp.
Result<Ref<>> memoryview_item(Thread& t, MemoryView& self, Size index);
Result<Ref<>> memoryview_subscript(Thread& t, MemoryView& self, Object& key);
Result<void> memoryview_assign(Thread& t, MemoryView& self, Object& key, Object* value);
Result<Ref<>> memoryview_compare(Thread& t, MemoryView& self, Object& other, CompareOp op);
Result<Ref<>> memoryview_to_list(Thread& t, MemoryView& self);

// The single code of a format such as "i" or "@i"; otherwise zero.
inline char native_format_code(const char* format) {
  if (format[0] == '@') ++format;
  return format[0] != '\0' && format[1] == '\0' ? format[0] : '\0';
}

}  // namespace imugi
