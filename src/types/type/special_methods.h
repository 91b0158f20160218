// The one table of special methods: which slot each stands for, and how its arguments map to the slot's.
#pragma once

#include "object/native_function.h"

namespace imugi {

enum class SlotForm : uint8_t {
  Unary,
  Next,
  Hash,
  Truth,
  Length,
  Call,
  Init,
  Finalize,
  Compare,
  GetAttribute,
  SetAttribute,
  DeleteAttribute,
  Get,
  Set,
  Delete,
  Binary,
  Reflected,
  Power,
  ReflectedPower,
  Repeat,
  Contains,
  NoWrapper,  // Only classes have it, or it shows as something other than a slot wrapper.
};

struct SpecialMethod {
  const char* name;
  uint16_t offset;  // In Slots. Rows for one slot stand together.
  SlotForm form;
  CompareOp comparison = {};
};

#define IMUGI_SLOT(member) offsetof(Slots, member)
#define IMUGI_OPERATOR(op) (offsetof(Slots, binary) + sizeof(BinarySlot) * static_cast<int>(BinaryOp::op))
// clang-format off
#define IMUGI_OPERATORS(X)                                                                              \
  X(Add, "add") X(Subtract, "sub") X(Multiply, "mul") X(Remainder, "mod") X(LeftShift, "lshift")        \
  X(RightShift, "rshift") X(And, "and") X(Xor, "xor") X(Or, "or") X(FloorDivide, "floordiv")            \
  X(TrueDivide, "truediv") X(MatrixMultiply, "matmul")
#define IMUGI_OPERATOR_ROWS(op, name)                                                                   \
  {"__" name "__", IMUGI_OPERATOR(op), SlotForm::Binary},                                               \
  {"__r" name "__", IMUGI_OPERATOR(op), SlotForm::Reflected},                                           \
  {"__i" name "__", IMUGI_OPERATOR(Inplace##op), SlotForm::Binary},

inline constexpr SpecialMethod kSpecialMethods[] = {
    {"__new__", IMUGI_SLOT(construct), SlotForm::NoWrapper},
    {"__repr__", IMUGI_SLOT(repr), SlotForm::Unary},
    {"__hash__", IMUGI_SLOT(hash), SlotForm::Hash},
    {"__call__", IMUGI_SLOT(call), SlotForm::Call},
    {"__str__", IMUGI_SLOT(str), SlotForm::Unary},
    {"__getattribute__", IMUGI_SLOT(get_attribute), SlotForm::GetAttribute},
    {"__getattr__", IMUGI_SLOT(get_attribute), SlotForm::NoWrapper},
    {"__setattr__", IMUGI_SLOT(set_attribute), SlotForm::SetAttribute},
    {"__delattr__", IMUGI_SLOT(set_attribute), SlotForm::DeleteAttribute},
    {"__lt__", IMUGI_SLOT(compare), SlotForm::Compare, CompareOp::Less},
    {"__le__", IMUGI_SLOT(compare), SlotForm::Compare, CompareOp::LessEqual},
    {"__eq__", IMUGI_SLOT(compare), SlotForm::Compare, CompareOp::Equal},
    {"__ne__", IMUGI_SLOT(compare), SlotForm::Compare, CompareOp::NotEqual},
    {"__gt__", IMUGI_SLOT(compare), SlotForm::Compare, CompareOp::Greater},
    {"__ge__", IMUGI_SLOT(compare), SlotForm::Compare, CompareOp::GreaterEqual},
    {"__iter__", IMUGI_SLOT(iter), SlotForm::Unary},
    {"__next__", IMUGI_SLOT(next), SlotForm::Next},
    {"__get__", IMUGI_SLOT(descriptor_get), SlotForm::Get},
    {"__set__", IMUGI_SLOT(descriptor_set), SlotForm::Set},
    {"__delete__", IMUGI_SLOT(descriptor_set), SlotForm::Delete},
    {"__init__", IMUGI_SLOT(init), SlotForm::Init},
    {"__del__", IMUGI_SLOT(finalize), SlotForm::Finalize},
    {"__await__", IMUGI_SLOT(await), SlotForm::Unary},
    {"__aiter__", IMUGI_SLOT(async_iter), SlotForm::Unary},
    {"__anext__", IMUGI_SLOT(async_next), SlotForm::Unary},
    IMUGI_OPERATORS(IMUGI_OPERATOR_ROWS)
    {"__divmod__", IMUGI_SLOT(divmod), SlotForm::Binary},
    {"__rdivmod__", IMUGI_SLOT(divmod), SlotForm::Reflected},
    {"__pow__", IMUGI_SLOT(power), SlotForm::Power},
    {"__rpow__", IMUGI_SLOT(power), SlotForm::ReflectedPower},
    {"__ipow__", IMUGI_SLOT(inplace_power), SlotForm::Power},
    {"__neg__", IMUGI_SLOT(negative), SlotForm::Unary},
    {"__pos__", IMUGI_SLOT(positive), SlotForm::Unary},
    {"__abs__", IMUGI_SLOT(absolute), SlotForm::Unary},
    {"__bool__", IMUGI_SLOT(truth), SlotForm::Truth},
    {"__invert__", IMUGI_SLOT(invert), SlotForm::Unary},
    {"__int__", IMUGI_SLOT(to_int), SlotForm::Unary},
    {"__float__", IMUGI_SLOT(to_float), SlotForm::Unary},
    {"__index__", IMUGI_SLOT(to_index), SlotForm::Unary},
    {"__len__", IMUGI_SLOT(length), SlotForm::Length},
    {"__getitem__", IMUGI_SLOT(get_item), SlotForm::Binary},
    {"__setitem__", IMUGI_SLOT(set_item), SlotForm::Set},
    {"__delitem__", IMUGI_SLOT(set_item), SlotForm::Delete},
    {"__add__", IMUGI_SLOT(concat), SlotForm::Binary},
    {"__mul__", IMUGI_SLOT(repeat), SlotForm::Repeat},
    {"__rmul__", IMUGI_SLOT(repeat), SlotForm::Repeat},
    {"__contains__", IMUGI_SLOT(contains), SlotForm::Contains},
    {"__iadd__", IMUGI_SLOT(inplace_concat), SlotForm::Binary},
    {"__imul__", IMUGI_SLOT(inplace_repeat), SlotForm::Repeat},
};
// clang-format on

using AnySlot = void (*)();

inline AnySlot& slot_at(Slots& slots, size_t offset) {
  return *reinterpret_cast<AnySlot*>(reinterpret_cast<char*>(&slots) + offset);
}

// Slots that call a class's special methods.
extern const Slots kDispatchingSlots;
// The native function behind a type's __new__.
extern const Method kNewMethod;

}  // namespace imugi
