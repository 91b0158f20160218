// Finding globals by name.
#include "modules/pickle/format.h"

namespace imugi::pickle {

Result<Ref<List>> split_qualified_name(Thread& t, Str& name, Object* owner) {
  Ref<List> path = TRY(List::make(t, 1));
  Collector::untrack(*path);  // So that the code which follow_path() runs cannot find it through `gc`, and change it.
  for (Size start = 0, end = 0; end <= name.size; ++end) {
    if (end < name.size && name[end] != '.') continue;
    Ref<Str> part = end - start == name.size ? retain(name) : TRY(Str::substring(t, name, start, end));
    if (part->equals("<locals>")) {
      if (owner == nullptr) return t.raise(exc::AttributeError, "Can't pickle local object {}", Repr{name});
      return t.raise(exc::AttributeError, "Can't pickle local attribute {} on {}", Repr{name}, Repr{*owner});
    }
    TRY(path->append(t, std::move(part)));
    start = end + 1;
  }
  return path;
}

Maybe follow_path(Thread& t, Object& start, List& path, Ref<>& parent) {
  Ref<> found = retain(start);
  for (Size i = 0; found && i < path.size; ++i) {
    parent = std::move(found);
    found = TRY(find_attribute(t, *parent, path[i].as<Str>()));
  }
  return found;
}

Result<void> translate_global(Thread& t, Literal names, Literal modules, Ref<>& module, Ref<>& name) {
  Ref<> table = TRY(import_attribute(t, "_compat_pickle", names));
  if (Ref<> renamed = TRY(find_item(t, *table, *TRY(tuple_of(t, module, name))))) {
    auto* pair = cast_if<Tuple>(*renamed);
    if (pair == nullptr || pair->size != 2 || !is<Str>((*pair)[0]) || !is<Str>((*pair)[1]))
      return t.raise(exc::RuntimeError, "_compat_pickle.{} values should be pairs of str", names.text);
    module = retain((*pair)[0]);
    name = retain((*pair)[1]);
    return {};
  }
  table = TRY(import_attribute(t, "_compat_pickle", modules));
  if (Ref<> renamed = TRY(find_item(t, *table, *module))) {
    if (!is<Str>(*renamed))
      return t.raise(exc::RuntimeError, "_compat_pickle.{} values should be strings, not {}", modules.text,
                     *renamed->type);
    module = std::move(renamed);
  }
  return {};
}

}  // namespace imugi::pickle
