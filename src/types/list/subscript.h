// Reading, writing and deleting the items and slices of a list.
#pragma once

#include "object/list.h"

namespace imugi {

Result<Ref<>> list_get_item(Thread& t, List& self, Object& key);
Result<void> list_set_item(Thread& t, List& self, Object& key, Object* value);  // A null value deletes.

}  // namespace imugi
