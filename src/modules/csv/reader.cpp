// The CSV reader: a state machine that is fed each character of each line, and then a mark for the line's end.
#include "modules/csv/dialect.h"
#include "object/vector.h"

namespace imugi::csv {
namespace {

struct Reader : Object {
  Field<> lines;
  Field<Dialect> dialect;
  int64_t line_number = 0;
  void edges(auto& visit) { visit(lines, dialect); }
};

class RecordParser {
 public:
  static constexpr char32_t kEndOfLine = kUnset + 1;

  RecordParser(Thread& t, Dialect& dialect, List& fields) : thread_(t), dialect_(dialect), fields_(fields) {}

  bool is_between_records() const { return place_ == Place::RecordStart; }
  bool is_inside_field() const { return !text_.empty() || place_ == Place::Quoted; }

  Result<void> feed(char32_t c) {
    bool ends_line = c == '\n' || c == '\r' || c == kEndOfLine;
    bool is_quote = c == dialect_.quote && dialect_.quoting != kQuoteNone;
    switch (place_) {
      case Place::RecordStart:
        if (ends_line) return go(c == kEndOfLine ? Place::RecordStart : Place::LineBreak);
        place_ = Place::FieldStart;
        [[fallthrough]];
      case Place::FieldStart:
        if (ends_line) return end_record(c);
        if (is_quote) return go(Place::Quoted);
        if (c == dialect_.escape) return go(Place::Escape);
        if (c == ' ' && dialect_.skip_initial_space) return {};
        if (c == dialect_.delimiter) return end_field();
        is_number_ = dialect_.quoting == kQuoteNonNumeric;
        return keep(c, Place::Plain);
      case Place::Escape: return keep(c, ends_line && c != kEndOfLine ? Place::EscapedLineBreak : Place::Plain);
      case Place::EscapedLineBreak:
        if (c == kEndOfLine) return {};
        [[fallthrough]];
      case Place::Plain:
        if (ends_line) return end_record(c);
        if (c == dialect_.escape) return go(Place::Escape);
        return c == dialect_.delimiter ? end_field() : keep(c, place_);
      case Place::Quoted:
        if (c == kEndOfLine) return {};
        if (c == dialect_.escape) return go(Place::QuotedEscape);
        if (is_quote) return go(dialect_.double_quote ? Place::AfterQuote : Place::Plain);
        [[fallthrough]];
      case Place::QuotedEscape: return keep(c, Place::Quoted);
      case Place::AfterQuote:
        if (is_quote) return keep(c, Place::Quoted);
        if (c == dialect_.delimiter) return end_field();
        if (ends_line) return end_record(c);
        if (dialect_.strict) return fail(thread_, "'{}' expected after '{}'", dialect_.delimiter, dialect_.quote);
        return keep(c, Place::Plain);
      default:
        if (ends_line) return go(c == kEndOfLine ? Place::RecordStart : Place::LineBreak);
        return fail(thread_,
                    "new-line character seen in unquoted field - do you need to open the file with newline=''?");
    }
  }

  Result<void> end_field() {
    Ref<> field = TRY(Str::from_characters(thread_, text_.data(), text_.size()));
    text_.truncate(0);
    if (std::exchange(is_number_, false)) field = TRY(call(thread_, *thread_.types.floating, field));
    place_ = Place::FieldStart;
    return fields_.append(thread_, std::move(field));
  }

 private:
  enum class Place {
    RecordStart,
    FieldStart,
    Plain,
    Escape,
    EscapedLineBreak,
    Quoted,
    QuotedEscape,
    AfterQuote,
    LineBreak
  };

  Result<void> go(Place next) {
    place_ = next;
    return {};
  }
  Result<void> keep(char32_t c, Place next) {
    if (text_.size() >= limit_) return fail(thread_, "field larger than field limit ({})", limit_);
    place_ = next;
    return text_.push(thread_, c == kEndOfLine ? '\n' : c);
  }
  Result<void> end_record(char32_t c) {
    TRY(end_field());
    return go(c == kEndOfLine ? Place::RecordStart : Place::LineBreak);
  }

  Thread& thread_;
  Dialect& dialect_;
  List& fields_;
  int64_t limit_ = thread_.state<State>().field_limit;
  Vector<uint32_t> text_;
  Place place_ = Place::RecordStart;
  bool is_number_ = false;
};

Maybe read_record(Thread& t, Reader& self) {
  Ref<List> fields = TRY(List::make(t));
  RecordParser parser(t, *self.dialect, *fields);
  do {
    Ref<> line = TRY(next_item(t, *self.lines));
    if (!line) {
      if (!parser.is_inside_field()) return nullptr;
      if (self.dialect->strict) return fail(t, "unexpected end of data");
      TRY(parser.end_field());
      break;
    }
    if (!is<Str>(*line)) {
      return fail(t, "iterator should return strings, not {} (the file should be opened in text mode)", *line->type);
    }
    ++self.line_number;
    Str& text = line->as<Str>();
    for (Size i = 0; i <= text.size; ++i) TRY(parser.feed(i < text.size ? text[i] : RecordParser::kEndOfLine));
  } while (!parser.is_between_records());
  return fields;
}

constexpr Accessor kReaderAccessors[] = {member<&Reader::dialect>("dialect"), member<&Reader::line_number>("line_num")};

}  // namespace

Result<Ref<>> make_reader(Thread& t, const Args& args) {
  Ref<Dialect> dialect = TRY(Dialect::from_call(t, "reader", args));
  Ref<> lines = TRY(get_iterator(t, *args.values[0]));
  auto self = TRY(allocate<Reader>(t, t.type(kReaderSpec)));
  self->dialect = std::move(dialect);
  self->lines = std::move(lines);
  return self;
}

constinit const TypeSpec kReaderSpec = {
    .name = "_csv.reader",
    .flags = type_flag::kNoInstances,
    .layout = layout_of<Reader>(),
    .slots =
        [](Slots& s) {
          s.iter = return_self;
          s.next = slot<read_record>;
        },
    .accessors = kReaderAccessors,
};

}  // namespace imugi::csv
