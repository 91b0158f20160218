// The live views that keys(), values() and items() give. Those of keys and items also behave as sets.
#pragma once

#include "types/dict/iterator.h"

namespace imugi {

extern const TypeSpec kDictKeysSpec, kDictValuesSpec, kDictItemsSpec;

struct DictView : Object {
  Field<Dict> source;
  void edges(auto& visit) { visit(source); }

  static Result<Ref<>> make(Thread& t, const TypeSpec& spec, Dict& source);
};

}  // namespace imugi
