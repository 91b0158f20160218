#include "modules/imugi/walk.h"

#include <algorithm>

#include "object/interpreter.h"
#include "object/jit.h"
#include "object/list.h"
#include "object/native_function.h"
#include "object/protocols.h"
#include "types/range/range.h"
#include "types/set/set.h"

namespace imugi {

void visit_references(Object& object, Visitor& visit) {
  traverse(object, visit);
  if (is_exact<Code>(object)) object.as<Code>().edges(visit);
  if (is_exact<Range>(object)) object.as<Range>().edges(visit);
  if (auto* type = cast_if<Type>(object)) visit(type->name_object, type->qualified_name, type->member_names);
}

void visit_runtime_roots(Thread& t, const std::function<void(Object&, const char* name)>& visit) {
  auto root = [&](const auto& reference, const char* name) {
    if (reference) visit(*head_of(reference.get()), name);
  };
  Interpreter& interpreter = t.interpreter;
  root(interpreter.modules, "the table of modules");
  root(interpreter.sys, "the namespace of sys");
  root(interpreter.builtins, "the built-in namespace");
  root(interpreter.audit_hooks, "the audit hooks");
  for (Thread* thread = interpreter.threads; thread != nullptr; thread = thread->next_thread) {
    HandledException* handled = thread->handled;
    while (handled->outer != nullptr) handled = handled->outer;  // The others belong to generators.
    root(handled->value, "the exception being handled");
    root(thread->trace_function, "the trace function");
    root(thread->profile_function, "the profile function");
    root(thread->locals, "a thread's own storage");
    root(thread->context, "the current context");
  }
}

Size references_from_elsewhere(Thread& t, Object& argument) {
  reveal_everything(t);
  Size own = 1;
  if (Frame* frame = innermost_frame(t))
    own += std::count(+frame->registers, frame->registers + frame->code->slot_count(), &argument);
  return argument.refcount - own;
}

size_t allocated_bytes(Thread& t, Object& object) {
  // The cached ints share one block.
  size_t offset =
      reinterpret_cast<uintptr_t>(&object) - reinterpret_cast<uintptr_t>(&Int::cached(t, kSmallestCachedInt));
  if (offset <= (kLargestCachedInt - kSmallestCachedInt) * kCachedIntStride) return kCachedIntStride;
  void* storage = nullptr;
  switch (object.type->kind) {
    case Kind::List: storage = static_cast<void*>(object.as<List>().items); break;
    case Kind::Dict: storage = object.as<Dict>().table; break;
    case Kind::Set:
      if (Set& set = object.as<Set>(); set.table != set.inline_table) storage = set.table;
      break;
    default: break;
  }
  return Heap::usable_size(reinterpret_cast<char*>(&object) - object.type->prefix_size) +
         (storage != nullptr ? Heap::usable_size(storage) : 0);
}

bool has_other_storage(const Type& type) {
  if (type.kind != Kind::Other || type.native_spec == &kObjectSpec || type.native_spec == &kCodeSpec) return false;
  const Table<Method>& methods = type.native_spec->methods;
  return std::any_of(methods.begin(), methods.end(), [](const Method& row) { return row.name() == "__sizeof__"; });
}

Result<size_t> other_storage_bytes(Thread& t, Object& object) {
  Object* measure = t.type(*object.type->native_spec).lookup(t, "__sizeof__");
  Size size = TRY(to_size(t, *TRY(call(t, *measure, object))));
  return static_cast<size_t>(std::max<Size>(size - object.type->basic_size, 0));
}

}  // namespace imugi
