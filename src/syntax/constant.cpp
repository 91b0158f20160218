#include "syntax/constant.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/float_text.h"
#include "base/unicode.h"
#include "base/utf8.h"

namespace imugi {
namespace {

using ConstantKind = Constant::Kind;

template <class T>
std::string_view raw_bytes(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

std::string quoted(std::string_view text, bool is_bytes) {
  char quote = text.find('\'') != text.npos && text.find('"') == text.npos ? '"' : '\'';
  std::string out = is_bytes ? "b" : "";
  out += quote;
  for (const char* cursor = text.data(); cursor != text.data() + text.size();) {
    uint32_t c = is_bytes ? static_cast<uint8_t>(*cursor++) : utf8::next(cursor);
    if (c == static_cast<uint32_t>(quote) || c == '\\') {
      out += {'\\', static_cast<char>(c)};
    } else if (c == '\n' || c == '\r' || c == '\t') {
      out += c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t";
    } else if ((c < 0x80 || !is_bytes) && unicode::is_printable(c)) {
      utf8::append(out, c);
    } else {
      out += fmt::format("\\{}{:0{}x}",
                         c < 0x100     ? 'x'
                         : c < 0x10000 ? 'u'
                                       : 'U',
                         c,
                         c < 0x100     ? 2
                         : c < 0x10000 ? 4
                                       : 8);
    }
  }
  return out + quote;
}

std::string joined_reprs(ConstantSpan items) {
  std::string out;
  for (const Constant* item : items) out += (out.empty() ? "" : ", ") + item->repr();
  return out;
}

bool equal_numbers(const Constant& a, const Constant& b) {
  if (b.is_integer()) return a.is_integer() ? a.integer() == b.integer() : equal_numbers(b, a);
  double imag = b.is(ConstantKind::Complex) ? b.imag() : 0;
  if (!a.is_integer()) return a.real() == b.real() && (a.is(ConstantKind::Complex) ? a.imag() : 0) == imag;
  BigInt value = a.integer();
  return imag == 0 && std::isfinite(b.real()) && value.is_negative() == (b.real() < 0) &&
         digits::compare(value.magnitude(), std::fabs(b.real())) == 0;
}

bool equal_in_python(const Constant& a, const Constant& b) {
  if (&a == &b) return true;
  if (a.is_number() && b.is_number()) return equal_numbers(a, b);
  if (a.kind() != b.kind() || !(a.is(ConstantKind::Tuple) || a.is(ConstantKind::FrozenSet))) return false;
  auto equal = [](const Constant* x, const Constant* y) { return equal_in_python(*x, *y); };
  ConstantSpan left = a.items(), right = b.items();
  return a.is(ConstantKind::Tuple) ? std::equal(left.begin(), left.end(), right.begin(), right.end(), equal)
                                   : std::is_permutation(left.begin(), left.end(), right.begin(), right.end(), equal);
}

// Python's own hash would let multiples of 2**61 - 1 collide. An int that no float equals is, like a NaN, equal to no
// other constant of its pool.
size_t number_hash(const Constant& number) {
  std::hash<double> hash;
  if (number.is_integer()) {
    BigInt value = number.integer();
    std::optional<double> real = value.to_double();
    return real && digits::compare(value.magnitude(), std::fabs(*real)) == 0 ? hash(*real) : number.id();
  }
  double imag = number.is(ConstantKind::Complex) ? number.imag() : 0;
  if (std::isnan(number.real()) || std::isnan(imag)) return number.id();
  return hash(number.real()) + (imag == 0 ? 0 : hash(imag) * 1000003);
}

// Agrees with equal_in_python.
size_t equality_hash(const Constant& value) {
  if (value.is_number()) return number_hash(value);
  if (value.is(ConstantKind::FrozenSet)) return value.items().size();
  if (!value.is(ConstantKind::Tuple)) return value.id();
  size_t hash = 0;
  for (const Constant* item : value.items()) hash = hash * 1000003 + equality_hash(*item);
  return hash;
}

}  // namespace

bool Constant::is_truthy() const {
  switch (kind_) {
    case Kind::Ellipsis:
    case Kind::True: return true;
    case Kind::Float: return real() != 0;
    case Kind::Complex: return real() != 0 || imag() != 0;
    default: return !payload_.empty();
  }
}

std::string_view Constant::type_name() const {
  static constexpr std::string_view kNames[] = {"NoneType", "ellipsis", "bool",  "bool",  "int",       "float",
                                                "complex",  "str",      "bytes", "tuple", "frozenset", "code"};
  return kNames[static_cast<int>(kind_)];
}

std::string Constant::repr() const {
  switch (kind_) {
    case Kind::None: return "None";
    case Kind::Ellipsis: return "Ellipsis";
    case Kind::False: return "False";
    case Kind::True: return "True";
    case Kind::Int: return integer().to_string();
    case Kind::Float: return float_repr(real());
    case Kind::Complex: return complex_repr(real(), imag());
    case Kind::Str:
    case Kind::Bytes: return quoted(text(), is(Kind::Bytes));
    case Kind::Tuple: return "(" + joined_reprs(items()) + (items().size() == 1 ? ",)" : ")");
    case Kind::FrozenSet: return items().empty() ? "frozenset()" : "frozenset({" + joined_reprs(items()) + "})";
    case Kind::Code: break;
  }
  return "<code>";
}

bool DistinctConstants::add(const Constant& value) {
  size_t hash = equality_hash(value);
  auto [first, last] = by_hash_.equal_range(hash);
  if (std::any_of(first, last, [&](const auto& entry) { return equal_in_python(*entry.second, value); })) return false;
  by_hash_.emplace(hash, &value);
  return true;
}

Constant* ConstantPool::create(Constant::Kind kind, std::string_view payload) {
  auto* constant = new (arena_.allocate(sizeof(Constant) + payload.size(), alignof(Constant))) Constant;
  auto* copy = reinterpret_cast<char*>(constant + 1);
  std::copy(payload.begin(), payload.end(), copy);
  constant->payload_ = {copy, payload.size()};
  constant->kind_ = kind;
  constant->id_ = size_++;
  return constant;
}

void ConstantPool::grow() {
  std::vector<const Constant*> larger(slots_.size() * 4);
  for (const Constant* constant : slots_) {
    if (!constant) continue;
    size_t index = constant->hash_;
    while (larger[index &= larger.size() - 1]) ++index;
    larger[index] = constant;
  }
  slots_.swap(larger);
}

const Constant* ConstantPool::intern(Constant::Kind kind, std::string_view payload, bool negative) {
  if (size_t{size_} * 2 >= slots_.size()) grow();
  size_t hash = std::hash<std::string_view>()(payload) + static_cast<size_t>(kind);
  size_t index = hash;
  for (; const Constant* found = slots_[index &= slots_.size() - 1]; ++index) {
    if (found->hash_ == hash && found->kind_ == kind && found->negative_ == negative && found->payload_ == payload)
      return found;
  }
  Constant* constant = create(kind, payload);
  constant->hash_ = hash;
  constant->negative_ = negative;
  return slots_[index] = constant;
}

const Constant* ConstantPool::integer(const BigInt& value) {
  return intern(ConstantKind::Int, raw_bytes(value.magnitude()), value.is_negative());
}

const Constant* ConstantPool::real(double value) {
  std::string_view payload = raw_bytes<double>({&value, 1});
  return std::isnan(value) ? create(ConstantKind::Float, payload) : intern(ConstantKind::Float, payload);
}

const Constant* ConstantPool::complex(ComplexValue value) {
  const double parts[] = {value.real, value.imag};
  std::string_view payload = raw_bytes<double>(parts);
  bool has_nan = std::isnan(value.real) || std::isnan(value.imag);
  return has_nan ? create(ConstantKind::Complex, payload) : intern(ConstantKind::Complex, payload);
}

const Constant* ConstantPool::tuple(ConstantSpan items) { return intern(ConstantKind::Tuple, raw_bytes(items)); }

const Constant* ConstantPool::frozen_set(ConstantSpan items) {
  std::vector<const Constant*> distinct;
  DistinctConstants seen;
  for (const Constant* item : items) {
    if (seen.add(*item)) distinct.push_back(item);
  }
  std::vector<const Constant*> sorted = distinct;
  std::sort(sorted.begin(), sorted.end(), [](const Constant* a, const Constant* b) { return a->id() < b->id(); });
  const Constant*& set = sets_by_sorted_items_[tuple(sorted)];
  if (!set) set = create(ConstantKind::FrozenSet, raw_bytes(ConstantSpan(distinct)));
  return set;
}

}  // namespace imugi
