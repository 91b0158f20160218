// Frames, the memo, and the types that have opcodes of their own.
#include "modules/pickle/writer.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/float_text.h"
#include "types/bytes/bytes.h"
#include "types/codecs/coders.h"
#include "types/int/arithmetic.h"
#include "types/int/text.h"
#include "types/set/set.h"

namespace imugi::pickle {

Result<void> WrittenObjects::set(Thread& t, Object& object, Size number) {
  if (size_ * 3 >= table_.size() * 2) [[unlikely]] {
    Vector<Entry> other;
    TRY(other.resize(t, table_.empty() ? 32 : table_.size() * (size_ > 50000 ? 2 : 4)));
    table_.swap(other);
    for (Entry& entry : other) {
      if (entry.object) place_of(*entry.object) = std::move(entry);
    }
  }
  Entry& entry = place_of(object);
  if (!entry.object) {
    entry.object = retain(object);
    ++size_;
  }
  entry.number = number;
  return {};
}

Writer::Writer(Thread& t, WriterSettings& settings)
    : t(t),
      shared_(t.state<Shared>()),
      memo_(settings.memo),
      protocol_(settings.protocol),
      binary_(settings.binary != 0),
      fast_(settings.fast != 0),
      fix_imports_(settings.fix_imports),
      write_(retain(settings.write)),
      buffer_callback_(retain(settings.buffer_callback)),
      out_(t) {}

Result<Ref<Bytes>> Writer::dump(Object& object) {
  if (protocol_ >= 2) put(kProto, protocol_, 1);
  open_frame();
  TRY(save(object));
  put(kStop);
  close_frame();
  return out_.finish();
}

// --- Output ---

void Writer::put_line(Opcode opcode, std::string_view text) {
  put(opcode);
  out_.append(text);
  out_.append('\n');
}

void Writer::put_decimal(Opcode opcode, int64_t value) {
  char text[24];
  put_line(opcode, {text, std::to_chars(text, std::end(text), value).ptr});
}

void Writer::put_index(Size number, Opcode text, Opcode one_byte, Opcode four_bytes) {
  if (!binary_) return put_decimal(text, number);
  if (number < 256) return put(one_byte, number, 1);
  put(four_bytes, number, 4);
}

// A long run lies outside any frame, and goes straight to the file.
Result<void> Writer::put_counted(Opcode opcode, int count_size, std::string_view bytes, Object* payload) {
  bool is_long = std::ssize(bytes) >= kFrameTarget;
  if (is_long) close_frame();
  put(opcode, bytes.size(), count_size);
  if (is_long && write_) {
    Ref<> whole = payload != nullptr ? retain(payload) : TRY(Bytes::make(t, bytes));
    TRY(flush());
    TRY(call(t, *write_, whole));
  } else {
    out_.append(bytes);
  }
  if (is_long) open_frame();
  return {};
}

void Writer::open_frame() {
  if (protocol_ < 4) return;
  frame_start_ = out_.size();
  frame_limit_ = frame_start_ + kFrameHeaderSize + kFrameTarget;
  put(kFrame, 0, 8);
}

void Writer::close_frame() {
  if (protocol_ < 4 || out_.failed()) return;
  Size size = out_.size() - frame_start_ - kFrameHeaderSize;
  char* header = out_.extend(0) - size - kFrameHeaderSize;
  if (size >= kSmallestFrame) {
    for (int i = 0; i < 8; ++i) header[1 + i] = static_cast<char>(size >> (8 * i));
  } else {
    std::memmove(header, header + kFrameHeaderSize, size);
    out_.truncate(frame_start_ + size);
  }
}

Result<void> Writer::flush() {
  TRY(call(t, *write_, TRY(out_.finish())));
  out_.truncate(0);
  return {};
}

Result<void> Writer::remember(Object& object) {
  if (fast_) return t.charge();  // The same long value may come any number of times.
  Size number = memo_.size();
  if (protocol_ >= 4) {
    put(kMemoize);
  } else {
    put_index(number, kPut, kBinPut, kLongBinPut);
  }
  return memo_.set(t, object, number);
}

// --- Values ---

// The object may be borrowed from a container: it is retained before any other code can run.
Result<void> Writer::save(Object& object, bool ask_for_id) {
  Ref<> held = retain(object);
  if (out_.size() >= frame_limit_) [[unlikely]] {
    close_frame();
    if (write_) TRY(flush());
    open_frame();
  }
  if (persistent_id && ask_for_id && TRY(save_persistent(object))) return {};
  Type* type = object.type;
  if (type == t.types.integer) return save_int(object.as<Int>());
  if (type == t.types.floating) {
    save_float(object.as<Float>().value);
  } else if (type == t.types.none) {
    put(kNone);
  } else if (type == t.types.boolean) {
    bool value = object.as<Int>().size != 0;
    protocol_ >= 2 ? put(value ? kNewTrue : kNewFalse) : put_line(kInt, value ? "01" : "00");
  } else if (Size number = memo_.find(object); number >= 0) {
    recall(number);
  } else if (type == t.types.str) {
    return save_str(object.as<Str>());
  } else if (type == t.types.bytes) {
    return save_bytes(object.as<Bytes>());
  } else {
    if (!fast_ || (type != t.types.list && type != t.types.dict)) return save_composite(object);
    constexpr Size kDepthWorthChecking = 50;
    if (open_containers_.size() >= kDepthWorthChecking && std::ranges::count(open_containers_, &object) != 0) {
      return t.raise(exc::ValueError, "fast mode: can't pickle cyclic objects including object type {} at {}", *type,
                     static_cast<const void*>(&object));
    }
    TRY(open_containers_.push(t, &object));
    TRY(save_composite(object));
    open_containers_.pop();
  }
  return {};
}

Result<void> Writer::save_composite(Object& object) {
  Recursion level(t);
  TRY(level.check(" while pickling an object"));
  TRY(t.charge());
  if (out_.failed()) return t.raise_no_memory();
  Type* type = object.type;
  if (type == t.types.dict) return save_dict(object.as<Dict>());
  if (type == t.types.list) return save_list(object.as<List>());
  if (type == t.types.tuple) return save_tuple(object.as<Tuple>());
  if (type == t.types.set || type == t.types.frozenset) {
    if (protocol_ < 4) return save_call(*type, *TRY(tuple_of(t, TRY(List::from_iterable(t, object)))), &object);
    return type == t.types.set ? save_set(object.as<Set>()) : save_frozenset(object.as<Set>());
  }
  if (is_exact<ByteArray>(object)) return save_bytearray(object);
  if (is_exact<PickleBuffer>(object)) return save_buffer(object.as<PickleBuffer>());
  return save_object(object);
}

Result<void> Writer::save_int(Int& value) {
  if (!value.is_word()) return save_wide_int(value);
  int64_t word = value.word_value();
  if (word != static_cast<int32_t>(word)) return save_wide_int(value);
  if (!binary_) {
    put_decimal(kInt, word);
  } else if (word >= 0 && word <= 0xff) {
    put(kBinInt1, word, 1);
  } else if (word >= 0 && word <= 0xffff) {
    put(kBinInt2, word, 2);
  } else {
    put(kBinInt, word, 4);
  }
  return {};
}

Result<void> Writer::save_wide_int(Int& value) {
  TRY(t.charge());  // Ints are not remembered either.
  if (protocol_ < 2) {
    put(kLong);
    out_.append(TRY(int_to_decimal(t, value))->ascii());
    out_.append("L\n");
    return {};
  }
  size_t size = bit_length(value) / 8 + 1;
  if (size > INT32_MAX) return t.raise(exc::OverflowError, "int too large to pickle");
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, static_cast<Size>(size)));
  digits::to_bytes({bytes->data, size}, signed_digits_of(value), true, true);
  const uint8_t* end = bytes->data + size;
  if (end[-1] == 0xff && (end[-2] & 0x80) != 0) --size;
  size < 256 ? put(kLong1, size, 1) : put(kLong4, size, 4);
  out_.append(bytes->view().substr(0, size));
  return {};
}

