// Exception groups, and the splitting and merging that `except*` does.
#include <algorithm>
#include <unordered_set>

#include "object/code.h"
#include "object/interpreter.h"
#include "types/exceptions/parts.h"
#include "types/generic_alias.h"

namespace imugi {
namespace {

struct ExceptionGroupClass {
  Ref<Type> type;
};

ExceptionGroup* as_group(Thread& t, Object& object) {
  return is_exception_of(t, object, exc::BaseExceptionGroup) ? &object.as<ExceptionGroup>() : nullptr;
}

Result<Ref<>> construct_group(Thread& t, Type& type, const Args& args) {
  if (args.count != 2)
    return t.raise(exc::TypeError, "BaseExceptionGroup.__new__() takes exactly 2 arguments ({} given)", args.count);
  if (!is<Str>(args[0])) {
    return t.raise(exc::TypeError, "BaseExceptionGroup.__new__() argument 1 must be str, not {}",
                   t.is_none(args[0]) ? "None" : args[0].type->name());
  }
  if (!is_sequence(args[1])) return t.raise(exc::TypeError, "second argument (exceptions) must be a sequence");
  Ref<Tuple> members = TRY(Tuple::from_iterable(t, args[1]));
  if (members->size == 0) return t.raise(exc::ValueError, "second argument (exceptions) must be a non-empty sequence");
  bool are_ordinary = true;
  for (Size i = 0; i < members->size; ++i) {
    if (!is<Exception>((*members)[i]))
      return t.raise(exc::ValueError, "Item {} of second argument (exceptions) is not an exception", i);
    are_ordinary &= is_exception_of(t, (*members)[i], exc::Exception);
  }
  if (!are_ordinary && &type == &exception_group_type(t))
    return t.raise(exc::TypeError, "Cannot nest BaseExceptions in an ExceptionGroup");
  if (!are_ordinary && type.is_subtype_of(t.type(exc::Exception)))
    return t.raise(exc::TypeError, "Cannot nest BaseExceptions in '{}'", type);
  Type& actual = are_ordinary && &type == &t.type(exc::BaseExceptionGroup) ? exception_group_type(t) : type;
  Ref<ExceptionGroup> self = TRY(construct_exception<ExceptionGroup>(t, actual, args)).cast<ExceptionGroup>();
  self->fields[ExceptionGroup::kMessage] = retain(args[0]);
  self->fields[ExceptionGroup::kExceptions] = std::move(members);
  return self;
}

Result<Ref<Str>> group_text(Thread& t, ExceptionGroup& self) {
  Size count = self.exceptions().size;
  return Str::format(t, "{} ({} sub-exception{})", Text{*self.fields[ExceptionGroup::kMessage]}, count,
                     count > 1 ? "s" : "");
}

Result<Ref<>> derive_group(Thread& t, ExceptionGroup& self, Object& members) {
  return call(t, t.type(exc::BaseExceptionGroup), self.fields[ExceptionGroup::kMessage], members);
}

// A group like `original` that holds only `members`; None if there are none.
Result<Ref<>> subset_of_group(Thread& t, ExceptionGroup& original, List& members) {
  if (members.empty()) return t.none();
  Ref<> result = TRY(call_method(t, original, "derive", members));
  ExceptionGroup* subset = as_group(t, *result);
  if (subset == nullptr) return t.raise(exc::TypeError, "derive must return an instance of BaseExceptionGroup");
  if (original.traceback) subset->traceback = retain(original.traceback);
  subset->context = retain(original.context);
  subset->cause = retain(original.cause);
  subset->suppress_context = true;
  Ref<> notes = TRY(find_attribute(t, original, "__notes__"));
  if (notes && is_sequence(*notes))
    TRY(set_attribute(t, *subset, "__notes__", TRY(List::from_iterable(t, *notes)).get()));
  return result;
}

template <class Matches>
Result<ExceptionSplit> split_by(Thread& t, Object& exception, const Matches& matches, bool wants_rest) {
  if (TRY(matches(exception))) return ExceptionSplit{retain(exception), t.none()};
  ExceptionGroup* group = as_group(t, exception);
  if (group == nullptr) return ExceptionSplit{t.none(), t.or_none(wants_rest ? &exception : nullptr)};
  Recursion level(t);
  TRY(level.check(" in exceptiongroup_split_recursive"));
  TRY(t.charge(group->exceptions().size));  // Groups that share their parts can take exponential time.
  Ref<List> matching = TRY(List::make(t));
  Ref<List> others = TRY(List::make(t));
  for (Object* member : group->exceptions()) {
    ExceptionSplit parts = TRY(split_by(t, *member, matches, wants_rest));
    if (!t.is_none(*parts.match)) TRY(matching->append(t, std::move(parts.match)));
    if (!t.is_none(*parts.rest)) TRY(others->append(t, std::move(parts.rest)));
  }
  Ref<> match = TRY(subset_of_group(t, *group, *matching));
  Ref<> rest = TRY(subset_of_group(t, *group, *others));
  return ExceptionSplit{std::move(match), std::move(rest)};
}

Result<ExceptionSplit> split_by_condition(Thread& t, ExceptionGroup& self, Object& condition, bool wants_rest) {
  auto* classes = cast_if_exact<Tuple>(condition);
  bool is_predicate = is<Function>(condition);
  bool is_classes = classes != nullptr && std::all_of(classes->begin(), classes->end(),
                                                      [](Object* item) { return is_exception_class(*item); });
  if (!is_predicate && !is_classes && !is_exception_class(condition))
    return t.raise(exc::TypeError, "expected a function, exception type or tuple of exception types");
  return split_by(
      t, self,
      [&](Object& exception) -> Result<bool> {
        return is_predicate ? is_true(t, *TRY(call(t, condition, exception))) : exception_matches(exception, condition);
      },
      wants_rest);
}

Result<Ref<Tuple>> split_group(Thread& t, ExceptionGroup& self, Object& condition) {
  ExceptionSplit parts = TRY(split_by_condition(t, self, condition, true));
  return tuple_of(t, parts.match, parts.rest);
}

Result<Ref<>> subgroup(Thread& t, ExceptionGroup& self, Object& condition) {
  return TRY(split_by_condition(t, self, condition, false)).match;
}

// A clause that merely re-raises its part leaves these as the split copied them.
bool has_same_history(Exception& a, Exception& b) {
  return a.traceback.get() == b.traceback.get() && a.cause.get() == b.cause.get() && a.context.get() == b.context.get();
}

}  // namespace

void fill_exception_group_slots(Slots& s) {
  s.construct = construct_group;
  s.init = init_base_exception;
  s.str = slot<group_text>;
}

constinit const Method kExceptionGroupMethods[] = {
    method<derive_group>("derive($self, exceptions, /)", "Make a group with the same message and these exceptions."),
    method<split_group>("split($self, condition, /)", "Return (what matches, the rest); each is a group or None."),
    method<subgroup>("subgroup($self, condition, /)", "Return a group of the exceptions that match, or None."),
    kClassGetItem,
};
constinit const Accessor kExceptionGroupAccessors[] = {
    exception_field<ExceptionGroup::kMessage>("message", false),
    exception_field<ExceptionGroup::kExceptions>("exceptions", false)};

Type& exception_group_type(Thread& t) {
  Ref<Type>& type = t.state<ExceptionGroupClass>().type;
  if (type) return *type;
  Heap::Unlimited unlimited(t.heap);
  Ref<Tuple> bases = tuple_of(t, t.type(exc::BaseExceptionGroup), t.type(exc::Exception)).or_null();
  if (bases) type = make_class(t, "builtins.ExceptionGroup", *bases).or_null();
  if (!type) abort_for_lack_of_memory();
  return *type;
}

Result<ExceptionSplit> match_exception_group(Thread& t, Object& exception, Object& types) {
  bool is_group = as_group(t, exception) != nullptr;
  if (!t.is_none(exception) && exception_matches(exception, types)) {
    Ref<> match = retain(exception);
    if (!is_group) match = TRY(call(t, t.type(exc::BaseExceptionGroup), "", TRY(tuple_of(t, exception))));
    return ExceptionSplit{std::move(match), t.none()};
  }
  if (!is_group) return ExceptionSplit{t.none(), t.none()};
  Ref<> result = TRY(call_method(t, exception, "split", types));
  auto* pair = cast_if<Tuple>(*result);
  auto is_part = [&](Object* part) { return t.is_none(*part) || is<Exception>(*part); };
  if (pair == nullptr || pair->size != 2 || !std::all_of(pair->begin(), pair->end(), is_part)) {
    return t.raise(exc::TypeError, "{}.split must return a pair of exceptions or None", *exception.type);
  }
  return ExceptionSplit{retain((*pair)[0]), retain((*pair)[1])};
}

Result<Ref<>> prepare_reraise_star(Thread& t, Object& original, List& raised) {
  if (raised.empty()) return t.none();
  if (as_group(t, original) == nullptr) return retain(raised[0]);  // Only one clause can have run.
  Ref<List> fresh = TRY(List::make(t));
  std::vector<Object*> pending;
  for (Object* exception : raised) {
    if (!is<Exception>(*exception)) continue;
    if (has_same_history(exception->as<Exception>(), original.as<Exception>())) {
      pending.push_back(exception);
    } else {
      TRY(fresh->append(t, retain(exception)));
    }
  }
  // What was re-raised goes back into the shape of the original group.
  std::unordered_set<Object*> leaves;
  while (!pending.empty()) {
    TRY(t.charge());
    Object* exception = pending.back();
    pending.pop_back();
    ExceptionGroup* group = as_group(t, *exception);
    group != nullptr ? void(pending.insert(pending.end(), group->exceptions().begin(), group->exceptions().end()))
                     : void(leaves.insert(exception));
  }
  Ref<> reraised =
      TRY(split_by(
              t, original, [&](Object& exception) -> Result<bool> { return leaves.contains(&exception); }, false))
          .match;
  if (fresh->empty()) return reraised;
  if (!t.is_none(*reraised)) TRY(fresh->append(t, std::move(reraised)));
  return call(t, t.type(exc::BaseExceptionGroup), "", fresh);
}

}  // namespace imugi
