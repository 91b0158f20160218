// Joining paths: deciding what each slot and field becomes where they meet, and bringing each path into that form.
//
// A loop's header has to be decided before its body is known. Its plan starts from the hope that nothing changes, and
// each attempt at the body widens it, until one attempt fits.
#pragma once

#include "jit/build/references.h"

namespace imugi::jit {

struct Form {
  enum class Kind : uint8_t {
    Same,       // One value on every path. A virtual one may still differ in its fields.
    Alias,      // On every path, the same as an earlier slot.
    Phi,        // A word, a real, or an object that exists.
    Number,     // A virtual number. A path that has an object there supplies that as its box.
    Container,  // Another virtual object, of one shape on every path, and held nowhere else.
  };

  Kind kind = Kind::Same;
  Virtual shape = Virtual::Int;
  bool is_owned = false, is_counted = false, is_nullable = false;
  bool has_type = false;  // `type` is that of all that have arrived, or null if they differ.
  Type* type = nullptr;
  size_t alias = 0;
  std::vector<Form> fields;
};

struct Plan {
  std::vector<Form> slots;
  uint32_t changed_memory = 0;  // By a loop's body.
};

class Merges : public References {
 protected:
  using References::References;

  // Leaves the joined state as the current one.
  void merge(std::vector<State>& paths);
  // Makes objects real, and widens the plan, until every path fits it. False if the plan was enough already.
  bool reconcile(Plan& plan, std::span<State> paths);
  // A state with phis, in a block of its own, for paths like this one.
  State open_merge(const Plan& plan, State& example);
  void close_merge(const Plan& plan, const State& merged, std::span<State> paths);

 private:
  struct Sides {
    State& reference;
    State& other;
    const Plan& plan;
    Nodes visited;
    bool has_changed = false;
  };

  // Runs `f` with another state as the current one.
  template <class F>
  auto within(State& state, F&& f);
  bool is_held_once(const Plan& plan, const State& state, Node* value);
  void settle(const Plan& plan, const Form& form, const std::function<Node*()>& get, Nodes& visited);
  void widen_slots(Plan& plan, Sides& sides);
  void widen(Form& form, Node* reference, Node* value, Sides& sides);
  void diverge(Form& form, Node* reference, Node* value, Sides& sides);
  void widen_fields(Form& form, Node* reference, Node* value, Sides& sides);
  void admit(Form& form, Node* value, State& state, Sides& sides);
  void admit_number(Form& form, Node* value, State& state, Sides& sides);
  Node* instantiate(const Form& form, Node* value, const State& example, State& merged, Nodes& visited);
  void connect(const Form& form, const State& merged, Node* target, Node* value, int path, Nodes& visited);
};

}  // namespace imugi::jit