void Writer::save_float(double value) {
  if (binary_) return put(kBinFloat, __builtin_bswap64(std::bit_cast<uint64_t>(value)), 8);
  char text[kFloatReprSize];
  put_line(kFloat, {text, write_float_repr(text, value)});
}

Result<void> Writer::save_str(Str& text) {
  if (!binary_) {
    save_escaped_str(text);
    return remember(text);
  }
  Ref<Bytes> encoded = text.is_ascii ? nullptr : TRY(encode_utf8(t, text, "surrogatepass"));
  std::string_view bytes = encoded ? encoded->view() : text.ascii();
  if (bytes.size() <= 0xff && protocol_ >= 4) {
    put(kShortBinUnicode, bytes.size(), 1);
    out_.append(bytes);
  } else if (bytes.size() <= UINT32_MAX) {
    TRY(put_counted(kBinUnicode, 4, bytes, encoded.get()));
  } else if (protocol_ >= 4) {
    TRY(put_counted(kBinUnicode8, 8, bytes, encoded.get()));
  } else {
    return t.raise(exc::OverflowError, "serializing a string larger than 4 GiB requires pickle protocol 4 or higher");
  }
  return remember(text);
}

void Writer::save_escaped_str(Str& text) {
  put(kUnicode);
  for (Size i = 0; i < text.size; ++i) {
    char32_t c = text[i];
    if (c < 256 && c != '\\' && c != 0 && c != '\n' && c != '\r' && c != 0x1a) {
      out_.append(c);
      continue;
    }
    out_.append(c > 0xffff ? "\\U" : "\\u");
    for (int shift = c > 0xffff ? 28 : 12; shift >= 0; shift -= 4) out_.append("0123456789abcdef"[(c >> shift) & 15]);
  }
  out_.append('\n');
}

