// Counting references, and doing without objects until something needs them.
#pragma once

#include "jit/build/values.h"

namespace imugi::jit {

// The places of a virtual object's fields. recipe.h lists them all.
namespace field {
inline constexpr int kNumber = 0, kBox = 1;
inline constexpr int kClass = 0, kOrder = 1, kFirstAttribute = 2;
inline constexpr int kCode = 0, kGlobals = 1, kBuiltins = 2, kDefaults = 3, kClosure = 4;
inline constexpr int kFunction = 0, kSelf = 1;
inline constexpr int kNext = 0, kStep = 1, kStop = 2;
inline constexpr int kIndex = 0, kSource = 1;
}  // namespace field

// A virtual iterator's bounds and counts have no more, so that their sums cannot overflow.
inline constexpr int kRangeBits = 60;
// An int with no more converts to a float exactly.
inline constexpr int kExactBits = 53;

inline bool is_virtual_number(const Node* value) { return value->is(Virtual::Int) || value->is(Virtual::Float); }

// Its identity follows from its value, so it is as good as a virtual one.
bool is_cached_int(const Node* value);

class References : public Values {
 protected:
  using Values::Values;

  // --- Counting ---
  void retain(Node* value);
  // Gives one reference to the heap or to a callee. If the state still holds the value, it then borrows it.
  void hand_over(Node* value);
  // Takes the reference that an object has just lost. The value must go into the state at once.
  void take_over(Node* displaced);
  // Comes before anything that could free a borrowed value; with `like`, only one that may be that very object.
  void protect_borrowed(Node* like = nullptr);
  void add_chore(Node* value, Duty duty = Duty::Release, int target = 0, int row = 0);
  void add_first_chore(Node* released);
  void do_chores();
  // For a value that the state has just let go of in one place.
  void drop(Node* value);
  // Stores a value in an object, given the `old` one there, and leaves that to a chore.
  void replace_reference(Node* base, const Member& member, Node* index, Node* old, Node* value);

  // --- Virtual objects ---
  Node* make_virtual(Virtual shape, Type* type, std::span<Node* const> fields);
  Node* make_virtual(Virtual shape, Type* type, std::initializer_list<Node*> fields) {
    return make_virtual(shape, type, std::span(fields));
  }
  Node* make_int(Node* number) { return make_virtual(Virtual::Int, types_.integer, {number, nullptr}); }
  Node* make_float(Node* number) { return make_virtual(Virtual::Float, types_.floating, {number, nullptr}); }
  Node* make_tuple(std::span<Node* const> items);
  Node* field(Node* object, int index) const { return state_.fields(object)[index]; }
  void set_field(Node* object, int index, Node* value);
  bool is_unboxed(Node* value) const { return is_virtual_number(value) && field(value, field::kBox) == nullptr; }
  bool contains(Node* whole, Node* part) const;
  // What stands for a value that was picked up earlier in this instruction.
  Node* current(Node* value) const {
    Node* made = value != nullptr && value->is(Ir::Virtual) ? state_.made_for(value) : nullptr;
    return made != nullptr ? made : value;
  }
  // The object itself, which is made now if it was virtual. Null stays null.
  Node* real(Node* value);
  void know_number(Node* box, Node* number);

  // Set while the operands of a test are released, so that an exit there knows the way to go.
  std::optional<Test> pending_test_;

 private:
  bool is_number_box(Node* value);
  Node* release(Node* value, Node* unless = nullptr);
  void dissolve(Node* object);
  Node* allocate(Type& type, size_t size);
  Node* make_real_number(Node* number);
  Node* make_real_instance(Type& type, std::span<Node* const> fields);
  Node* make_real_container(Node* object, std::span<Node* const> fields);
};

}  // namespace imugi::jit
