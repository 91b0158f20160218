// Short names for the types, code objects, dicts and native functions that profiles mention.
//
// A ticket keeps nothing alive, and is used again once its object has died. A profile may therefore name the wrong
// object, which costs a failed guard and nothing more.
#pragma once

#include <unordered_map>
#include <vector>

#include "jit/profile/intrinsics.h"

namespace imugi::jit {

using Ticket = uint16_t;  // Zero stands for none.

// Makes a type, a code object or a dict tell the JIT of its changes and its end.
void watch(Object& object);

class Tickets {
 public:
  Tickets() : entries_(1) {}

  // These two give zero when all are in use.
  Ticket for_object(Object& object);
  Ticket for_native(Thread& t, Object& callee, const Method& method);
  void forget(Object& object);

  bool names(Ticket ticket, const void* key) const { return entries_[ticket].key == key; }
  template <class T>
  T* find(Ticket ticket) const {
    Object* object = entries_[ticket].object;
    return object != nullptr ? cast_if<T>(*object) : nullptr;
  }
  const Native& native(Ticket ticket) const { return entries_[ticket].native; }

 private:
  struct Entry {
    const void* key = nullptr;
    Object* object = nullptr;
    Native native;
  };
  Ticket add(const Entry& entry);

  std::vector<Entry> entries_;
  std::vector<Ticket> free_;
  std::unordered_map<const void*, Ticket> by_key_;
};

}  // namespace imugi::jit
