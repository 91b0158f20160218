// The import statement: the quick case of a module that is already loaded, and importlib for the rest.
#pragma once

#include "object/thread.h"

namespace imugi {

Result<Ref<>> run_import(Thread& t, Str& name, Object* globals, Object* from_list, int level);

}  // namespace imugi
