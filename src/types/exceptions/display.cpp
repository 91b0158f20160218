#include "types/exceptions/display.h"

#include <fmt/core.h>

#include <cstdio>
#include <unordered_set>

#include "base/utf8.h"
#include "bind/bind.h"
#include "object/characters.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "types/exceptions/exceptions.h"
#include "types/struct_sequence.h"

namespace imugi {
namespace {

// The text of a result, or a stand-in if making it failed.
template <class T>
std::string text_or(Thread& t, Result<Ref<T>> result, std::string_view fallback) {
  Ref<> value = result.or_null();
  t.clear_error();
  return value && is<Str>(*value) ? lenient_utf8(value->as<Str>()) : std::string(fallback);
}

// The offending line of a SyntaxError, with carets under it. Offsets count characters from 1.
std::string format_syntax_text(std::string_view text, int64_t offset, int64_t end_offset) {
  int64_t caret_count = std::max<int64_t>(std::min(end_offset, std::ssize(text) + 1) - offset, 1);
  size_t indent = std::min(text.find_first_not_of(" \t\f"), text.size());
  text.remove_prefix(indent);
  offset = std::min(offset - 1 - static_cast<int64_t>(indent), std::ssize(text) - (text.ends_with('\n') ? 1 : 0));
  for (size_t end; (end = text.find('\n')) != text.npos && std::cmp_less(end, offset); text.remove_prefix(end + 1))
    offset -= static_cast<int64_t>(end) + 1;
  std::string out = fmt::format("    {}{}", text, text.ends_with('\n') ? "" : "\n");
  return offset < 0 ? out : out + std::string(4 + offset, ' ') + std::string(caret_count, '^') + '\n';
}

// Lays out an exception with its causes and, in boxes, the members of its groups.
class ExceptionFormatter {
 public:
  explicit ExceptionFormatter(Thread& t) : t(t) {}

  std::string format(Object& value) {
    if (!is<Exception>(value))
      return fmt::format("TypeError: print_exception(): Exception expected for value, {} found\n", value.type->name());
    add_chain(value.as<Exception>());
    return std::move(out_);
  }

 private:
  static constexpr Size kMaxGroupWidth = 15;
  static constexpr int kMaxGroupDepth = 10;

  std::string indent() const { return std::string(size_t{2} * depth_, ' '); }

  // Exceptions that share their parts can make a text of any size.
  bool is_within_limits() {
    if (!t.is_stoppable) return true;
    size_t needed = 3 * out_.capacity();  // While it grows, it exists twice.
    bool failed = t.reserve(memory_, needed - memory_.size()).failed() || t.charge().failed();
    t.clear_error();
    return !failed;
  }

  void add_lines(std::string_view text) {
    for (size_t size; !text.empty(); text.remove_prefix(size)) {
      size = std::min(text.find('\n'), text.size() - 1) + 1;
      (out_ += indent() + (depth_ > 0 ? "| " : "")) += text.substr(0, size);
    }
  }

  void add_chain(Exception& newest) {
    std::vector<std::pair<Ref<Exception>, const char*>> chain;
    const char* link = nullptr;
    for (Exception* step = &newest; step != nullptr && (seen_.insert(step).second || step == &newest);) {
      chain.emplace_back(retain(step), link);
      link = step->cause ? "\nThe above exception was the direct cause of the following exception:\n\n"
                         : "\nDuring handling of the above exception, another exception occurred:\n\n";
      step = step->cause ? step->cause.get() : step->suppress_context ? nullptr : step->context.get();
      if (step == &newest) break;
    }
    for (; !chain.empty() && is_within_limits(); chain.pop_back()) {
      Exception& exception = *chain.back().first;
      bool was_open = box_is_open_;
      is_exception_of(t, exception, exc::BaseExceptionGroup) ? add_group(exception.as<ExceptionGroup>())
                                                             : add_single(exception, false);
      if (chain.back().second == nullptr) break;
      box_is_open_ = was_open;
      add_lines(chain.back().second);
    }
  }

