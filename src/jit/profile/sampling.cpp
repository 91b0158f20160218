// Noting what an instruction meets.
#include <algorithm>

#include "interp/caches.h"
#include "interp/general.h"
#include "jit/profile/history.h"
#include "object/number.h"
#include "types/bytes/items.h"
#include "types/descriptors/property.h"

namespace imugi::jit {

uint8_t sort_of(Thread& t, Type& type) {
  switch (type.exact_kind) {
    case Kind::Int: return sort::kInt;
    case Kind::Float: return sort::kFloat;
    case Kind::Str: return sort::kStr;
    case Kind::Tuple: return sort::kTuple;
    default: return &type == t.types.boolean ? sort::kBool : sort::kOther;
  }
}

uint8_t sort_of(Thread& t, Object& value) {
  auto* number = cast_if_exact<Int>(value);
  if (number == nullptr) return sort_of(t, *value.type);
  if (static_cast<size_t>(number->size) <= 1) return sort::kDigit;
  return number->to_int64().value_or(INT64_MIN) != INT64_MIN ? sort::kWord : sort::kHuge;
}

namespace {

class Sampler {
 public:
  Sampler(Thread& t, Tickets& tickets, Frame& frame, Instruction& instruction, Record& record)
      : t_(t), tickets_(tickets), frame_(frame), instruction_(instruction), record_(record) {}

  Function* run() {
    switch (op_info(instruction_.op()).general) {
      case Op::Call: return call();
      case Op::LoadGlobal:
      case Op::LoadName:
      case Op::StoreGlobal:
      case Op::StoreName:
      case Op::MakeFunction: scopes(); break;
      case Op::LoadAttr:
      case Op::LoadMethod:
      case Op::StoreAttr: return attribute();
      case Op::In:
      case Op::JumpIfIn: operands(operand(instruction_.b), &operand(instruction_.a)); break;
      case Op::Negate:
      case Op::Not:
      case Op::JumpIf:
      case Op::Unpack:
      case Op::GetIter:
      case Op::GetSlice:
      case Op::ForIter:
      case Op::Send: operands(operand(instruction_.a), nullptr); break;
      case Op::UnaryInvert:
      case Op::FormatValue:
      case Op::SetAdd:
      case Op::GetAwaitable:
      case Op::GetYieldFromIter: operands(operand(instruction_.a - 1), nullptr); break;
      case Op::Add... Op::ShiftRight:
      case Op::Compare:
      case Op::JumpIfCompare: operands(operand(instruction_.a), &operand(instruction_.b)); break;
      case Op::MapAdd: operands(operand(instruction_.a - 2), nullptr); break;
      case Op::SetItem: record_.sorts[0] |= sort_of(t_, operand(instruction_.c)); [[fallthrough]];
      case Op::GetItem: subscript(operand(instruction_.a), operand(instruction_.b)); break;
      default: break;
    }
    return nullptr;
  }

 private:
  Object& operand(int index) { return *frame_.registers[index]; }

  void see(Object& object) {
    for (Ticket& ticket : record_.seen) {
      if (ticket == 0) ticket = tickets_.for_object(object);
      if (tickets_.names(ticket, &object)) return;
    }
    record_.flags |= Record::kMany;
  }
  void see_other(Object& object) {
    if (record_.other == 0) record_.other = tickets_.for_object(object);
    if (!tickets_.names(record_.other, &object)) record_.flags |= Record::kManyOthers;
  }

  void operands(Object& first, Object* second) {
    see(*first.type);
    record_.sorts[0] |= sort_of(t_, first);
    if (second == nullptr) return;
    see_other(*second->type);
    record_.sorts[1] |= sort_of(t_, *second);
  }

  void subscript(Object& container, Object& key) {
    see(*container.type);
    record_.sorts[1] |= sort_of(t_, key);
    if (is_array(*container.type)) record_.array_code = container.as<ItemArray>().code[0];
  }

  // The latest ones count, since code that is run again under other globals rarely goes back.
  void scopes() {
    if (frame_.locals == &frame_.globals()) record_.flags |= Record::kAtModuleLevel;
    if (!tickets_.names(record_.seen[0], &frame_.globals())) record_.seen[0] = tickets_.for_object(frame_.globals());
    if (is<Dict>(frame_.builtins()) && !tickets_.names(record_.other, &frame_.builtins()))
      record_.other = tickets_.for_object(frame_.builtins());
  }

