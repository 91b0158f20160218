// _contextvars. Copies of a context share one dict until either is written to, so copying takes constant time.
#include "modules/contextvars.h"

#include "bind/bind.h"
#include "types/generic_alias.h"

namespace imugi {
namespace {

struct VariableContext : Object {
  static const TypeSpec spec;
  Field<Dict> values;
  bool is_entered = false;
  WeakList weak_references;
  void edges(auto& visit) { visit(values); }
};

struct ContextVariable : Object {
  static const TypeSpec spec;
  Field<> name, fallback;
  Size last_position = 0;  // In the values of the context where it was last found.
  void edges(auto& visit) { visit(name, fallback); }
};

struct ContextToken : Object {
  static const TypeSpec spec;
  Field<VariableContext> context;
  Field<ContextVariable> variable;
  Field<> old_value;
  bool is_used = false;
  void edges(auto& visit) { visit(context, variable, old_value); }
};

Result<Ref<VariableContext>> make_context(Thread& t, Dict* shared) {
  Ref<VariableContext> context = TRY(allocate<VariableContext>(t));
  context->values = shared != nullptr ? retain(shared) : TRY(Dict::make(t));
  return context;
}

Result<Ref<VariableContext>> current_context(Thread& t) {
  if (!t.context) t.context = TRY(make_context(t, nullptr));
  return retain(t.context->as<VariableContext>());
}

// A null value removes the variable.
Result<void> store_in_context(Thread& t, VariableContext& context, ContextVariable& variable, Object* value) {
  if (context.values->refcount > 1) context.values = TRY(Dict::copy(t, *context.values));
  if (value != nullptr) return context.values->set(t, variable, retain(value));
  if (!TRY(context.values->pop(t, variable))) return t.raise_with(exc::LookupError, variable);
  return {};
}

Result<Ref<>> construct_context(Thread& t, Type&, const Args& args) {
  if (args.count > 0 || args.keywords != nullptr)
    return t.raise(exc::TypeError, "Context() does not accept any arguments");
  return make_context(t, nullptr);
}

Result<Ref<>> copy_of_context(Thread& t, VariableContext& self) { return make_context(t, self.values.get()); }
Result<Ref<>> copy_current_context(Thread& t) { return copy_of_context(t, *TRY(current_context(t))); }

Result<Ref<>> run_in_context(Thread& t, VariableContext& self, const Args& args) {
  if (args.count == 0) return t.raise(exc::TypeError, "run() missing 1 required positional argument");
  if (self.is_entered) return t.raise(exc::RuntimeError, "cannot enter context: {} is already entered", Repr{self});
  self.is_entered = true;
  Ref<> outer = std::exchange(t.context, retain(self));
  Result<Ref<>> result = call_with(t, args[0], args.without_first());
  self.is_entered = false;
  t.context = std::move(outer);
  return result;
}

Result<Object*> find_in_context(Thread& t, VariableContext& self, Object& key) {
  if (!is<ContextVariable>(key)) return t.raise(exc::TypeError, "a ContextVar key was expected, got {}", Repr{key});
  return self.values->get(t, key);
}

Result<Object*> context_item(Thread& t, VariableContext& self, Object& key) {
  if (Object* value = TRY(find_in_context(t, self, key))) return value;
  return t.raise_with(exc::KeyError, key);
}

Result<Object*> context_get(Thread& t, VariableContext& self, Object& key, Object& fallback) {
  Object* value = TRY(find_in_context(t, self, key));
  return value != nullptr ? value : &fallback;
}

Result<bool> context_contains(Thread& t, VariableContext& self, Object& key) {
  return TRY(find_in_context(t, self, key)) != nullptr;
}
Size context_size(Thread&, VariableContext& self) { return self.values->size; }

// It shares the dict as a copy would, and so never sees a later change.
struct ContextIterator : Object {
  enum Part : uint8_t { kKeys, kValues, kItems };
  Field<Dict> values;
  Size position = 0;
  void edges(auto& visit) { visit(values); }
};

template <ContextIterator::Part kPart>
Maybe next_in_context(Thread& t, ContextIterator& self) {
  DictEntry* entry = self.values->next(self.position);
  if (entry == nullptr) return nullptr;
  if (kPart == ContextIterator::kItems) return tuple_of(t, entry->key, entry->value);
  return retain(kPart == ContextIterator::kKeys ? entry->key : entry->value);
}

Size iterated_size(Thread&, ContextIterator& self) { return self.values->size; }

template <ContextIterator::Part kPart>
void context_iterator_slots(Slots& s) {
  s.iter = return_self;
  s.next = slot<next_in_context<kPart>>;
  s.length = slot<iterated_size>;
}

constexpr const char* kIteratorNames[] = {"keys", "values", "items"};
template <ContextIterator::Part kPart>
constexpr TypeSpec kContextIteratorSpec = {
    .name = kIteratorNames[kPart], .layout = layout_of<ContextIterator>(), .slots = context_iterator_slots<kPart>};

template <ContextIterator::Part kPart>
Result<Ref<>> iterate_context(Thread& t, VariableContext& self) {
  auto iterator = TRY(allocate<ContextIterator>(t, t.type(kContextIteratorSpec<kPart>)));
  iterator->values = retain(self.values);
  return iterator;
}

Result<Ref<>> compare_contexts(Thread& t, VariableContext& self, Object& other, CompareOp op) {
  if (!is<VariableContext>(other) || (op != CompareOp::Equal && op != CompareOp::NotEqual)) return t.not_implemented();
  return compare(t, *retain(self.values), *retain(other.as<VariableContext>().values), op);
}

constexpr Method kContextMethods[] = {
    method<context_get>("get($self, key, default=None, /)"),
    method<iterate_context<ContextIterator::kKeys>>("keys($self, /)"),
    method<iterate_context<ContextIterator::kValues>>("values($self, /)"),
    method<iterate_context<ContextIterator::kItems>>("items($self, /)"),
    method<copy_of_context>("copy($self, /)"),
    method<run_in_context>("run($self, callable, /, *args, **kwargs)"),
};

constinit const TypeSpec VariableContext::spec = {
    .name = "_contextvars.Context",
    .layout = layout_of<VariableContext>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_context;
          s.get_item = slot<context_item>;
          s.contains = slot<context_contains>;
          s.length = slot<context_size>;
          s.iter = slot<iterate_context<ContextIterator::kKeys>>;
          s.compare = slot<compare_contexts>;
        },
    .methods = kContextMethods,
};

Result<Ref<>> make_variable(Thread& t, Type&, Object& name, Object* fallback) {
  if (!is<Str>(name)) return t.raise(exc::TypeError, "context variable name must be a str");
  TRY(hash(t, name));
  Ref<ContextVariable> self = TRY(allocate<ContextVariable>(t));
  self->name = retain(name);
  self->fallback = retain(fallback);
  return self;
}

Result<Object*> get_variable(Thread& t, ContextVariable& self, Object* fallback) {
  Object* value = context_variable_value(t, self);
  for (Object* candidate : {value, fallback, self.fallback.get()}) {
    if (candidate != nullptr) return candidate;
  }
  return t.raise_with(exc::LookupError, self);
}

Result<Ref<>> set_variable(Thread& t, ContextVariable& self, Object& value) {
  Ref<ContextToken> token = TRY(allocate<ContextToken>(t));
  token->context = TRY(current_context(t));
  token->variable = retain(self);
  token->old_value = retain(TRY(token->context->values->get(t, self)));
  TRY(store_in_context(t, *token->context, self, &value));
  return token;
}

Result<void> reset_variable(Thread& t, ContextVariable& self, Object& argument) {
  auto* token = cast_if<ContextToken>(argument);
  if (token == nullptr) return t.raise(exc::TypeError, "expected an instance of Token, got {}", Repr{argument});
  if (token->is_used) return t.raise(exc::RuntimeError, "{} has already been used once", Repr{argument});
  if (token->variable.get() != &self)
    return t.raise(exc::ValueError, "{} was created by a different ContextVar", Repr{argument});
  if (token->context.get() != t.context.get())
    return t.raise(exc::ValueError, "{} was created in a different Context", Repr{argument});
  token->is_used = true;
  return store_in_context(t, *token->context, self, token->old_value.get());
}

Result<Ref<Str>> variable_repr(Thread& t, ContextVariable& self) {
  const void* address = &self;
  if (!self.fallback) return Str::format(t, "<ContextVar name={} at {}>", Repr{*self.name}, address);
  return Str::format(t, "<ContextVar name={} default={} at {}>", Repr{*self.name}, Repr{*self.fallback}, address);
}

constexpr Method kVariableMethods[] = {method<get_variable>("get($self, default=?, /)"),
                                       method<set_variable>("set($self, value, /)"),
                                       method<reset_variable>("reset($self, token, /)"), kClassGetItem};
constexpr Accessor kVariableAccessors[] = {member<&ContextVariable::name>("name")};

constinit const TypeSpec ContextVariable::spec = {
    .name = "_contextvars.ContextVar",
    .layout = layout_of<ContextVariable>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_variable, "ContextVar(name, /, *, default=?)">;
          s.repr = slot<variable_repr>;
        },
    .methods = kVariableMethods,
    .accessors = kVariableAccessors,
};