  void add_group(ExceptionGroup& group) {
    if (depth_ > kMaxGroupDepth) return add_lines(fmt::format("... (max_group_depth is {})\n", kMaxGroupDepth));
    int outer_depth = std::exchange(depth_, std::max(depth_, 1));
    add_single(group, true);
    Size count = group.exceptions().size, boxes = std::min(count, kMaxGroupWidth + 1);
    for (Size i = 0; i < boxes; ++i) {
      box_is_open_ = i + 1 == boxes;  // A nested group that comes last closes this box with its own.
      out_ += fmt::format("{}{}+---------------- {} ----------------\n", indent(), i == 0 ? "+-" : "  ",
                          i < kMaxGroupWidth ? std::to_string(i + 1) : "...");
      ++depth_;
      if (i < kMaxGroupWidth) {
        add_chain(group.exceptions()[i].as<Exception>());
      } else {
        add_lines(fmt::format("and {} more exception{}\n", count - i, count - i > 1 ? "s" : ""));
      }
      if (i + 1 == boxes && std::exchange(box_is_open_, false))
        out_ += indent() + "+------------------------------------\n";
      --depth_;
    }
    depth_ = outer_depth;
  }

  void add_single(Exception& exception, bool is_group) {
    std::string traceback = exception.traceback ? format_traceback(t, *exception.traceback) : "";
    size_t start = out_.size();
    add_lines(is_group && !traceback.empty() ? "Exception Group " + traceback : traceback);
    if (is_group && depth_ == 1 && !traceback.empty()) out_[start + 2] = '+';
    Ref<> message = add_syntax_location(exception).or_null();
    t.clear_error();
    std::string text = message && t.is_none(*message)
                           ? ""
                           : text_or(t, str(t, message ? *message : exception), "<exception str() failed>");
    add_lines(exception_class_name(t, *exception.type));
    if (!text.empty()) out_ += ": " + text;
    if (std::string suggestion = suggest_name(t, exception); !suggestion.empty())
      out_ += ". Did you mean: '" + suggestion + "'?";
    out_ += '\n';
    if (add_notes(exception).failed()) t.clear_error();
  }

  // For a SyntaxError, or anything that looks like one, gives the message to show in its place.
  Maybe add_syntax_location(Exception& exception) {
    if (!TRY(find_attribute(t, exception, "print_file_and_line"))) return nullptr;
    auto number = [&](Literal name, int64_t fallback) -> Result<int64_t> {
      Ref<> value = TRY(find_attribute(t, exception, name));
      return value && !t.is_none(*value) ? TRY(to_int32(t, *value)) : fallback;
    };
    Ref<> message = TRY(get_attribute(t, exception, "msg"));
    Ref<> filename = TRY(get_attribute(t, exception, "filename"));
    Ref<> text = TRY(get_attribute(t, exception, "text"));
    int line = TRY(to_int32(t, *TRY(get_attribute(t, exception, "lineno"))));
    int64_t offset = TRY(number("offset", -1)), end_offset = -1;
    if (exception.type == &t.type(exc::SyntaxError)) {
      end_offset = TRY(number("end_offset", -1));
      if (TRY(number("end_lineno", line)) > line && is<Str>(*text))
        end_offset = std::ssize(lenient_utf8(text->as<Str>()));
    }
    add_lines(fmt::format("  File \"{}\", line {}\n",
                          t.is_none(*filename) ? "<string>" : lenient_utf8(*TRY(str(t, *filename))), line));
    if (is<Str>(*text)) add_lines(format_syntax_text(lenient_utf8(text->as<Str>()), offset, end_offset));
    return message;
  }

  Result<void> add_notes(Exception& exception) {
    Ref<> notes = TRY(find_attribute(t, exception, "__notes__"));
    if (!notes) return {};
    if (!is_sequence(*notes)) {
      add_lines(text_or(t, repr(t, *notes), "<__notes__ repr() failed>"));
      return {};
    }
    Ref<Tuple> items = TRY(Tuple::from_iterable(t, *notes));
    for (Object* note : *items) {
      if (!is_within_limits()) break;
      add_lines(text_or(t, str(t, *note), "<note str() failed>"));
      out_ += '\n';
    }
    return {};
  }