Result<void> Writer::save_bytes(Bytes& bytes) {
  if (protocol_ >= 3) return save_byte_run(bytes, bytes.view(), false);
  // Python 2 would read any older opcode as its own str.
  if (bytes.size == 0) return save_call(*t.types.bytes, *t.singletons.empty_tuple, &bytes);
  Ref<Tuple> arguments = TRY(tuple_of(t, TRY(decode_latin1(t, bytes.view())), t.name("latin1")));
  return save_call(*TRY(import_attribute(t, "codecs", "encode")), *arguments, &bytes);
}

Result<void> Writer::save_byte_run(Object& owner, std::string_view bytes, bool is_mutable) {
  if (is_mutable) {
    TRY(put_counted(kByteArray8, 8, bytes, &owner));
  } else if (bytes.size() <= 0xff) {
    TRY(put_counted(kShortBinBytes, 1, bytes, &owner));
  } else if (bytes.size() <= UINT32_MAX) {
    TRY(put_counted(kBinBytes, 4, bytes, &owner));
  } else if (protocol_ >= 4) {
    TRY(put_counted(kBinBytes8, 8, bytes, &owner));
  } else {
    return t.raise(exc::OverflowError,
                   "serializing a bytes object larger than 4 GiB requires pickle protocol 4 or higher");
  }
  return remember(owner);
}

Result<void> Writer::save_bytearray(Object& array) {
  std::string_view bytes = array.as<ByteArray>().view();
  if (protocol_ >= 5) return save_byte_run(array, bytes, true);
  Ref<Tuple> arguments = TRY(bytes.empty() ? tuple_of(t) : tuple_of(t, TRY(Bytes::make(t, bytes))));
  return save_call(*array.type, *arguments, &array);
}

