// Reading the marshal format. The data may be damaged, so every size, reference and part of a code object is checked.
#include <bit>

#include "base/float_text.h"
#include "base/utf8.h"
#include "bind/bind.h"
#include "bytecode/marshal_format.h"
#include "object/characters.h"
#include "object/vector.h"
#include "types/code/code.h"
#include "types/code/marshal.h"
#include "types/codecs/codecs.h"
#include "types/set/set.h"

namespace imugi {
namespace {

class MarshalReader {
 public:
  MarshalReader(Thread& t, std::string_view data, Object* file) : t(t), data_(data), file_(file) {}

  Result<Ref<>> read_value(const char* container = "object") {
    Ref<> value = TRY(read_value_or_null());
    if (!value) return t.raise(exc::TypeError, "NULL object in marshal data for {}", container);
    return value;
  }

 private:
  using Tag = MarshalTag;

  Failure corrupt(const char* reason) { return t.raise(exc::ValueError, "bad marshal data ({})", reason); }

  [[gnu::noinline]] Result<void> refill(Size size, const char* complaint) {
    if (file_ == nullptr)
      return t.raise(exc::EOFError, "{}", complaint != nullptr ? complaint : "marshal data too short");
    chunk_ = TRY(call_method(t, *file_, "read", size));
    if (!is<Bytes>(*chunk_)) return t.raise(exc::TypeError, "file.read() returned not bytes but {}", *chunk_->type);
    data_ = chunk_->as<Bytes>().view();
    if (std::ssize(data_) > size)
      return t.raise(exc::ValueError, "read() returned too much data: {} bytes requested, {} returned", size,
                     data_.size());
    if (std::ssize(data_) < size)
      return t.raise(exc::EOFError, "{}", complaint != nullptr ? complaint : "EOF read where not expected");
    return {};
  }

  // Valid until the next read.
  Result<const char*> take(Size size, const char* complaint = nullptr) {
    if (std::ssize(data_) < size) [[unlikely]]
      TRY(refill(size, complaint));
    const char* start = data_.data();
    data_.remove_prefix(size);
    return start;
  }

  template <class Number>
  Result<Number> read(const char* complaint = nullptr) {
    static_assert(std::endian::native == std::endian::little);
    Number value;
    std::memcpy(&value, TRY(take(sizeof value, complaint)), sizeof value);
    return value;
  }

  Result<Size> read_size(bool is_short, const char* complaint) {
    if (is_short) return TRY(read<uint8_t>("EOF read where object expected"));
    int32_t size = TRY(read<int32_t>());
    if (size < 0) return corrupt(complaint);
    return size;
  }

  Result<std::string_view> read_data(bool is_short, const char* complaint = "string size out of range") {
    Size size = TRY(read_size(is_short, complaint));
    return std::string_view(TRY(take(size)), size);
  }

  Result<double> read_real(bool is_text) {
    if (!is_text) return read<double>();
    std::string_view text = TRY(read_data(true));
    if (std::optional<double> value = parse_float(text)) return *value;
    return t.raise(exc::ValueError, "could not convert string to float: '{}'", text);
  }

  Result<Ref<>> read_long() {
    Size count = TRY(read<int32_t>());
    Size halves = std::abs(count);
    const char* bytes = TRY(take(2 * halves));
    Ref<Int> value = TRY(Int::with_digits(t, (halves + 1) / 2));
    for (Size i = 0; i < halves; ++i) {
      uint32_t half = static_cast<uint8_t>(bytes[2 * i]) | static_cast<uint8_t>(bytes[2 * i + 1]) << 8;
      if (half > 0x7fff) return corrupt("digit out of range in long");
      if (half == 0 && i + 1 == halves) return corrupt("unnormalized long data");
      uint32_t& digit = (+value->digits)[i / 2];
      digit = i % 2 == 0 ? half : digit | half << 15;
    }
    return Int::normalize(t, std::move(value), count < 0);
  }

  Result<Ref<>> read_text(Tag tag) {
    std::string_view data = TRY(read_data(tag == Tag::ShortAscii || tag == Tag::ShortAsciiInterned));
    Ref<Str> text;
    if (tag != Tag::Unicode && tag != Tag::Interned) {
      text = TRY(Str::from_characters(t, reinterpret_cast<const uint8_t*>(data.data()), std::ssize(data)));
    } else if (utf8::Scan scan = utf8::scan(data, true); scan.fault == utf8::Fault::None) {
      text = TRY(Str::make(t, data));
    } else {
      text = TRY(decode(t, data, "utf-8", "surrogatepass"));
    }
    if (tag == Tag::Interned || tag == Tag::AsciiInterned || tag == Tag::ShortAsciiInterned)
      return Str::intern(t, std::move(text));
    return text;
  }

  template <class T>
  Result<void> read_part(Field<T>& field) {
    Ref<> value = TRY(read_value());
    if (!is<T>(*value)) return corrupt("invalid code object");
    field = value.cast<T>();
    return {};
  }

