// The iterator that iter(function, sentinel) makes. The iterators over sequences are in object/iterators.h.
#pragma once

#include "object/result.h"

namespace imugi {

Result<Ref<>> make_callable_iterator(Thread& t, Object& function, Object& sentinel);

}  // namespace imugi