  Function* attribute() {
    Object& owner = operand(instruction_.a);
    Type& type = *owner.type;
    see(type);
    if (is<Type>(owner)) {
      record_.flags |= Record::kOwnerWasClass;
      see_other(owner);
    }
    if (instruction_.is(Op::LoadAttrProperty) && type.version == instruction_.cache().version) {
      Object* getter = instruction_.cache().object->as<Property>().getter.get();
      return getter != nullptr ? cast_if_exact<Function>(*getter) : nullptr;
    }
    if (!type.has(type_flag::kInlineAttributes)) return nullptr;
    InlineAttributes& attributes = InlineAttributes::of(owner);
    if (attributes.capacity == 0) record_.flags |= Record::kHadDict;
    if (op_info(instruction_.op()).general != Op::StoreAttr) return nullptr;
    Object* name = frame_.code->names->items[instruction_.imm];
    auto index = std::find(type.shape->names, type.shape->names + type.shape->count, name) - type.shape->names;
    bool is_set = index < std::min<int>(type.shape->count, attributes.capacity) && attributes.value(index) != nullptr;
    record_.flags |= is_set ? Record::kWasSet : Record::kWasUnset;
    return nullptr;
  }

  Function* call() {
    std::span<const uint16_t> listed(instruction_.list(), instruction_.b);
    auto value_of = [&](uint16_t entry) { return frame_.registers[entry & ~Instruction::kListedFlag]; };
    Object* callee = frame_.registers[instruction_.a];
    record_.flags |= callee != nullptr ? Record::kHadMethod : Record::kHadNoMethod;
    if (callee == nullptr) {
      callee = value_of(listed.front());
      listed = listed.subspan(1);
    }
    for (size_t i = 0; i < listed.size(); ++i) record_.sorts[i == 0 ? 0 : 1] |= sort_of(t_, *value_of(listed[i]));
    if (is_bound_python_function(t_, *callee)) return function(*callee->as<BoundMethod>().function, Record::kBound);
    if (callee->type == t_.types.function) return function(*callee, Record::kFunction);
    if (callee->type == t_.types.native_function || callee->type == t_.types.method_descriptor) {
      native(*callee);
      if (!listed.empty()) see(*value_of(listed[0])->type);
    } else if (callee == t_.types.super) {
      if (listed.empty()) super_call(nullptr, frame_.code->argument_count != 0 ? frame_.registers[0] : nullptr);
      if (listed.size() == 2) super_call(value_of(listed[0]), value_of(listed[1]));
    } else if (is<Type>(*callee) && !callee->as<Type>().is_class()) {
      record_.flags |= Record::kOtherCallee;
      if (!listed.empty()) see(*value_of(listed[0])->type);
      if (listed.size() > 1) see_other(*value_of(listed[1])->type);
    } else if (auto* type = cast_if<Type>(*callee)) {
      record_.flags |= Record::kClass;
      see(*type);
      return type->shortcuts.initializer;
    } else {
      record_.flags |= Record::kOtherCallee;
    }
    return nullptr;
  }

  Function* function(Object& callee, uint16_t flag) {
    record_.flags |= flag;
    see(*callee.as<Function>().code);
    return &callee.as<Function>();
  }

  void native(Object& callee) {
    const Method* method =
        callee.type == t_.types.native_function ? callee.as<NativeFunction>().method : callee.as<Descriptor>().method;
    record_.flags |= callee.type == t_.types.native_function ? Record::kNative : Record::kOtherCallee;
    if (record_.other == 0) record_.other = tickets_.for_native(t_, callee, *method);
    if (!tickets_.names(record_.other, method)) record_.flags |= Record::kManyOthers;
  }

  void super_call(Object* cls, Object* self) {
    record_.flags |= Record::kOtherCallee;
    if (self != nullptr) see(*self->type);
    if (int slot = cls == nullptr ? class_cell_slot(*frame_.code) : -1; slot >= 0) {
      Object* cell = frame_.registers[slot];
      if (cell != nullptr && cell->type == t_.types.cell) cls = cell->as<Cell>().value.get();
    }
    if (cls != nullptr && is<Type>(*cls)) see_other(*cls);
  }

  Thread& t_;
  Tickets& tickets_;
  Frame& frame_;
  Instruction& instruction_;
  Record& record_;
};

}  // namespace

Function* take_sample(Thread& t, Tickets& tickets, Frame& frame, Instruction& instruction, Record& record) {
  Function* callee = Sampler(t, tickets, frame, instruction, record).run();
  record.flags |= Record::kHasRun;
  if (--record.samples_left == 0) {
    record.flags |= Record::kIsCommon;
    instruction.set_recorded(false);
  }
  return callee;
}

}  // namespace imugi::jit