  Result<Ref<>> read_code() {
    Ref<Code> code = TRY(allocate<Code>(t, *t.types.code));
    for (int* number :
         {&code->argument_count, &code->positional_only_count, &code->keyword_only_count, &code->stack_size})
      *number = TRY(read<int32_t>());
    code->flags = TRY(read<uint32_t>());
    TRY(read_part(code->bytecode));
    for (Field<Tuple>* field : {&code->constants, &code->names, &code->slot_names}) TRY(read_part(*field));
    TRY(read_part(code->slot_kinds));
    for (Field<Str>* field : {&code->filename, &code->name, &code->qualified_name}) TRY(read_part(*field));
    code->first_line = TRY(read<int32_t>());
    TRY(read_part(code->line_table));
    TRY(read_part(code->exception_table));
    TRY(intern_and_finish(t, *code));
    return code;
  }

  // A container that may contain itself is remembered before its items are read.
  template <class T>
  Ref<T> remembered(Size index, Ref<T> value) {
    if (index >= 0) references_[index] = retain(*value);
    return value;
  }

  // A tuple is remembered only when it is whole, since hashing an unfinished one would go wrong.
  Result<Ref<>> read_tuple(bool is_short) {
    Size size = TRY(read_size(is_short, "tuple size out of range"));
    if (file_ == nullptr && size > std::ssize(data_)) return t.raise(exc::EOFError, "EOF read where object expected");
    Ref<Tuple> tuple = TRY(Tuple::make(t, size));
    for (Size i = 0; i < size; ++i) tuple->init(i, TRY(read_value("tuple")));
    return tuple;
  }

  Maybe read_contents(Tag tag, Size index) {
    switch (tag) {
      case Tag::Null: return nullptr;
      case Tag::None: return t.none();
      case Tag::False:
      case Tag::True: return t.boolean(tag == Tag::True);
      case Tag::Ellipsis: return retain(*t.singletons.ellipsis);
      case Tag::StopIteration: return retain(t.type(exc::StopIteration));
      case Tag::Int: return Int::make(t, TRY(read<int32_t>()));
      case Tag::Int64: return Int::make(t, TRY(read<int64_t>()));
      case Tag::Long: return read_long();
      case Tag::Float:
      case Tag::TextFloat: return Float::make(t, TRY(read_real(tag == Tag::TextFloat)));
      case Tag::Complex:
      case Tag::TextComplex: {
        double real = TRY(read_real(tag == Tag::TextComplex));
        return Complex::make(t, real, TRY(read_real(tag == Tag::TextComplex)));
      }
      case Tag::Bytes: return Bytes::make(t, TRY(read_data(false, "bytes object size out of range")));
      case Tag::Unicode:
      case Tag::Interned:
      case Tag::Ascii:
      case Tag::AsciiInterned:
      case Tag::ShortAscii:
      case Tag::ShortAsciiInterned: return read_text(tag);
      case Tag::Tuple:
      case Tag::SmallTuple: return read_tuple(tag == Tag::SmallTuple);
      case Tag::Code: return read_code();
      case Tag::Reference: {
        uint32_t earlier = TRY(read<uint32_t>());
        if (earlier >= references_.size() || !references_[earlier]) return corrupt("invalid reference");
        return retain(references_[earlier]);
      }
      case Tag::List: {
        Ref<List> list = remembered(index, TRY(List::make(t)));
        for (Size left = TRY(read_size(false, "list size out of range")); left > 0; --left)
          TRY(list->append(t, TRY(read_value("list"))));
        return list;
      }
      case Tag::Dict: {
        Ref<Dict> dict = remembered(index, TRY(Dict::make(t)));
        while (Ref<> key = TRY(read_value_or_null())) TRY(dict->set(t, *key, TRY(read_value())));
        return dict;
      }
      case Tag::Set:
      case Tag::FrozenSet: {
        Ref<Set> set = TRY(Set::make(t, tag == Tag::Set ? *t.types.set : *t.types.frozenset));
        for (Size left = TRY(read_size(false, "set size out of range")); left > 0; --left)
          TRY(set->add(t, *TRY(read_value("set"))));
        return set;
      }
    }
    return corrupt("unknown type code");
  }

  Maybe read_value_or_null() {
    uint8_t byte = TRY(read<uint8_t>("EOF read where object expected"));
    if (++depth_ > kMaxMarshalDepth || t.native_stack_is_low())
      return t.raise(exc::ValueError, "recursion limit exceeded");
    Size index = (byte & kMarshalRemember) != 0 ? references_.size() : -1;
    if (index >= 0) TRY(references_.push(t, nullptr));
    Ref<> value = TRY(read_contents(Tag(byte & ~kMarshalRemember), index));
    --depth_;
    if (index >= 0) references_[index] = retain(value);
    return value;
  }

  Thread& t;
  std::string_view data_;
  Object* file_;
  Ref<> chunk_;  // What `data_` views, when reading from a file.
  int depth_ = 0;
  Vector<Ref<>> references_;
};

}  // namespace

Result<Ref<>> unmarshal(Thread& t, std::string_view data) { return MarshalReader(t, data, nullptr).read_value(); }
Result<Ref<>> unmarshal_from_file(Thread& t, Object& file) { return MarshalReader(t, {}, &file).read_value(); }

}  // namespace imugi
