// Constants and identifiers as plain data.
//
// A pool stores each value once, so within one compilation pointer equality means "same type and same value": 1, 1.0
// and True differ, as do 0.0 and -0.0. That is the rule by which CPython shares constants. A NaN equals only itself.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/big_int.h"
#include "base/float_math.h"

namespace imugi {

struct CodeUnit;
class Constant;
using ConstantSpan = std::span<const Constant* const>;

class Constant {
 public:
  enum class Kind : uint8_t { None, Ellipsis, False, True, Int, Float, Complex, Str, Bytes, Tuple, FrozenSet, Code };

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  // Numbers the constants of a pool from zero, for side tables.
  uint32_t id() const { return id_; }

  // Bytes, or a Str in UTF-8 that may encode surrogates.
  std::string_view text() const { return payload_; }
  std::span<const uint32_t> digits() const { return view<uint32_t>(); }
  bool is_negative() const { return negative_; }
  double real() const { return view<double>()[0]; }
  double imag() const { return view<double>()[1]; }
  // A FrozenSet's items are in source order.
  ConstantSpan items() const { return view<const Constant*>(); }
  const CodeUnit& code() const { return *reinterpret_cast<const CodeUnit*>(payload_.data()); }

  bool is_integer() const { return kind_ >= Kind::False && kind_ <= Kind::Int; }
  bool is_number() const { return kind_ >= Kind::False && kind_ <= Kind::Complex; }
  BigInt integer() const { return is(Kind::Int) ? BigInt(digits(), negative_) : BigInt(is(Kind::True) ? 1 : 0); }
  bool is_truthy() const;
  std::string_view type_name() const;
  std::string repr() const;

 private:
  friend class ConstantPool;
  template <class T>
  std::span<const T> view() const {
    return {reinterpret_cast<const T*>(payload_.data()), payload_.size() / sizeof(T)};
  }

  std::string_view payload_;
  size_t hash_ = 0;
  uint32_t id_ = 0;
  Kind kind_ = Kind::None;
  bool negative_ = false;
};

// A set under Python's ==, by which 1, 1.0 and True are equal.
class DistinctConstants {
 public:
  // False if it has an equal one already.
  bool add(const Constant& value);

 private:
  std::unordered_multimap<size_t, const Constant*> by_hash_;
};

// A Str constant.
using Identifier = const Constant*;

class ConstantPool {
 public:
  explicit ConstantPool(std::pmr::memory_resource& arena) : arena_(arena), slots_(256) {}

  const Constant* none() { return intern(Constant::Kind::None, {}); }
  const Constant* ellipsis() { return intern(Constant::Kind::Ellipsis, {}); }
  const Constant* boolean(bool value) { return intern(value ? Constant::Kind::True : Constant::Kind::False, {}); }
  const Constant* integer(const BigInt& value);
  const Constant* real(double value);
  const Constant* complex(ComplexValue value);
  const Constant* str(std::string_view text) { return intern(Constant::Kind::Str, text); }
  const Constant* bytes(std::string_view data) { return intern(Constant::Kind::Bytes, data); }
  const Constant* tuple(ConstantSpan items);
  // Drops items that equal an earlier one.
  const Constant* frozen_set(ConstantSpan items);
  const Constant* intern(Constant::Kind kind, std::string_view payload, bool negative = false);

  uint32_t size() const { return size_; }

 private:
  Constant* create(Constant::Kind kind, std::string_view payload);
  void grow();

  std::pmr::memory_resource& arena_;
  std::vector<const Constant*> slots_;  // Open addressing, at most half full.
  std::unordered_map<const Constant*, const Constant*> sets_by_sorted_items_;
  uint32_t size_ = 0;
};

}  // namespace imugi
