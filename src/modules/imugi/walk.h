// Walking the whole heap, which has no list of its ints, strings and other untracked objects: they are found from
// the roots and from the collector's objects, through the references that each holds.
#pragma once

#include <functional>

#include "object/collector.h"
#include "object/frame.h"
#include "object/vector.h"

namespace imugi {

template <class F>
Visitor visitor_for(F& f) {
  return {[](Object& object, void* context) { (*static_cast<F*>(context))(object); }, &f};
}

// The objects found so far, in order. Each is marked by a high bit of its count for as long as this lives, so no
// Python code may run meanwhile.
class FoundObjects {
 public:
  explicit FoundObjects(Thread& t) : t_(t) {}
  FoundObjects(const FoundObjects&) = delete;
  ~FoundObjects() { unmark(); }

  static bool has(const Object& object) { return object.refcount >= kMark; }
  // Whether it is new. Running out of memory is remembered, and reported by check().
  bool add(Object& object) {
    if (has(object) || failed_) return false;
    failed_ = objects_.push(t_, &object).failed();
    if (!failed_) object.refcount += kMark;
    return !failed_;
  }
  Result<void> check() const { return failed_ ? Result<void>(Failure{}) : Result<void>(); }
  // Ends the walk. The objects can still be read.
  void unmark() {
    if (!std::exchange(is_marked_, false)) return;
    for (Object* object : objects_) object->refcount -= kMark;
  }

  Size size() const { return objects_.size(); }
  Object& operator[](Size index) const { return *objects_[index]; }

 private:
  static constexpr Size kMark = Size{1} << 62;

  Thread& t_;
  Vector<Object*> objects_;
  bool is_marked_ = true;
  bool failed_ = false;
};

// traverse(), and also the references that the collector has no need of, such as a code object's.
void visit_references(Object& object, Visitor& visit);
// The references that the interpreter and its threads hold, apart from their frames.
void visit_runtime_roots(Thread& t, const std::function<void(Object&, const char* name)>& visit);

// How Python code would follow one reference. lib/_imugi.pyi lists the kinds.
struct Edge {
  const char* kind;
  Object* key = nullptr;  // At most one of these three is set.
  const char* name = nullptr;
  Size index = -1;

  Result<Ref<>> key_object(Thread& t) const;
};
using EdgeVisitor = std::function<void(Object&, const Edge&)>;
// Those of an object's references that have a name. It runs no Python code.
void visit_named_edges(Thread& t, Object& object, const EdgeVisitor& visit);
void visit_variables(Frame& frame, const EdgeVisitor& visit);

// An argument's references, less those of the running native call and of the Python function that made it.
Size references_from_elsewhere(Thread& t, Object& argument);

// The heap's blocks that an object takes, with the storage of a list, dict or set.
size_t allocated_bytes(Thread& t, Object& object);
// What any other native container, such as a bytearray, says that it has beyond itself.
bool has_other_storage(const Type& type);
Result<size_t> other_storage_bytes(Thread& t, Object& object);

}  // namespace imugi
