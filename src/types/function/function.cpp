// The types function and cell.

#include "bind/bind.h"
#include "object/code.h"
#include "object/interpreter.h"
#include "object/jit.h"

namespace imugi {
namespace {

Result<void> check_closure(Thread& t, Code& code, Object& closure) {
  if (!is<Tuple>(closure) && !t.is_none(closure))
    return t.raise(exc::TypeError, "arg 5 (closure) must be None or tuple");
  if (!is<Tuple>(closure) && code.free_count > 0) return t.raise(exc::TypeError, "arg 5 (closure) must be tuple");
  Tuple& cells = is<Tuple>(closure) ? closure.as<Tuple>() : *t.singletons.empty_tuple;
  if (cells.size != code.free_count) {
    return t.raise(exc::ValueError, "{} requires closure of length {}, not {}", *code.name, code.free_count,
                   cells.size);
  }
  for (Object* cell : cells) {
    if (!is<Cell>(*cell)) return t.raise(exc::TypeError, "arg 5 (closure) expected cell, found {}", *cell->type);
  }
  return {};
}

Result<Ref<Function>> make_function(Thread& t, Type&, Code& code, Dict& globals, Object& name, Object& defaults,
                                    Object& closure) {
  if (!t.is_none(name) && !is<Str>(name)) return t.raise(exc::TypeError, "arg 3 (name) must be None or string");
  if (!t.is_none(defaults) && !is<Tuple>(defaults))
    return t.raise(exc::TypeError, "arg 4 (defaults) must be None or tuple");
  TRY(check_closure(t, code, closure));
  TRY(audit(t, "function.__new__", code));
  Ref<Function> function = TRY(Function::make(t, code, globals));
  if (is<Str>(name)) function->name = retain(name.as<Str>());
  function->defaults = retain(cast_if<Tuple>(defaults));
  function->closure = retain(cast_if<Tuple>(closure));
  return function;
}

Result<Ref<>> call_function(Thread& t, Object& self, const Args& args) {
  return t.interpreter.hooks.run_function(t, self.as<Function>(), args, nullptr);
}

Result<Ref<>> bind_function(Thread& t, Object& self, Object* instance, Object*) {
  if (instance == nullptr || t.is_none(*instance)) return retain(self);
  return BoundMethod::make(t, self, *instance);
}

Result<Ref<Str>> function_repr(Thread& t, Function& self) {
  return Str::format(t, "<function {} at {}>", *self.qualified_name, static_cast<const void*>(&self));
}

template <auto kField, binding::SignatureText kName>
Result<Ref<>> audited_field(Thread& t, Function& self) {
  TRY(audit(t, "object.__getattr__", self, kName.text));
  return to_object(t, self.*kField);
}

Result<void> set_function_code(Thread& t, Function& self, Object* value) {
  if (value == nullptr || !is<Code>(*value)) return t.raise(exc::TypeError, "__code__ must be set to a code object");
  TRY(audit(t, "object.__setattr__", self, "__code__", value));
  Size cells = self.closure ? self.closure->size : 0;
  if (value->as<Code>().free_count != cells) {
    return t.raise(exc::ValueError, "{}() requires a code object with {} free vars, not {}", *self.name, cells,
                   value->as<Code>().free_count);
  }
  announce_change(self);
  reveal_everything(t);  // A frame keeps its code alive, and a compiled call does not.
  self.code = retain(value->as<Code>());
  return {};
}

template <class T, Field<T> Function::*kField, binding::SignatureText kName>
Result<void> set_function_defaults(Thread& t, Function& self, Object* value) {
  if (value != nullptr && t.is_none(*value)) value = nullptr;
  if (value != nullptr && !is<T>(*value))
    return t.raise(exc::TypeError, "{} must be set to a {} object", kName.text, kind_name(T::kKind));
  TRY(value != nullptr ? audit(t, "object.__setattr__", self, kName.text, value)
                       : audit(t, "object.__delattr__", self, kName.text));
  announce_change(self);
  self.*kField = retain(static_cast<T*>(value));
  return {};
}

template <class T, Field<T> Function::*kField, binding::SignatureText kName>
constexpr Accessor defaults_accessor() {
  return property<audited_field<kField, kName>, set_function_defaults<T, kField, kName>>(kName.text);
}

template <Field<Str> Function::*kField>
Str& function_name(Thread&, Function& self) {
  return *(self.*kField);
}

template <Field<Str> Function::*kField>
Result<void> set_function_name(Thread& t, Function& self, Object* value) {
  if (value == nullptr || !is<Str>(*value)) {
    return t.raise(exc::TypeError, "{} must be set to a string object",
                   kField == &Function::name ? "__name__" : "__qualname__");
  }
  self.*kField = retain(value->as<Str>());
  return {};
}

Result<Ref<>> function_annotations(Thread& t, Function& self) {
  if (!self.annotations || is<Tuple>(*self.annotations)) {
    Ref<Tuple> pairs = retain(self.annotations ? self.annotations->as<Tuple>() : *t.singletons.empty_tuple);
    Ref<Dict> dict = TRY(Dict::make(t));
    for (Size i = 0; i + 1 < pairs->size; i += 2) TRY(dict->set(t, (*pairs)[i], retain((*pairs)[i + 1])));
    self.annotations = std::move(dict);
  }
  return retain(self.annotations);
}

Result<void> set_function_annotations(Thread& t, Function& self, Object* value) {
  if (value != nullptr && t.is_none(*value)) value = nullptr;
  if (value != nullptr && !is<Dict>(*value))
    return t.raise(exc::TypeError, "__annotations__ must be set to a dict object");
  self.annotations = retain(value);
  return {};
}

constexpr Accessor kFunctionAccessors[] = {
    member<&Function::closure>("__closure__"),
    writable_member<&Function::doc>("__doc__"),
    member<&Function::globals>("__globals__"),
    writable_member<&Function::module>("__module__"),
    member<&Function::builtins>("__builtins__"),
    property<audited_field<&Function::code, "__code__">, set_function_code>("__code__"),
    defaults_accessor<Tuple, &Function::defaults, "__defaults__">(),
    defaults_accessor<Dict, &Function::keyword_defaults, "__kwdefaults__">(),
    property<function_annotations, set_function_annotations>("__annotations__"),
    kDictAccessor,
    property<function_name<&Function::name>, set_function_name<&Function::name>>("__name__"),
    property<function_name<&Function::qualified_name>, set_function_name<&Function::qualified_name>>("__qualname__"),
};

// --- cell ---

Result<Ref<Cell>> make_cell(Thread& t, Type&, Object* contents) { return Cell::make(t, retain(contents)); }

Result<Ref<Str>> cell_repr(Thread& t, Cell& self) {
  const void *address = &self, *contents = self.value.get();
  if (contents == nullptr) return Str::format(t, "<cell at {}: empty>", address);
  return Str::format(t, "<cell at {}: {} object at {}>", address, *self.value->type, contents);
}

// An empty cell comes before any other.
Result<Ref<>> cell_compare(Thread& t, Cell& self, Object& other, CompareOp op) {
  if (!is<Cell>(other)) return t.not_implemented();
  Ref<> left = retain(self.value), right = retain(other.as<Cell>().value);
  if (left && right) return compare(t, *left, *right, op);
  return t.boolean(satisfies(static_cast<bool>(left), static_cast<bool>(right), op));
}

Result<Ref<>> cell_contents(Thread& t, Cell& self) {
  if (!self.value) return t.raise(exc::ValueError, "Cell is empty");
  return retain(self.value);
}

void set_cell_contents(Thread&, Cell& self, Object* value) { self.value = retain(value); }

constexpr Accessor kCellAccessors[] = {property<cell_contents, set_cell_contents>("cell_contents")};

}  // namespace

// A finalizer may still call a function that the collector has cleared, so it keeps what a call needs. A cycle through
// those parts also passes through a dict or a cell, which is cleared in its turn.
static constexpr Layout function_layout() {
  Layout layout = layout_of<Function>();
  layout.clear = [](Object& object) {
    auto& self = object.as<Function>();
    EdgeClearer()(self.module, self.defaults, self.keyword_defaults, self.doc, self.dict, self.annotations);
  };
  return layout;
}

constinit const TypeSpec kFunctionSpec = {
    .name = "function",
    .flags = type_flag::kMethodLike,
    .layout = function_layout(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_function, "function(code, globals, name=None, argdefs=None, closure=None)">;
          s.call = call_function;
          s.descriptor_get = bind_function;
          s.repr = slot<function_repr>;
        },
    .accessors = kFunctionAccessors,
    .doc =
        "function(code, globals, name=None, argdefs=None, closure=None)\n--\n\nCode, with the namespaces that it runs "
        "in.",
};

constinit const TypeSpec kCellSpec = {
    .name = "cell",
    .layout = layout_of<Cell>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_cell, "cell(contents=?, /)">;
          s.repr = slot<cell_repr>;
          s.compare = slot<cell_compare>;
        },
    .accessors = kCellAccessors,
    .doc = "cell([contents])\n--\n\nA variable that nested functions share.",
};

}  // namespace imugi
