// Choosing the forms that need no inline cache.
#include "interp/caches.h"
#include "interp/general.h"
#include "object/native_function.h"
#include "object/number.h"
#include "types/bytes/bytes.h"
#include "types/descriptors/super.h"

namespace imugi {

namespace {

// The instruction after a call, if it takes the call's result as operand a.
Instruction* consumer_of(Instruction& call) {
  Instruction& next = (&call)[call.width];
  return !call.has(Instruction::kStoresLocal) && next.has(Instruction::kOwnsA) && next.a == call.dst ? &next : nullptr;
}

bool joins_super_call(Code& code, Instruction& call, size_t count) {
  Instruction* load = consumer_of(call);
  int slot = class_cell_slot(code);
  if (load == nullptr || op_info(load->op()).general != Op::LoadMethod || (count == 0 ? slot < 0 : count != 2))
    return false;
  load->become(Op::LoadMethodSuper);
  load->b = static_cast<uint16_t>(slot);
  load->cache() = {};
  return true;
}

struct NumericForms {
  Op digit, word, floating, real;
};

NumericForms numeric_forms(Op general) {
  switch (general) {
    case Op::Add: return {Op::AddDigit, Op::AddWord, Op::AddFloat, Op::AddReal};
    case Op::Subtract: return {Op::SubtractDigit, Op::SubtractWord, Op::SubtractFloat, Op::SubtractReal};
    case Op::Multiply: return {Op::MultiplyDigit, Op::MultiplyWord, Op::MultiplyFloat, Op::MultiplyReal};
    case Op::Divide: return {Op::DivideReal, Op::DivideReal, Op::DivideFloat, Op::DivideReal};
    case Op::FloorDivide: return {Op::FloorDivideDigit, Op::FloorDivideWord, general, general};
    case Op::Remainder: return {Op::RemainderDigit, Op::RemainderWord, general, general};
    case Op::And: return {Op::AndDigit, Op::AndWord, general, general};
    case Op::Or: return {Op::OrDigit, Op::OrWord, general, general};
    case Op::Xor: return {Op::XorDigit, Op::XorWord, general, general};
    case Op::ShiftLeft: return {Op::ShiftLeftDigit, Op::ShiftLeftWord, general, general};
    case Op::ShiftRight: return {Op::ShiftRightDigit, Op::ShiftRightWord, general, general};
    default: return {general, general, general, general};
  }
}

bool is_number_kind(Kind kind) { return kind == Kind::Int || kind == Kind::Float; }

}  // namespace

int class_cell_slot(Code& code) {
  if (code.argument_count == 0 || (code.slot_kinds->data[0] & local_kind::kCell) != 0) return -1;
  for (int slot = code.slot_count() - code.free_count; slot < code.slot_count(); ++slot) {
    if ((*code.slot_names)[slot].as<Str>().equals("__class__")) return slot;
  }
  return -1;
}

Op specialised_call(Thread& t, Frame& frame, Instruction& site, Object& callee, Object* first, size_t count) {
  Type* type = callee.type;
  bool has_keywords = site.imm >= 0;
  auto is_direct = [&](Object* builtin, size_t arity) { return &callee == builtin && count == arity && !has_keywords; };
  if (type == t.types.function) return Op::CallPython;
  if (type == t.types.native_function) {
    if (is_direct(t.interpreter.builtin_len, 1)) return Op::CallLen;
    if (is_direct(t.interpreter.builtin_isinstance, 2)) return Op::CallIsInstance;
    bool is_short = !has_keywords && callee.as<NativeFunction>().method->takes_directly(count);
    return is_short && count == 1 ? Op::CallNative1 : is_short && count == 2 ? Op::CallNative2 : Op::CallNative;
  }
  if (type == t.types.method_descriptor && first != nullptr) {
    if (is_direct(t.interpreter.list_append, 2) && first->type == t.types.list) return Op::CallAppend;
    auto& descriptor = callee.as<Descriptor>();
    constexpr Op kShortForms[] = {Op::CallNativeMethod0, Op::CallNativeMethod1, Op::CallNativeMethod2};
    if (!has_keywords && count <= std::size(kShortForms) && first->type == descriptor.owner.get() &&
        descriptor.method->takes_directly(count - 1)) {
      return kShortForms[count - 1];
    }
    Size keyword_count = has_keywords ? (*frame.code->constants)[site.imm].as<Tuple>().size : 0;
    // The receiver must be positional whichever way the callee comes.
    if (site.b > keyword_count + 1 || !has_keywords) {
      if (first->type->is_subtype_of(*descriptor.owner)) return Op::CallNativeMethod;
    }
  }
  if (is_bound_python_function(t, callee)) return Op::CallBound;
  if (is_direct(t.types.type, 1)) return Op::CallType;
  if (&callee == t.types.super && !has_keywords && joins_super_call(*frame.code, site, count)) return Op::CallSuper;
  if (&callee == t.types.range && !has_keywords && count >= 1 && count <= 3) {
    if (Instruction* next = consumer_of(site); next != nullptr && next->is(Op::GetIter)) return Op::CallRange;
  }
  return python_initializer(t, callee) != nullptr ? Op::CallClass : Op::CallOther;
}

// A site that has met the wider kind of number keeps the form for it.
Op specialised_arithmetic(Op current, Object& left, Object& right) {
  Op general = op_info(current).general;
  Kind one = left.type->exact_kind, other = right.type->exact_kind;
  if (!is_number_kind(one) || !is_number_kind(other))
    return general == Op::Add && one == Kind::Str && other == Kind::Str ? Op::AddStr : general;
  NumericForms forms = numeric_forms(general);
  if (one != other) return forms.real;
  if (one == Kind::Float) return current == forms.real ? current : forms.floating;
  bool are_digits = static_cast<size_t>(left.as<Int>().size | right.as<Int>().size) <= 1;
  if (are_digits && current != forms.word && current != forms.digit) return forms.digit;
  return left.as<Int>().is_word() && right.as<Int>().is_word() ? forms.word : current;
}

Op specialised_comparison(Thread& t, const Instruction& site, Object& left, Object& right) {
  if (left.type == t.types.floating || right.type == t.types.floating) return Op::JumpIfCompareFloat;
  if (left.type != right.type) return Op::JumpIfCompare;
  uint16_t jumps_on = site.c & (outcome::kLess | outcome::kEqual | outcome::kGreater);
  if (left.type == t.types.integer) {
    constexpr Op kByOutcomes[] = {Op::JumpIfCompare, Op::JumpIfLess,     Op::JumpIfEqual,       Op::JumpIfLessEqual,
                                  Op::JumpIfGreater, Op::JumpIfNotEqual, Op::JumpIfGreaterEqual};
    return kByOutcomes[jumps_on / outcome::kLess];
  }
  bool is_equality = jumps_on == outcome::kEqual || jumps_on == (outcome::kLess | outcome::kGreater);
  return left.type == t.types.str && is_equality ? Op::JumpIfCompareStr : Op::JumpIfCompare;
}

Op specialised_get_item(Thread& t, Object& container, Object& key) {
  Type& type = *container.type;
  if (&type == t.types.dict) return Op::GetItemDict;
  if (type.is_class() && type.known_shortcuts(t).get_item != nullptr) return Op::GetItemPython;
  return key.type != t.types.integer                                ? Op::GetItemNative
         : &type == t.types.list                                    ? Op::GetItemList
         : &type == t.types.tuple                                   ? Op::GetItemTuple
         : &type == t.types.str                                     ? Op::GetItemStr
         : &type == t.types.bytes || is_exact<ByteArray>(container) ? Op::GetItemBytes
                                                                    : Op::GetItemNative;
}

Object* find_super_method(Thread& t, Frame& frame, Instruction& load, Object& cls, Object& self) {
  Str& name = (*frame.code->names)[load.imm].as<Str>();
  Type& type = *self.type;
  if (!is<Type>(cls) || is<Type>(self) || type.ensure_version() == 0 || !type.inherits_from(cls.as<Type>()) ||
      name.equals("__class__")) {
    return nullptr;
  }
  Ref<Type> after = retain(cls.as<Type>());
  uint32_t version = type.version;
  Object* found = find_after(t, type, *after, name);
  if (found == nullptr || !found->type->has(type_flag::kMethodLike) || self.type->version != version) return nullptr;
  Size position = type.mro->size - after->mro->size;
  if (position >= 0 && type.mro->items[position] == &cls) {
    load.cache().version = after->version;
    load.cache().object = found;
  }
  return found;
}

}  // namespace imugi
