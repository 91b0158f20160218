// Pattern.sub(). The library parses a template with escapes once; filling it in for each match happens here.
#include <algorithm>

#include "modules/sre/objects.h"
#include "object/bytes_builder.h"
#include "object/str_builder.h"
#include "object/vector.h"

namespace imugi::sre {
namespace {

// A str or bytes under construction, whichever the subject is.
class Output {
 public:
  Output(Thread& t, const Subject& subject) : thread_(t), subject_(subject), text_(t), bytes_(t) {}

  void copy(Size start, Size end) {
    if (start >= end) return;
    ++pieces_;
    if (subject_.is_text()) return text_.append(subject_.object->as<Str>(), start, end);
    bytes_.append(subject_.buffer.view().substr(start, end - start));
  }

  Result<void> add(Object& piece) {
    if (thread_.is_none(piece)) return {};
    if (subject_.is_text() ? !is<Str>(piece) : !has_buffer(piece)) {
      return thread_.raise(exc::TypeError, "sequence item {}: expected {}, {} found", pieces_,
                           subject_.is_text() ? "str instance" : "a bytes-like object", *piece.type);
    }
    ++pieces_;
    if (subject_.is_text()) {
      text_.append(piece.as<Str>());
    } else {
      bytes_.append(TRY(get_buffer(thread_, piece)).view());
    }
    return {};
  }

  Result<Ref<>> finish() { return subject_.is_text() ? Result<Ref<>>(text_.finish()) : bytes_.finish(); }

 private:
  Thread& thread_;
  const Subject& subject_;
  StrBuilder text_;
  BytesBuilder bytes_;
  Size pieces_ = 0;
};

struct TemplatePart {
  Ref<> literal;
  Size group = -1;  // If there is no literal.
};

bool is_plain_text(Thread& t, Object& replacement) {
  if (Str* text = cast_if<Str>(replacement)) {
    return text->with_characters(
        [&](auto* data) { return std::find(data, data + text->size, '\\') == data + text->size; });
  }
  Result<Buffer> bytes = get_buffer(t, replacement);
  if (bytes.failed()) t.clear_error();
  return !bytes.failed() && bytes.take().view().find('\\') == std::string_view::npos;
}

// re._compile_repl() gives ([(place, group), ...], [literal or None, ...]).
Result<void> parse_template(Thread& t, Pattern& pattern, Object& replacement, Vector<TemplatePart>& parts) {
  if (is_plain_text(t, replacement)) return parts.push(t, {retain(replacement)});
  // The parser's warnings count on being called through _subx. The second call only reads the library's cache.
  TRY(call(t, *TRY(import_attribute(t, "re", "_subx")), pattern, replacement));
  Ref<> parsed = TRY(call(t, *TRY(import_attribute(t, "re", "_compile_repl")), replacement, pattern));
  Ref<Tuple> references = TRY(Tuple::from_iterable(t, *TRY(get_item_at(t, *parsed, 0))));
  Ref<Tuple> literals = TRY(Tuple::from_iterable(t, *TRY(get_item_at(t, *parsed, 1))));
  for (Object* literal : *literals) TRY(parts.push(t, {retain(literal)}));
  for (Object* reference : *references) {
    auto place = static_cast<size_t>(TRY(to_size(t, *TRY(get_item_at(t, *reference, 0)))));
    Size group = TRY(to_size(t, *TRY(get_item_at(t, *reference, 1))));
    if (place >= static_cast<size_t>(parts.size()) || group < 0 || group > pattern.group_count) {
      return t.raise(exc::IndexError, "no such group");
    }
    parts[place] = {nullptr, group};
  }
  return {};
}

}  // namespace

Result<Ref<>> substitute(Thread& t, Pattern& pattern, Object& replacement, Object& string, Size limit, Size& count) {
  Vector<TemplatePart> parts;
  bool calls = is_callable(replacement);
  if (!calls) TRY(parse_template(t, pattern, replacement, parts));
  Search search(t, pattern, TRY(Search::subject_for(t, pattern, string)));
  Output output(t, search.subject);
  Size copied = 0;
  for (; (limit == 0 || count < limit) && TRY(search.next(t)); ++count) {
    output.copy(copied, search.span(0).start);
    copied = search.span(0).end;
    if (calls) TRY(output.add(*TRY(call(t, replacement, TRY(search.make_match(t))))));
    for (TemplatePart& part : parts) {
      if (part.literal) {
        TRY(output.add(*part.literal));
      } else {
        output.copy(search.span(part.group).start, search.span(part.group).end);
      }
    }
  }
  if (count == 0) return search.subject.slice(t, 0, search.subject.size);
  output.copy(copied, search.subject.size);
  return output.finish();
}

}  // namespace imugi::sre