Result<void> Writer::save_buffer(PickleBuffer& wrapper) {
  if (protocol_ < 5) return refuse("PickleBuffer can only pickled with protocol >= 5");
  Buffer buffer = TRY(wrapper.borrow(t));
  if (!is_one_block(buffer)) return refuse("PickleBuffer can not be pickled when pointing to a non-contiguous buffer");
  if (!buffer_callback_ || TRY(is_true(t, *TRY(call(t, *buffer_callback_, wrapper)))))
    return save_byte_run(wrapper, buffer.view(), !buffer.readonly);
  put(kNextBuffer);
  if (buffer.readonly) put(kReadOnlyBuffer);
  return {};
}

// --- Containers ---

Result<void> Writer::save_tuple(Tuple& tuple) {
  if (tuple.size == 0) {
    out_.append(protocol_ > 0 ? ")" : "(t");
    return {};
  }
  bool is_marked = tuple.size > 3 || protocol_ < 2;
  if (is_marked) put(kMark);
  for (Object* item : tuple) TRY(save(*item));
  Size number = memo_.find(tuple);
  if (number < 0) {
    put(is_marked ? kTuple : static_cast<Opcode>(kTuple1 + tuple.size - 1));
    return remember(tuple);
  }
  // An item led back to the tuple, and has written it already.
  if (is_marked && binary_) {
    put(kPopMark);
  } else {
    out_.append_repeated(kPop, tuple.size + (is_marked ? 1 : 0));
  }
  recall(number);
  return {};
}

Result<void> Writer::save_list(List& list) {
  binary_ ? put(kEmptyList) : out_.append("(l");
  TRY(remember(list));
  if (protocol_ == 0) return save_batches(*TRY(get_iterator(t, list)), false);
  if (list.size == 1) {
    TRY(save(list[0]));
    put(kAppend);
    return {};
  }
  for (Size i = 0; i < list.size;) {
    put(kMark);
    for (Size end = i + kBatchSize; i < end && i < list.size; ++i) TRY(save(list[i]));
    put(kAppends);
  }
  return {};
}

Result<void> Writer::save_dict(Dict& dict) {
  binary_ ? put(kEmptyDict) : out_.append("(d");
  TRY(remember(dict));
  const Size size = dict.size;
  if (size == 0) return {};
  if (protocol_ == 0) return save_batches(*TRY(get_iterator(t, *TRY(call_method(t, dict, "items")))), true);
  for (Size position = 0, count = kBatchSize; count == kBatchSize;) {
    if (size > 1) put(kMark);
    for (count = 0; count < (size > 1 ? kBatchSize : 1); ++count) {
      DictEntry* entry = dict.next(position);
      if (entry == nullptr) break;
      Ref<> value = retain(entry->value);
      TRY(save(*entry->key));
      TRY(save(*value));
    }
    put(size > 1 ? kSetItems : kSetItem);
    if (size > 1 && dict.size != size) return t.raise(exc::RuntimeError, "dictionary changed size during iteration");
  }
  return {};
}

Result<void> Writer::save_set(Set& set) {
  put(kEmptySet);
  TRY(remember(set));
  const Size size = set.size;
  size_t position = 0;
  for (Size count = kBatchSize; size > 0 && count == kBatchSize;) {
    put(kMark);
    for (count = 0; count < kBatchSize; ++count) {
      SetEntry* entry = set.next(position);
      if (entry == nullptr) break;
      TRY(save(*entry->key));
    }
    put(kAddItems);
    if (set.size != size) return t.raise(exc::RuntimeError, "set changed size during iteration");
  }
  return {};
}

Result<void> Writer::save_frozenset(Set& set) {
  put(kMark);
  for (size_t position = 0; SetEntry* entry = set.next(position);) TRY(save(*entry->key));
  if (Size number = memo_.find(set); number >= 0) {
    put(kPopMark);
    recall(number);
    return {};
  }
  put(kFrozenSet);
  return remember(set);
}

}  // namespace imugi::pickle
