// timedelta. Sums stay in machine words; products and quotients go through ints, which round exactly.
#include <cmath>

#include "modules/datetime/datetime.h"
#include "types/int/arithmetic.h"

namespace imugi::datetime {
namespace {

constexpr int kMostDays = 999999999;

Failure refuse_huge(Thread& t) { return t.raise(exc::OverflowError, "Python int too large to convert to C int"); }

Result<Ref<Int>> wide_int(Thread& t, __int128 value) {
  if (value == static_cast<int64_t>(value)) return Int::make(t, static_cast<int64_t>(value));
  Ref<Int> high = TRY(int_shift_left(t, *TRY(Int::make(t, static_cast<int64_t>(value >> 64))), 64));
  return int_add(t, *high, *TRY(Int::make_unsigned(t, static_cast<uint64_t>(value))));
}

Result<Ref<Int>> total_of(Thread& t, Delta& delta) { return wide_int(t, delta.total()); }

Result<Ref<Delta>> from_total(Thread& t, Int& total, Type* type = nullptr) {
  if (auto small = total.to_int64()) return Delta::make(t, 0, *small, type);
  IntDivision parts = TRY(int_divmod(t, total, *TRY(Int::make(t, kDay))));
  if (!parts.quotient->is_word()) return refuse_huge(t);
  return Delta::make(t, parts.quotient->word_value(), parts.remainder->word_value(), type);
}

// Halves go to the even neighbour.
Result<Ref<Delta>> from_nearest_quotient(Thread& t, Int& dividend, Int& divisor) {
  IntDivision parts = TRY(int_divmod(t, dividend, divisor));
  int excess = compare_ints(*TRY(int_shift_left(t, *parts.remainder, 1)), divisor) * (divisor.is_negative() ? -1 : 1);
  bool round_up = excess > 0 || (excess == 0 && (parts.quotient->low_bits() & 1) != 0);
  return from_total(t, *TRY(int_add(t, *parts.quotient, Int::cached(t, round_up ? 1 : 0))));
}

// The constructor's arguments, added up in microseconds.
struct Sum {
  __int128 whole = 0;
  Ref<Int> huge;
  double fraction = 0;

  Result<void> add_int(Thread& t, Int& count, int64_t unit) {
    if (count.is_word()) {
      whole += static_cast<__int128>(count.word_value()) * unit;
      return {};
    }
    huge = TRY(int_add(t, huge ? *huge : Int::cached(t, 0), *TRY(int_multiply(t, count, *TRY(Int::make(t, unit))))));
    return {};
  }

  Result<void> add(Thread& t, Object* count, int64_t unit, const char* name) {
    if (count == nullptr) return {};
    if (is<Int>(*count)) return add_int(t, count->as<Int>(), unit);
    if (!is<Float>(*count))
      return t.raise(exc::TypeError, "unsupported type for timedelta {} component: {}", name, *count->type);
    double units = 0, microseconds = 0;
    double rest = std::modf(count->as<Float>().value, &units);
    TRY(add_int(t, *TRY(int_from_double(t, units)), unit));
    fraction += std::modf(rest * static_cast<double>(unit), &microseconds);
    whole += static_cast<int64_t>(microseconds);
    return {};
  }

