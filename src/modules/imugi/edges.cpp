// The names of the references that objects hold.
#include "bytecode/opcodes.h"
#include "modules/collections/deque.h"
#include "modules/imugi/walk.h"
#include "object/exception.h"
#include "object/generator.h"
#include "object/instance.h"
#include "object/list.h"
#include "object/module.h"
#include "types/set/set.h"

namespace imugi {
namespace {

class EdgeNamer {
 public:
  EdgeNamer(Thread& t, const EdgeVisitor& visit) : t_(t), visit_(visit) {}

  void name_edges(Object& object) {
    if (object.type->is_class()) name_class_fields(object);
    edge(existing_dict(object), {"namespace"});
    switch (object.type->kind) {
      case Kind::Tuple: return name_items(object.as<Tuple>().span());
      case Kind::List: return name_items(object.as<List>().span());
      case Kind::Dict:
        for (Size i = 0; DictEntry* entry = object.as<Dict>().next(i);) {
          edge(entry->value, {"item", entry->key});
          edge(entry->key, {"key"});
        }
        return;
      case Kind::Set:
        for (size_t i = 0; SetEntry* entry = object.as<Set>().next(i);) edge(entry->key, {"member"});
        return;
      case Kind::Type: return name_type_fields(object.as<Type>());
      case Kind::Exception: name_exception_fields(object.as<Exception>()); break;
      default:
        if (name_core_fields(object)) return;
    }
    name_members(object);
  }

 private:
  void edge(Object* target, const Edge& how) {
    if (target != nullptr) visit_(*target, how);
  }
  void attribute(const auto& field, const char* name) {
    edge(head_of(field.get()), {.kind = "attribute", .name = name});
  }

  void name_items(std::span<Object* const> items) {
    for (Size i = 0; i < std::ssize(items); ++i) edge(items[i], {.kind = "item", .index = i});
  }

  void name_class_fields(Object& object) {
    for (Type* type = object.type; type->is_class(); type = type->base.get()) {
      for (uint32_t i = 0; i < type->member_count; ++i) {
        edge(pointer_at(object, type->first_member_offset + 8 * ptrdiff_t{i}),
             {"attribute", type->member_names->items[i]});
      }
    }
    if (object.type->has(type_flag::kInlineAttributes)) {
      InlineAttributes& attributes = InlineAttributes::of(object);
      for (size_t position = 0; position < attributes.count; ++position) {
        size_t index = attributes.order(position);
        edge(attributes.value(index), {"attribute", object.type->shape->names[index]});
      }
    }
    edge(object.type, {.kind = "attribute", .name = "__class__"});
  }

  void name_type_fields(Type& type) {
    attribute(type.mro, "__mro__");
    attribute(type.bases, "__bases__");
    attribute(type.base, "__base__");
    attribute(type.name_object, "__name__");
    attribute(type.qualified_name, "__qualname__");
  }

  void name_exception_fields(Exception& exception) {
    attribute(exception.args, "args");
    attribute(exception.traceback, "__traceback__");
    attribute(exception.context, "__context__");
    attribute(exception.cause, "__cause__");
  }

  void name_function_fields(Function& function) {
    edge(function.closure.get(), {"closure", function.code.get()});
    attribute(function.code, "__code__");
    attribute(function.globals, "__globals__");
    attribute(function.builtins, "__builtins__");
    attribute(function.defaults, "__defaults__");
    attribute(function.keyword_defaults, "__kwdefaults__");
    attribute(function.name, "__name__");
    attribute(function.qualified_name, "__qualname__");
    attribute(function.doc, "__doc__");
    attribute(function.module, "__module__");
    attribute(function.annotations, "__annotations__");
  }

  bool name_core_fields(Object& object) {
    Type* type = object.type;
    if (type == t_.types.function) {
      name_function_fields(object.as<Function>());
    } else if (type == t_.types.cell) {
      edge(object.as<Cell>().value.get(), {"contents"});
    } else if (type == t_.types.bound_method) {
      attribute(object.as<BoundMethod>().self, "__self__");
      attribute(object.as<BoundMethod>().function, "__func__");
    } else if (type == t_.types.code) {
      attribute(object.as<Code>().constants, "co_consts");
      attribute(object.as<Code>().names, "co_names");
    } else if (type == t_.types.traceback) {
      attribute(object.as<Traceback>().frame, "tb_frame");
      attribute(object.as<Traceback>().next, "tb_next");
    } else if (type == t_.types.frame) {
      auto& frame = object.as<FrameObject>();
      attribute(frame.back, "f_back");
      if (frame.frame != nullptr && frame.frame->owner == Frame::Owner::FrameObject)
        visit_variables(*frame.frame, visit_);
    } else if (type == t_.types.generator || type == t_.types.coroutine || type == t_.types.async_generator) {
      auto& generator = object.as<Generator>();
      if (generator.state <= Generator::State::Suspended) visit_variables(generator.frame(), visit_);
    } else if (std::string_view(type->native_spec->name) == "collections.deque") {
      for (Size i = 0; i < object.as<Deque>().size; ++i) edge(object.as<Deque>().at(i), {.kind = "item", .index = i});
    } else {
      return false;
    }
    return true;
  }

  // A member only reads a field, but may announce that to an audit hook, which is Python code.
  void name_members(Object& object) {
    if (has_audit_hooks(t_)) return;
    for (const TypeSpec* spec = object.type->native_spec; spec != nullptr; spec = spec->base) {
      for (const Accessor& accessor : spec->accessors) {
        if (!accessor.is_member || t_.has_error()) continue;
        Ref<> value = accessor.get(t_, object).or_null();
        if (!value) t_.clear_error();
        attribute(value, accessor.name);
      }
    }
  }

  Thread& t_;
  const EdgeVisitor& visit_;
};

}  // namespace

Result<Ref<>> Edge::key_object(Thread& t) const {
  if (name != nullptr) return Str::make(t, name);
  if (index >= 0) return Int::make(t, index);
  return t.or_none(key);
}

void visit_named_edges(Thread& t, Object& object, const EdgeVisitor& visit) { EdgeNamer(t, visit).name_edges(object); }

void visit_variables(Frame& frame, const EdgeVisitor& visit) {
  for (int i = 0; i < frame.code->slot_count(); ++i) {
    Object* value = frame.registers[i];
    if (value == nullptr) continue;
    bool is_shared = (frame.code->slot_kinds->span()[i] & (local_kind::kCell | local_kind::kFree)) != 0;
    visit(*value, {is_shared && is_exact<Cell>(*value) ? "cell" : "local", frame.code->slot_names->items[i]});
  }
}

}  // namespace imugi