constinit const TypeSpec kMissingValueSpec = {
    .name = "Token.MISSING",
    .slots =
        [](Slots& s) { s.repr = [](Thread& t, Object&) -> Result<Ref<>> { return Str::make(t, "<Token.MISSING>"); }; },
};

Object* token_old_value(Thread& t, ContextToken& self) {
  return self.old_value ? self.old_value.get() : self.type->lookup(t, "MISSING");
}

Result<Ref<Str>> token_repr(Thread& t, ContextToken& self) {
  return Str::format(t, "<Token{} var={} at {}>", self.is_used ? " used" : "", Repr{*self.variable},
                     static_cast<const void*>(&self));
}

constexpr Method kTokenMethods[] = {kClassGetItem};
constexpr Accessor kTokenAccessors[] = {member<&ContextToken::variable>("var"), getter<token_old_value>("old_value")};

constinit const TypeSpec ContextToken::spec = {
    .name = "_contextvars.Token",
    .layout = layout_of<ContextToken>(),
    .slots =
        [](Slots& s) {
          s.construct = [](Thread& t, Type&, const Args&) -> Result<Ref<>> {
            return t.raise(exc::RuntimeError, "Tokens can only be created by ContextVars");
          };
          s.repr = slot<token_repr>;
          s.hash = refuse_hash;
        },
    .methods = kTokenMethods,
    .accessors = kTokenAccessors,
    .populate = [](Thread& t, Type&, Dict& attributes) -> Result<void> {
      return attributes.set(t, "MISSING", TRY(allocate<Object>(t, t.type(kMissingValueSpec))));
    },
};