  Result<Ref<Delta>> finish(Thread& t, Type& type) {
    if (fraction != 0) {
      double rounded = std::round(fraction);
      int odd = static_cast<int>((whole + (huge ? huge->low_bits() : 0)) & 1);
      if (std::fabs(rounded - fraction) == 0.5) rounded = 2 * std::round((fraction + odd) / 2) - odd;
      whole += static_cast<int64_t>(rounded);
    }
    if (!huge && whole == static_cast<int64_t>(whole)) return Delta::make(t, 0, static_cast<int64_t>(whole), &type);
    return from_total(t, *TRY(int_add(t, huge ? *huge : Int::cached(t, 0), *TRY(wide_int(t, whole)))), &type);
  }
};

Result<Ref<Delta>> construct_delta(Thread& t, Type& type, Object* days, Object* seconds, Object* microseconds,
                                   Object* milliseconds, Object* minutes, Object* hours, Object* weeks) {
  Sum sum;
  TRY(sum.add(t, microseconds, 1, "microseconds"));
  TRY(sum.add(t, milliseconds, 1000, "milliseconds"));
  TRY(sum.add(t, seconds, kSecond, "seconds"));
  TRY(sum.add(t, minutes, kMinute, "minutes"));
  TRY(sum.add(t, hours, kHour, "hours"));
  TRY(sum.add(t, days, kDay, "days"));
  TRY(sum.add(t, weeks, 7 * kDay, "weeks"));
  return sum.finish(t, type);
}

int64_t within_day(Delta& delta) { return delta.seconds * kSecond + delta.microseconds; }

template <int Sign>
Result<Ref<>> add_deltas(Thread& t, Object& left, Object& right) {
  if (!is<Delta>(left) || !is<Delta>(right)) return t.not_implemented();
  Delta &a = left.as<Delta>(), &b = right.as<Delta>();
  return Delta::make(t, int64_t{a.days} + int64_t{Sign} * b.days, within_day(a) + Sign * within_day(b));
}

Result<Ref<Delta>> positive(Thread& t, Delta& self) { return Delta::make(t, self.days, within_day(self)); }
Result<Ref<Delta>> negative(Thread& t, Delta& self) { return Delta::make(t, -self.days, -within_day(self)); }
Result<Ref<Delta>> absolute(Thread& t, Delta& self) { return self.days < 0 ? negative(t, self) : positive(t, self); }
bool is_nonzero(Thread&, Delta& self) { return (self.days | self.seconds | self.microseconds) != 0; }

Result<Ref<Delta>> scale_by_float(Thread& t, Delta& delta, Object& factor, bool inverted) {
  Ref<> ratio = TRY(call_method(t, factor, "as_integer_ratio"));
  auto* pair = cast_if<Tuple>(*ratio);
  if (pair == nullptr)
    return t.raise(exc::TypeError, "unexpected return type from as_integer_ratio(): expected tuple, got '{}'",
                   *ratio->type);
  if (pair->size != 2) return t.raise(exc::ValueError, "as_integer_ratio() must return a 2-tuple");
  Ref<Int> above = TRY(to_index(t, (*pair)[inverted ? 1 : 0]));
  Ref<Int> below = TRY(to_index(t, (*pair)[inverted ? 0 : 1]));
  return from_nearest_quotient(t, *TRY(int_multiply(t, *TRY(total_of(t, delta)), *above)), *below);
}

Result<Ref<>> multiply(Thread& t, Object& left, Object& right) {
  Delta& delta = (is<Delta>(left) ? left : right).as<Delta>();
  Object& factor = is<Delta>(left) ? right : left;
  if (is<Float>(factor)) return scale_by_float(t, delta, factor, false);
  if (!is<Int>(factor)) return t.not_implemented();
  return from_total(t, *TRY(int_multiply(t, *TRY(total_of(t, delta)), factor.as<Int>())));
}

Result<Ref<>> true_divide(Thread& t, Object& left, Object& right) {
  if (!is<Delta>(left)) return t.not_implemented();
  if (is<Float>(right)) return scale_by_float(t, left.as<Delta>(), right, true);
  Ref<Int> total = TRY(total_of(t, left.as<Delta>()));
  if (is<Int>(right)) return from_nearest_quotient(t, *total, right.as<Int>());
  if (!is<Delta>(right)) return t.not_implemented();
  return to_object(t, int_true_divide(t, *total, *TRY(total_of(t, right.as<Delta>()))));
}

Result<Ref<>> divide_down(Thread& t, Object& left, Object& right) {
  if (!is<Delta>(left)) return t.not_implemented();
  Ref<Int> total = TRY(total_of(t, left.as<Delta>()));
  if (is<Int>(right)) return from_total(t, *TRY(int_floor_divide(t, *total, right.as<Int>())));
  if (!is<Delta>(right)) return t.not_implemented();
  return int_floor_divide(t, *total, *TRY(total_of(t, right.as<Delta>())));
}

Result<Ref<>> modulo(Thread& t, Object& left, Object& right) {
  if (!is<Delta>(left) || !is<Delta>(right)) return t.not_implemented();
  Ref<Int> total = TRY(total_of(t, left.as<Delta>()));
  return from_total(t, *TRY(int_modulo(t, *total, *TRY(total_of(t, right.as<Delta>())))));
}

Result<Ref<>> divide_with_remainder(Thread& t, Object& left, Object& right) {
  if (!is<Delta>(left) || !is<Delta>(right)) return t.not_implemented();
  Ref<Int> total = TRY(total_of(t, left.as<Delta>()));
  IntDivision parts = TRY(int_divmod(t, *total, *TRY(total_of(t, right.as<Delta>()))));
  return tuple_of(t, parts.quotient, TRY(from_total(t, *parts.remainder)));
}

Result<double> total_seconds(Thread& t, Delta& self) {
  constexpr int kExactDays = 100000;  // Fewer than 2**53 microseconds.
  if (std::abs(self.days) < kExactDays) return static_cast<double>(self.days * kDay + within_day(self)) / kSecond;
  Ref<Int> total = TRY(total_of(t, self));
  return int_true_divide(t, *total, *TRY(Int::make(t, kSecond)));
}

Result<Ref<>> compare_deltas(Thread& t, Delta& self, Object& other, CompareOp op) {
  if (!is<Delta>(other)) return t.not_implemented();
  return t.boolean(satisfies(self.total(), other.as<Delta>().total(), op));
}

Result<Ref<Tuple>> fields_of(Thread& t, Delta& self) { return tuple_of(t, self.days, self.seconds, self.microseconds); }
Result<Ref<Tuple>> reduce_delta(Thread& t, Delta& self) { return tuple_of(t, self.type, TRY(fields_of(t, self))); }

Result<Hash> hash_delta(Thread& t, Delta& self) {
  if (self.cached_hash == -1) self.cached_hash = TRY(hash(t, *TRY(fields_of(t, self))));
  return self.cached_hash;
}

Result<Ref<Str>> repr_delta(Thread& t, Delta& self) {
  StrBuilder out(t);
  for (auto [name, value] :
       {std::pair{"days=", self.days}, {"seconds=", self.seconds}, {"microseconds=", self.microseconds}}) {
    if (value == 0) continue;
    if (out.size() > 0) out.append_ascii(", ");
    out.append_ascii(name);
    append_padded(out, value, 1);
  }
  if (out.size() == 0) out.append('0');
  return Str::format(t, "{}({})", *self.type, *TRY(out.finish()));
}

Result<Ref<Str>> str_delta(Thread& t, Delta& self) {
  StrBuilder out(t);
  if (self.days != 0) {
    append_padded(out, self.days, 1);
    out.append_ascii(std::abs(self.days) == 1 ? " day, " : " days, ");
  }
  Clock clock = Clock::from_elapsed(within_day(self));
  append_padded(out, clock.hour, 1);
  for (int part : {clock.minute, clock.second}) {
    out.append(':');
    append_padded(out, part, 2);
  }
  if (clock.microsecond != 0) {
    out.append('.');
    append_padded(out, clock.microsecond, 6);
  }
  return out.finish();
}

Result<void> add_delta_limits(Thread& t, Type& type, Dict& attributes) {
  TRY(attributes.set(t, "resolution", TRY(Delta::make(t, 0, 1, &type))));
  TRY(attributes.set(t, "min", TRY(Delta::make(t, -kMostDays, 0, &type))));
  return attributes.set(t, "max", TRY(Delta::make(t, kMostDays, kDay - 1, &type)));
}

constexpr Method kDeltaMethods[] = {
    method<total_seconds>("total_seconds($self, /)", "The whole duration in seconds."),
    method<reduce_delta>("__reduce__($self, /)"),
};
constexpr Accessor kDeltaAccessors[] = {member<&Delta::days>("days"), member<&Delta::seconds>("seconds"),
                                        member<&Delta::microseconds>("microseconds")};

}  // namespace

Result<Ref<Delta>> Delta::make(Thread& t, int64_t days, int64_t microseconds, Type* type) {
  days += floor_divide(microseconds, kDay);
  microseconds %= kDay;
  if (microseconds < 0) microseconds += kDay;
  if (days != static_cast<int32_t>(days)) return refuse_huge(t);
  if (std::abs(days) > kMostDays)
    return t.raise(exc::OverflowError, "days={}; must have magnitude <= {}", days, kMostDays);
  Ref<Delta> delta = TRY(allocate<Delta>(t, type != nullptr ? *type : t.type(spec)));
  delta->days = static_cast<int32_t>(days);
  delta->seconds = static_cast<int32_t>(microseconds / kSecond);
  delta->microseconds = static_cast<int32_t>(microseconds % kSecond);
  return delta;
}

constinit const TypeSpec Delta::spec = {
    .name = "datetime.timedelta",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Delta>(),
    .slots =
        [](Slots& s) {
          s.construct =
              constructor<construct_delta,
                          "__new__(days=?, seconds=?, microseconds=?, milliseconds=?, minutes=?, hours=?, weeks=?)">;
          s.repr = slot<repr_delta>;
          s.str = slot<str_delta>;
          s.hash = slot<hash_delta>;
          s.compare = slot<compare_deltas>;
          s.truth = slot<is_nonzero>;
          s.positive = slot<positive>;
          s.negative = slot<negative>;
          s.absolute = slot<absolute>;
          s[BinaryOp::Add] = add_deltas<1>;
          s[BinaryOp::Subtract] = add_deltas<-1>;
          s[BinaryOp::Multiply] = multiply;
          s[BinaryOp::TrueDivide] = true_divide;
          s[BinaryOp::FloorDivide] = divide_down;
          s[BinaryOp::Remainder] = modulo;
          s.divmod = divide_with_remainder;
        },
    .methods = kDeltaMethods,
    .accessors = kDeltaAccessors,
    .populate = add_delta_limits,
    .doc = "A duration, kept as days, seconds and microseconds.",
};

}  // namespace imugi::datetime
