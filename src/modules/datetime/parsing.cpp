// Reading ISO 8601, with the same leniencies as CPython 3.11.
#include <algorithm>

#include "modules/datetime/datetime.h"

namespace imugi::datetime {
namespace {

// Reads unchecked fields. The first mistake clears `is_valid`, and reading goes on harmlessly.
class IsoScanner {
 public:
  explicit IsoScanner(Str& text) : text_(text), narrow_(text.data()), narrow_size_(text.width == 1 ? text.size : 0) {}

  // The date and the time may be parted by any character, even a digit.
  Size end_of_date() {
    if (text_.size == 7) return 7;
    if (at(4) == '-') return at(5) == 'W' && (at(8) != '-' || is_digit(10)) ? 8 : 10;
    if (at(4) != 'W') return 8;
    Size end = 7;
    while (is_digit(end)) ++end;
    return end < 9 ? end : 7 + end % 2;
  }

  void read_date(Size end) {
    year = number(4);
    bool has_dashes = accept('-');
    bool by_week = accept('W');
    month = number(2);
    if (by_week && position >= end) {
      day = 1;
    } else {
      require(!has_dashes || accept('-'));
      day = number(by_week ? 1 : 2);
    }
    if (by_week) convert_week(month, day);
  }

  void read_time() {
    Size end = position;
    while (end < text_.size && at(end) != 'Z' && at(end) != '+' && at(end) != '-') ++end;
    read_clock(end, clock);
    if (end == text_.size) return;
    position = end + 1;
    int shift[4] = {};
    if (at(end) == 'Z') {
      require(position == text_.size);
    } else {
      read_clock(text_.size, shift);
    }
    int64_t length = shift[0] * kHour + shift[1] * kMinute + shift[2] * kSecond;
    offset = length == 0 ? 0 : (length + shift[3]) * (at(end) == '-' ? -1 : 1);
  }

  Result<void> check(Thread& t) {
    if (!is_valid) return t.raise(exc::ValueError, "Invalid isoformat string: {}", Repr{text_});
    return {};
  }
  Result<Clock> checked_time(Thread& t) const { return checked_clock(t, clock[0], clock[1], clock[2], clock[3], 0); }
  Maybe zone(Thread& t) const {
    if (!offset) return nullptr;
    return FixedZone::make(t, *TRY(Delta::make(t, 0, *offset)), nullptr);
  }
  void require(bool condition) { is_valid = is_valid && condition; }
  bool accept(char32_t wanted) {
    if (at(position) != wanted) return false;
    ++position;
    return true;
  }

  Size position = 0;
  bool is_valid = true;
  int year = 0, month = 0, day = 0;
  int clock[4] = {};
  Offset offset;

 private:
  [[gnu::always_inline]] char32_t at(Size index) {
    if (index < narrow_size_) [[likely]]
      return narrow_[index];
    return index < text_.size ? text_[index] : 0;
  }
  bool is_digit(Size index) { return at(index) >= '0' && at(index) <= '9'; }

  int number(Size digits) {
    int value = 0;
    for (; digits > 0; --digits, ++position) {
      char32_t digit = at(position) - '0';
      if (digit > 9) is_valid = false;
      value = value * 10 + static_cast<int>(digit & 15);
    }
    return value;
  }

  void convert_week(int week, int weekday) {
    require(year >= kFirstYear && is_iso_week(year, week) && weekday >= 1 && weekday <= 7);
    if (!is_valid) return;
    Day date = Day::from_ordinal(iso_year_start(year) + (week - 1) * 7 + weekday - 1);
    year = date.year;
    month = date.month;
    day = date.day;
  }

  void read_clock(Size end, int (&fields)[4]) {
    bool has_colons = at(position + 2) == ':';
    for (int i = 0; i < 3; ++i) {
      fields[i] = number(2);
      if (position >= end) return;
      if (position + 1 == end) return require(end != text_.size);  // One stray character may precede an offset.
      if (accept('.') || accept(',')) break;
      require(!has_colons || accept(':'));
    }
    Size digits = std::min<Size>(end - position, 6);
    fields[3] = number(digits);
    for (; digits < 6; ++digits) fields[3] *= 10;
    while (is_digit(position)) ++position;
    require(position == end || end != text_.size);
  }

  Str& text_;
  const uint8_t* narrow_;
  Size narrow_size_;
};

Result<Str*> text_argument(Thread& t, Object& text) {
  if (!is<Str>(text)) return t.raise(exc::TypeError, "fromisoformat: argument must be str");
  return &text.as<Str>();
}

}  // namespace

Result<Ref<>> parse_iso_date(Thread& t, Type& type, Object& text) {
  IsoScanner in(*TRY(text_argument(t, text)));
  Size size = text.as<Str>().size;
  in.require(size == 7 || size == 8 || size == 10);
  in.read_date(size);
  TRY(in.check(t));
  return Date::make(t, type, TRY(checked_day(t, in.year, in.month, in.day)));
}

Result<Ref<>> parse_iso_time(Thread& t, Type& type, Object& text) {
  IsoScanner in(*TRY(text_argument(t, text)));
  in.accept('T');
  in.read_time();
  TRY(in.check(t));
  Ref<> zone = TRY(in.zone(t));
  return Time::make(t, type, TRY(in.checked_time(t)), zone.get());
}

Result<Ref<>> parse_iso_datetime(Thread& t, Type& type, Object& text) {
  IsoScanner in(*TRY(text_argument(t, text)));
  Size end = in.end_of_date();
  in.read_date(end);
  if (text.as<Str>().size > end) {
    in.position = end + 1;
    in.read_time();
  }
  TRY(in.check(t));
  Ref<> zone = TRY(in.zone(t));
  Day day = TRY(checked_day(t, in.year, in.month, in.day));
  return DateTime::make(t, type, day, TRY(in.checked_time(t)), zone.get());
}

}  // namespace imugi::datetime