constexpr Method kContextvarsFunctions[] = {function<copy_current_context>("copy_context()")};

Result<void> set_up_contextvars(Thread& t, Module& module) {
  return module.add_types(t, {&VariableContext::spec, &ContextVariable::spec, &ContextToken::spec});
}

}  // namespace

Object* context_variable_value(Thread& t, Object& variable) {
  if (!t.context) return nullptr;
  Dict& values = *t.context->as<VariableContext>().values;
  Size& hint = variable.as<ContextVariable>().last_position;
  if (hint >= values.entry_limit() || values.entry(hint).key != &variable) [[unlikely]] {
    // Variables hash and compare by identity, so neither step can fail.
    Size position = values.position_of(t, variable, hash(t, variable).take()).take();
    if (position < 0) return nullptr;
    hint = position;
  }
  return values.entry(hint).value;
}

Result<Ref<>> make_context_variable(Thread& t, Str& name) {
  return make_variable(t, t.type(ContextVariable::spec), name, nullptr);
}

Result<void> set_context_variable(Thread& t, Object& variable, Object& value) {
  return store_in_context(t, *TRY(current_context(t)), variable.as<ContextVariable>(), &value);
}

extern constinit const ModuleSpec kContextvarsModule = {"_contextvars", kContextvarsFunctions, set_up_contextvars};

}  // namespace imugi
