// The parts of dict that its native subclasses share.
#pragma once

#include "object/dict.h"

namespace imugi {

// dict.update(source): a mapping, or an iterable of pairs.
Result<void> update_dict(Thread& t, Dict& self, Object& source);
Result<Ref<Str>> dict_repr(Thread& t, Dict& self);
Result<bool> dicts_are_equal(Thread& t, Dict& left, Dict& right);
Result<Ref<>> dict_from_keys(Thread& t, Type& type, Object& iterable, Object& value);

}  // namespace imugi