  Thread& t;
  std::string out_;
  Heap::Reservation memory_;
  std::unordered_set<Exception*> seen_;
  int depth_ = 0;
  bool box_is_open_ = false;
};

constexpr const char* kUnraisableFields[] = {"exc_type", "exc_value", "exc_traceback", "err_msg", "object"};
constinit const TypeSpec kUnraisableSpec = struct_sequence<kUnraisableFields>("UnraisableHookArgs");

// An exception from native code has no traceback yet, so it gets one for the running frame.
Result<Ref<Tuple>> describe_unraisable(Thread& t, Exception& error, Object* object, const char* where) {
  if (Frame* frame = current_frame(t); frame != nullptr && !error.traceback) {
    Ref<Traceback> traceback = TRY(allocate<Traceback>(t, *t.types.traceback));
    traceback->frame = retain(TRY(frame_object(t, *frame)));
    traceback->last_instruction = 2 * frame->code_unit();
    error.traceback = std::move(traceback);
  }
  Ref<Str> message = where != nullptr ? TRY(Str::format(t, "Exception ignored {}", where)) : nullptr;
  return make_struct_sequence<kUnraisableFields>(t, kUnraisableSpec, error.type, error, error.traceback, message,
                                                 object);
}

}  // namespace

std::string exception_class_name(Thread& t, Object& type) {
  std::string module = text_or(t, get_attribute(t, type, "__module__"), "<unknown>");
  std::string name = text_or(t, get_attribute(t, type, "__qualname__"), "<unknown>");
  return module == "builtins" || module == "__main__" ? name : module + "." + name;
}

std::string exception_message(Thread& t, Object& exception) {
  return text_or(t, str(t, exception), "<exception str() failed>");
}

std::string format_exception(Thread& t, Object& exception) { return ExceptionFormatter(t).format(exception); }

void write_to_stderr(Thread& t, std::string_view text) {
  if (t.tripped != Limit::None) return;
  Ref<> stream = retain(sys_attribute(t, "stderr"));
  if (stream && t.is_none(*stream)) return;
  Ref<Exception> pending = t.take_error();
  if (stream && call_method(t, *stream, "write", text).or_null()) {
    call_method(t, *stream, "flush").or_null();
  } else {
    std::fwrite(text.data(), 1, text.size(), stderr);
  }
  (void)t.restore_error(std::move(pending));
}

void display_exception(Thread& t, Object& exception) { write_to_stderr(t, format_exception(t, exception)); }

Result<void> display_unraisable(Thread& t, Object& report) {
  if (report.type->spec != &kUnraisableSpec)
    return t.raise(exc::TypeError, "sys.unraisablehook argument type must be UnraisableHookArgs");
  Tuple& fields = report.as<Tuple>();
  Object &type = fields[0], &value = fields[1], &traceback = fields[2], &message = fields[3], &object = fields[4];
  std::string text = t.is_none(message) ? "" : text_or(t, str(t, message), "");
  if (!t.is_none(object)) {
    text = fmt::format("{}: {}\n", text.empty() ? "Exception ignored in" : text,
                       text_or(t, repr(t, object), "<object repr() failed>"));
  } else if (!text.empty()) {
    text += ":\n";
  }
  if (is<Traceback>(traceback)) text += format_traceback(t, traceback.as<Traceback>());
  if (!t.is_none(type)) {
    text += exception_class_name(t, type);
    text += t.is_none(value) ? "\n" : ": " + text_or(t, str(t, value), "<exception str() failed>") + "\n";
  }
  write_to_stderr(t, text);
  return {};
}

void report_unraisable(Thread& t, Object* object, const char* where) {
  Ref<Exception> error = t.take_error();
  Ref<Tuple> report = error ? describe_unraisable(t, *error, object, where).or_null() : nullptr;
  Ref<> hook = retain(sys_attribute(t, "unraisablehook"));
  if (report && hook && !t.is_none(*hook)) {
    if (!audit(t, "sys.unraisablehook", hook, report).failed() && call(t, *hook, report).or_null()) return;
    error = t.take_error();
    report = error ? describe_unraisable(t, *error, hook.get(), "in sys.unraisablehook").or_null() : nullptr;
  }
  if (report) (void)display_unraisable(t, *report);
  t.clear_error();
}

}  // namespace imugi
