#include "types/descriptors/super.h"

#include <algorithm>

#include "bind/bind.h"
#include "object/frame.h"
#include "object/instance.h"

namespace imugi {
namespace {

// The class whose MRO super(after, object) searches.
Result<Ref<Type>> start_type_for(Thread& t, Type& after, Object& object) {
  if (is<Type>(object) && object.as<Type>().is_subtype_of(after)) return retain(object.as<Type>());
  if (object.type->is_subtype_of(after)) return retain(object.type);
  Ref<> claimed = TRY(find_attribute(t, object, "__class__"));  // A proxy may stand for an instance.
  if (claimed && is<Type>(*claimed) && claimed->as<Type>().is_subtype_of(after)) return claimed.cast<Type>();
  return t.raise(exc::TypeError, "super(type, obj): obj must be an instance or subtype of type");
}

Result<void> aim_super(Thread& t, Super& self, Ref<Type> after, Ref<> object) {
  if (object && t.is_none(*object)) object = nullptr;
  self.start_type = object ? TRY(start_type_for(t, *after, *object)) : nullptr;
  self.after_type = std::move(after);
  self.self = std::move(object);
  return {};
}

// super() means super(__class__, first argument) of the function that calls it.
Result<void> aim_super_from_caller(Thread& t, Super& self) {
  Frame* frame = current_frame(t);
  if (frame == nullptr) return t.raise(exc::RuntimeError, "super(): no current frame");
  Code& code = *frame->code;
  if (code.argument_count == 0) return t.raise(exc::RuntimeError, "super(): no arguments");
  Object* first = frame->registers[0];
  if (first != nullptr && (code.slot_kinds->data[0] & local_kind::kCell) && is<Cell>(*first))
    first = first->as<Cell>().value.get();
  if (first == nullptr) return t.raise(exc::RuntimeError, "super(): arg[0] deleted");
  for (int i = 0; i < code.free_count; ++i) {
    if (!(*code.slot_names)[code.slot_count() - code.free_count + i].as<Str>().equals("__class__")) continue;
    Tuple* closure = frame->function->closure.get();  // Hand-made bytecode can give a function any.
    if (closure == nullptr || i >= closure->size || !is<Cell>((*closure)[i]))
      return t.raise(exc::RuntimeError, "super(): bad __class__ cell");
    Object* cls = (*closure)[i].as<Cell>().value.get();
    if (cls == nullptr) return t.raise(exc::RuntimeError, "super(): empty __class__ cell");
    if (!is<Type>(*cls)) return t.raise(exc::RuntimeError, "super(): __class__ is not a type ({})", *cls->type);
    return aim_super(t, self, retain(cls->as<Type>()), retain(first));
  }
  return t.raise(exc::RuntimeError, "super(): __class__ cell not found");
}

Result<void> initialize_super(Thread& t, Super& self, const Args& args) {
  if (args.keywords != nullptr) return refuse_keywords(t, "super", args);
  if (args.count == 0) return aim_super_from_caller(t, self);
  TRY(check_argument_count(t, "super()", args.count, 0, 2));
  if (!is<Type>(args[0])) return t.raise(exc::TypeError, "super() argument 1 must be a type, not {}", *args[0].type);
  return aim_super(t, self, retain(args[0].as<Type>()), retain(args.count == 2 ? &args[1] : nullptr));
}

Result<Ref<>> super_attribute(Thread& t, Super& self, Str& name) {
  Ref<Type> start = retain(self.start_type);
  Object* found = start && !name.equals("__class__") ? find_after(t, *start, *self.after_type, name) : nullptr;
  if (found == nullptr) return generic_get_attribute(t, self, name);
  Ref<> instance = self.self.get() == start.get() ? nullptr : retain(self.self);
  return bind_descriptor(t, *found, instance.get(), *start);
}

Result<Ref<>> bind_super(Thread& t, Super& self, Object* instance, Object*) {
  if (instance == nullptr || t.is_none(*instance) || self.self) return retain(self);
  return call(t, *self.type, self.after_type, instance);
}

Result<Ref<Str>> super_repr(Thread& t, Super& self) {
  std::string_view after = self.after_type ? self.after_type->name() : "NULL";
  if (!self.start_type) return Str::format(t, "<super: <class '{}'>, NULL>", after);
  return Str::format(t, "<super: <class '{}'>, <{} object>>", after, *self.start_type);
}

constexpr Accessor kSuperAccessors[] = {member<&Super::after_type>("__thisclass__"), member<&Super::self>("__self__"),
                                        member<&Super::start_type>("__self_class__")};

}  // namespace

Object* find_after(Thread& t, Type& start, Type& after, Str& name) {
  Ref<Tuple> mro = retain(start.mro);
  if (!mro) return nullptr;
  Object* const* position = std::find(mro->begin(), mro->end(), &after);
  while (position != mro->end() && ++position != mro->end()) {
    if (Object* found = (*position)->as<Type>().dict(t).find(t, name)) return found;
  }
  return nullptr;
}

constinit const TypeSpec kSuperSpec = {
    .name = "super",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Super>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Super>;
          s.init = slot<initialize_super>;
          s.get_attribute = slot<super_attribute>;
          s.descriptor_get = slot<bind_super>;
          s.repr = slot<super_repr>;
        },
    .accessors = kSuperAccessors,
    .doc = "super([type[, object]])\n\nFinds attributes in the classes that follow `type` in the object's MRO.",
};

}  // namespace imugi
