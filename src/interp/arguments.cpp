// Matching a call's arguments to a Python function's parameters, with CPython's errors.
#include <algorithm>

#include "interp/frames.h"
#include "object/protocols.h"
#include "object/str_builder.h"

namespace imugi {

namespace {

const char* plural(Size count) { return count == 1 ? "" : "s"; }

Size find_parameter(Code& code, Size first, Size end, Str& name) {
  Object* const* names = code.slot_names->items;
  for (Size i = first; i < end; ++i) {
    if (names[i] == &name) return i;
  }
  for (Size i = first; i < end; ++i) {
    if (names[i]->as<Str>().equals(name)) return i;
  }
  return -1;
}

[[gnu::cold]] Failure raise_missing(Thread& t, Function& function, Code& code, std::span<Object*> slots, Size first,
                                    const char* kind) {
  Size count = std::count(slots.begin() + first, slots.end(), nullptr);
  StrBuilder names(t);
  for (Size i = first, listed = 0; i < std::ssize(slots); ++i) {
    if (slots[i] != nullptr) continue;
    if (listed != 0) names.append_ascii(count == 2 ? " and " : listed + 1 == count ? ", and " : ", ");
    TRY(names.append_repr((*code.slot_names)[i]));
    ++listed;
  }
  return t.raise(exc::TypeError, "{}() missing {} required {} argument{}: {}", *function.qualified_name, count, kind,
                 plural(count), *TRY(names.finish()));
}

[[gnu::cold]] Failure raise_too_many(Thread& t, Function& function, Code& code, Object** slots, Size given) {
  Size most = code.argument_count;
  Size defaults = function.defaults ? function.defaults->size : 0;
  Size by_keyword = code.keyword_only_count - std::count(slots + most, slots + most + code.keyword_only_count, nullptr);
  Ref<Str> takes = TRY(defaults != 0 ? Str::format(t, "from {} to {} positional arguments", most - defaults, most)
                                     : Str::format(t, "{} positional argument{}", most, plural(most)));
  if (by_keyword == 0) {
    return t.raise(exc::TypeError, "{}() takes {} but {} {} given", *function.qualified_name, *takes, given,
                   given == 1 ? "was" : "were");
  }
  return t.raise(exc::TypeError,
                 "{}() takes {} but {} positional argument{} (and {} keyword-only argument{}) were given",
                 *function.qualified_name, *takes, given, plural(given), by_keyword, plural(by_keyword));
}

[[gnu::cold]] Failure raise_unknown_keyword(Thread& t, Function& function, Code& code, const Args& args, Str& keyword) {
  StrBuilder misplaced(t);
  for (Size i = 0; i < code.positional_only_count; ++i) {
    TRY(t.charge(0));
    for (Size k = 0; k < args.keyword_count(); ++k) {
      if (find_parameter(code, i, i + 1, args.keyword_name(k)) < 0) continue;
      if (misplaced.size() != 0) misplaced.append_ascii(", ");
      misplaced.append(args.keyword_name(k));
    }
  }
  if (misplaced.size() == 0)
    return t.raise(exc::TypeError, "{}() got an unexpected keyword argument '{}'", *function.qualified_name, keyword);
  return t.raise(exc::TypeError, "{}() got some positional-only arguments passed as keyword arguments: '{}'",
                 *function.qualified_name, *TRY(misplaced.finish()));
}

}  // namespace

Result<void> bind_arguments(Thread& t, Function& function, Code& code, Object** slots, const Args& args) {
  Size positional = code.argument_count;
  Size named = positional + code.keyword_only_count;
  Size given = std::min(args.count, positional);
  for (Size i = 0; i < given; ++i) slots[i] = retain(args[i]).release();
  bool takes_rest = (code.flags & code_flag::kVarArgs) != 0;
  if (takes_rest) slots[named] = TRY(Tuple::from_items(t, {args.values + given, args.values + args.count})).release();
  Dict* extra = nullptr;
  if ((code.flags & code_flag::kVarKeywords) != 0)
    slots[named + (takes_rest ? 1 : 0)] = extra = TRY(Dict::make(t)).release();

  for (Size k = 0; k < args.keyword_count(); ++k) {
    Str& keyword = args.keyword_name(k);
    if (k % 256 == 255) TRY(t.charge(0));  // Each is a search among the parameters.
    Size index = find_parameter(code, code.positional_only_count, named, keyword);
    if (index < 0) {
      if (extra == nullptr) return raise_unknown_keyword(t, function, code, args, keyword);
      TRY(extra->set(t, keyword, retain(args.keyword_value(k))));
    } else if (slots[index] != nullptr) {
      return t.raise(exc::TypeError, "{}() got multiple values for argument '{}'", *function.qualified_name, keyword);
    } else {
      slots[index] = retain(args.keyword_value(k)).release();
    }
  }
  if (args.count > positional && !takes_rest) return raise_too_many(t, function, code, slots, args.count);

  Size first_default = positional - (function.defaults ? function.defaults->size : 0);
  for (Size i = given; i < positional; ++i) {
    if (slots[i] != nullptr) continue;
    if (i < first_default) return raise_missing(t, function, code, {slots, slots + first_default}, 0, "positional");
    slots[i] = retain((*function.defaults)[i - first_default]).release();
  }
  bool is_complete = true;
  for (Size i = positional; i < named; ++i) {
    if (slots[i] == nullptr && function.keyword_defaults) {
      slots[i] = retain(retain(function.keyword_defaults)->find(t, (*code.slot_names)[i].as<Str>())).release();
    }
    is_complete = is_complete && slots[i] != nullptr;
  }
  if (!is_complete) return raise_missing(t, function, code, {slots, slots + named}, positional, "keyword-only");
  return {};
}

}  // namespace imugi
