// Writing the marshal format.
#include <algorithm>
#include <unordered_map>

#include "base/float_text.h"
#include "bind/bind.h"
#include "bytecode/marshal_format.h"
#include "object/bytes_builder.h"
#include "object/characters.h"
#include "object/code.h"
#include "types/charge.h"
#include "types/code/marshal.h"
#include "types/int/arithmetic.h"
#include "types/set/set.h"

namespace imugi {
namespace {

// It runs no Python code, so the objects that it walks cannot change or die meanwhile.
class MarshalWriter {
 public:
  MarshalWriter(Thread& t, int version, int depth = 0) : t(t), version_(version), depth_(depth), out_(t) {}

  Result<Ref<Bytes>> finish(Object& value) {
    TRY(write(value));
    return out_.finish();
  }

 private:
  using Tag = MarshalTag;

  void start(Tag tag) { out_.append(static_cast<uint8_t>(tag) | std::exchange(remember_, 0)); }
  void write_int32(Size value) {
    for (int shift = 0; shift < 32; shift += 8) out_.append(static_cast<uint8_t>(value >> shift));
  }
  Result<void> start_sized(Tag tag, Size size) {
    if (size > INT32_MAX) return refuse();
    start(tag);
    tag == Tag::SmallTuple || tag == Tag::ShortAscii || tag == Tag::ShortAsciiInterned ? out_.append(size)
                                                                                       : write_int32(size);
    return {};
  }
  Result<void> write_data(Tag tag, std::string_view data) {
    TRY(start_sized(tag, std::ssize(data)));
    out_.append(data);
    return {};
  }
  Result<void> write_items(Tag tag, std::span<Object* const> items) {
    TRY(start_sized(tag, std::ssize(items)));
    for (Object* item : items) TRY(write(*item));
    return {};
  }
  Failure refuse() { return t.raise(exc::ValueError, "unmarshallable object"); }

  std::optional<Tag> singleton_tag(Object& value) {
    if (t.is_none(value)) return Tag::None;
    if (value.type == t.types.boolean) return &value == t.singletons.booleans[1] ? Tag::True : Tag::False;
    if (&value == t.singletons.ellipsis) return Tag::Ellipsis;
    if (is<Type>(value) && &value == &t.type(exc::StopIteration)) return Tag::StopIteration;
    return std::nullopt;
  }

  Result<void> write(Object& value) {
    if (depth_ >= kMaxMarshalDepth || t.native_stack_is_low())
      return t.raise(exc::ValueError, "object too deeply nested to marshal");
    if (std::optional<Tag> tag = singleton_tag(value)) {
      start(*tag);
      return {};
    }
    // An object with one reference cannot appear twice. Interned strings count regardless, to keep the output stable.
    if (version_ >= 3 && (value.refcount > 1 || (is_exact<Str>(value) && value.as<Str>().is_interned))) {
      auto [entry, is_new] = indexes_.try_emplace(&value, indexes_.size());
      if (!is_new) return start_sized(Tag::Reference, entry->second);
      remember_ = kMarshalRemember;
    }
    TRY(charge_without_signals(t));
    if (out_.failed()) return t.raise_no_memory();
    ++depth_;
    TRY(write_contents(value));
    --depth_;
    return {};
  }

  void write_integer(Int& value) {
    bool is_small = value.is_word() && value.word_value() == static_cast<int32_t>(value.word_value());
    start(is_small ? Tag::Int : Tag::Long);
    if (is_small) return write_int32(value.word_value());
    std::string digits;
    append_marshal_long(digits, digits_of(value), value.is_negative());
    out_.append(digits);
  }

  void write_real(double value) {
    std::string bytes;
    if (version_ > 1) {
      append_marshal_double(bytes, value);
    } else {
      bytes = format_float(value, {.type = 'g', .precision = 17});
      out_.append(bytes.size());
    }
    out_.append(bytes);
  }

  Result<void> write_text(Str& text) {
    bool is_interned = text.is_interned && version_ >= 3;
    if (version_ < 4 || !text.is_ascii)
      return write_data(is_interned ? Tag::Interned : Tag::Unicode, lenient_utf8(text));
    if (text.size < 256) return write_data(is_interned ? Tag::ShortAsciiInterned : Tag::ShortAscii, text.ascii());
    return write_data(is_interned ? Tag::AsciiInterned : Tag::Ascii, text.ascii());
  }

  // Sorted by their own encodings, so that the output does not depend on hashes.
  Result<void> write_set(Set& set) {
    std::vector<std::pair<Ref<Bytes>, Object*>> elements;
    for (size_t position = 0; SetEntry* entry = set.next(position);) {
      elements.emplace_back(TRY(MarshalWriter(t, version_, depth_).finish(*retain(entry->key))), entry->key);
    }
    std::stable_sort(elements.begin(), elements.end(),
                     [](const auto& a, const auto& b) { return a.first->view() < b.first->view(); });
    TRY(start_sized(set.is_frozen() ? Tag::FrozenSet : Tag::Set, set.size));
    for (const auto& element : elements) TRY(write(*element.second));
    return {};
  }

  Result<void> write_code(Code& code) {
    start(Tag::Code);
    for (int number : {code.argument_count, code.positional_only_count, code.keyword_only_count, code.stack_size,
                       static_cast<int>(code.flags)})
      write_int32(number);
    for (Object* part : std::initializer_list<Object*>{
             code.bytecode.get(), code.constants.get(), code.names.get(), code.slot_names.get(), code.slot_kinds.get(),
             code.filename.get(), code.name.get(), code.qualified_name.get()}) {
      TRY(write(*part));
    }
    write_int32(code.first_line);
    TRY(write(*code.line_table));
    return write(*code.exception_table);
  }

  Result<void> write_contents(Object& value) {
    switch (value.type->exact_kind) {
      case Kind::Str: return write_text(value.as<Str>());
      case Kind::Tuple:
        return write_items(version_ >= 4 && value.as<Tuple>().size < 256 ? Tag::SmallTuple : Tag::Tuple,
                           value.as<Tuple>().span());
      case Kind::List: return write_items(Tag::List, value.as<List>().span());
      case Kind::Int: write_integer(value.as<Int>()); return {};
      case Kind::Float:
        start(version_ > 1 ? Tag::Float : Tag::TextFloat);
        write_real(value.as<Float>().value);
        return {};
      case Kind::Complex:
        start(version_ > 1 ? Tag::Complex : Tag::TextComplex);
        write_real(value.as<Complex>().real);
        write_real(value.as<Complex>().imag);
        return {};
      case Kind::Dict:
        start(Tag::Dict);
        for (Size position = 0; DictEntry* entry = value.as<Dict>().next(position);) {
          TRY(write(*entry->key));
          TRY(write(*entry->value));
        }
        start(Tag::Null);
        return {};
      default:
        if (value.type == t.types.set || value.type == t.types.frozenset) return write_set(value.as<Set>());
        if (is<Code>(value)) return write_code(value.as<Code>());
        if (!has_buffer(value)) return refuse();
        return write_data(Tag::Bytes, TRY(get_buffer(t, value)).view());
    }
  }

  Thread& t;
  int version_;
  int depth_;
  uint8_t remember_ = 0;  // For the next tag.
  BytesBuilder out_;
  std::unordered_map<Object*, Size> indexes_;
};

}  // namespace

Result<Ref<Bytes>> marshal(Thread& t, Object& value, int version) { return MarshalWriter(t, version).finish(value); }

}  // namespace imugi
