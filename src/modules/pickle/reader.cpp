// The opcodes, the stack and the memo.
//
// A few bytes can ask for any amount of work, so whatever calls or hashes an object charges a step.
#include "modules/pickle/reader.h"

#include <bit>

#include "base/float_text.h"
#include "types/bytes/memoryview.h"
#include "types/codecs/codecs.h"
#include "types/codecs/coders.h"
#include "types/int/arithmetic.h"
#include "types/int/text.h"
#include "types/set/set.h"

namespace imugi::pickle {

Result<Object*> ReadObjects::find(Thread& t, Size number) {
  if (number >= 0 && number < dense.size() && dense[number]) return dense[number].get();
  if (!sparse) return nullptr;
  return sparse->get(t, *TRY(Int::make(t, number)));
}

Result<void> ReadObjects::set(Thread& t, Size number, Object& object) {
  if (number == dense.size() && !sparse) {
    ++count;
    return dense.push(t, retain(object));
  }
  if (TRY(find(t, number)) == nullptr) ++count;
  constexpr Size kWidestGap = 1024;
  if (number >= dense.size() + kWidestGap) {
    if (!sparse) sparse = TRY(Dict::make(t));
    return retain(sparse)->set(t, *TRY(Int::make(t, number)), retain(object));
  }
  if (number >= dense.size()) TRY(dense.resize(t, number + 1));
  dense[number] = retain(object);
  return {};
}

Result<Ref<Dict>> ReadObjects::as_dict(Thread& t) {
  Ref<Dict> all = TRY(sparse ? Dict::copy(t, *sparse) : Dict::make(t));
  for (Size i = 0; i < dense.size(); ++i) {
    if (dense[i]) TRY(all->set(t, *TRY(Int::make(t, i)), retain(dense[i])));
  }
  return all;
}

Reader::Reader(Thread& t, ReaderSettings& settings, std::string_view bytes)
    : t(t),
      settings_(settings),
      read_(retain(settings.read)),
      readline_(retain(settings.readline)),
      peek_(retain(settings.peek)),
      cursor_(bytes.data()),
      end_(bytes.data() + bytes.size()) {}

// --- The stack and the memo ---

Failure Reader::refuse_underflow() {
  return refuse(marks_.empty() ? "unpickling stack underflow" : "unexpected MARK found");
}

Result<Size> Reader::pop_mark() {
  if (marks_.empty()) return refuse("could not find MARK");
  Size mark = marks_.pop();
  fence_ = marks_.empty() ? 0 : marks_.back();
  return mark;
}

Result<Ref<Tuple>> Reader::pop_tuple(Size start) {
  if (start < fence_) return refuse_underflow();
  Ref<Tuple> tuple = TRY(Tuple::make(t, stack_.size() - start));
  for (Size i = tuple->size; i-- > 0;) tuple->init(i, stack_.pop());
  return tuple;
}

Result<void> Reader::recall(Size number) {
  Object* object = TRY(settings_.memo.find(t, number));
  if (object == nullptr) return refuse("Memo value not found at index {}", number);
  return push(retain(object));
}

Result<void> Reader::remember(Size number) {
  TRY(require(1));
  if (number < 0) return t.raise(exc::ValueError, "negative PUT argument");
  return settings_.memo.set(t, number, *stack_.back());
}

// --- Values ---

Result<Ref<>> Reader::take_text(Size count) { return TRY(decode_utf8(t, TRY(take_run(count)), "surrogatepass")).text; }

Result<Size> Reader::take_decimal_index() {
  return to_size(t, *TRY(int_from_object(t, *TRY(Str::make(t, TRY(take_line(1)))))));
}

Result<Ref<>> Reader::take_decimal_int(bool is_long) {
  std::string_view text = TRY(take_line(1));
  if (!is_long && (text == "00" || text == "01")) return t.boolean(text == "01");
  if (is_long && text.ends_with('L')) text.remove_suffix(1);
  bool is_octal = !is_long && text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '7';
  if (Ref<Int> value = TRY(parse_int(t, text, is_octal ? 8 : 0))) return value;
  if (!is_long) return t.raise(exc::ValueError, "could not convert string to int");
  return t.raise(exc::ValueError, "invalid literal for int() with base 0: {}", Repr{*TRY(Str::make(t, text))});
}

Result<Ref<>> Reader::take_binary_int(Size count) {
  if (count < 0) return refuse("LONG pickle has negative byte count");
  const auto* bytes = reinterpret_cast<const uint8_t*>(TRY(take(count)));
  return int_from_bytes(t, {bytes, static_cast<size_t>(count)}, true, true);
}

Result<Ref<>> Reader::take_decimal_float() {
  std::string_view text = TRY(take_line(1));
  std::optional<double> value = take_float(text);
  if (!value || !text.empty()) return t.raise(exc::ValueError, "could not convert string to float");
  return Float::make(t, *value);
}

Result<Ref<>> Reader::old_string(std::string_view bytes) {
  if (settings_.encoding == "bytes") return Bytes::make(t, bytes);
  return decode(t, bytes, std::string(settings_.encoding), std::string(settings_.errors));
}

Result<Ref<>> Reader::take_quoted_string() {
  std::string_view text = TRY(take_line());
  if (text.size() < 2 || text.front() != text.back() || (text[0] != '\'' && text[0] != '"'))
    return refuse("the STRING opcode argument must be quoted");
  return old_string(TRY(decode_byte_escapes(t, text.substr(1, text.size() - 2), "strict"))->view());
}

// --- Filling containers. Each takes the items from `start` on, and the container from just below. ---

Result<void> Reader::append_items(Size start) {
  if (start <= fence_) return refuse_underflow();
  Object& target = *stack_[start - 1];
  std::span<Object* const> items = stack_from(start);
  if (items.empty()) return {};
  if (auto* list = cast_if_exact<List>(target)) {
    if (Size wanted = list->size + std::ssize(items); wanted > list->capacity) TRY(list->grow(t, wanted));
    for (Size i = start; i < stack_.size(); ++i) list->append_reserved(std::move(stack_[i]));
  } else if (Ref<> extend = TRY(find_attribute(t, target, "extend"))) {
    TRY(t.charge());
    TRY(call(t, *extend, TRY(List::from_items(t, items))));
  } else {
    Ref<> append = TRY(get_attribute(t, target, "append"));
    for (Object* item : items) {
      TRY(t.charge());
      TRY(call(t, *append, item));
    }
  }
  stack_.truncate(start);
  return {};
}

Result<void> Reader::set_items(Size start) {
  if (start <= fence_) return refuse_underflow();
  Size count = stack_.size() - start;
  if (count % 2 != 0) return refuse("odd number of items for SETITEMS");
  Object& target = *stack_[start - 1];
  auto* dict = cast_if_exact<Dict>(target);
  if (dict != nullptr && dict->size == 0 && count > 0) TRY(dict->reserve(t, count / 2));
  for (Size i = start; i < stack_.size(); i += 2) {
    TRY(t.charge());
    TRY(dict != nullptr ? dict->set(t, *stack_[i], std::move(stack_[i + 1]))
                        : set_item(t, target, *stack_[i], stack_[i + 1].get()));
  }
  stack_.truncate(start);
  return {};
}

Result<void> Reader::add_items(Size start) {
  if (start <= fence_) return refuse_underflow();
  Object& target = *stack_[start - 1];
  for (Object* item : stack_from(start)) {
    TRY(t.charge());
    if (is<Set>(target) && !target.as<Set>().is_frozen()) {
      TRY(target.as<Set>().add(t, *item));
    } else {
      TRY(call_method(t, target, "add", item));
    }
  }
  stack_.truncate(start);
  return {};
}

// --- Opcodes ---

[[gnu::always_inline]] inline Result<void> Reader::run(uint8_t opcode) {
  switch (opcode) {
    case kNone: return push(t.none());
    case kNewTrue: return push(t.boolean(true));
    case kNewFalse: return push(t.boolean(false));
    case kBinInt1: return push(retain(Int::cached(t, static_cast<int64_t>(TRY(take_number<1>())))));
    case kBinInt2: return push(Int::make(t, static_cast<int64_t>(TRY(take_number<2>()))));
    case kBinInt: return push(Int::make(t, static_cast<int32_t>(TRY(take_number<4>()))));
    case kBinFloat: return push(Float::make(t, std::bit_cast<double>(__builtin_bswap64(TRY(take_number<8>())))));
    case kShortBinUnicode: return push(take_text(static_cast<Size>(TRY(take_number<1>()))));
    case kBinUnicode: return push(take_text(static_cast<Size>(TRY(take_number<4>()))));
    case kMemoize: return remember(settings_.memo.count);
    case kBinPut: return remember(static_cast<Size>(TRY(take_number<1>())));
    case kLongBinPut: return remember(static_cast<Size>(TRY(take_number<4>())));
    case kBinGet: return recall(static_cast<Size>(TRY(take_number<1>())));
    case kLongBinGet: return recall(static_cast<Size>(TRY(take_number<4>())));
    case kMark: fence_ = stack_.size(); return marks_.push(t, fence_);
    case kEmptyTuple: return push(retain(t.singletons.empty_tuple));
    case kTuple1:
    case kTuple2:
    case kTuple3: return push(pop_tuple(stack_.size() - (opcode - kTuple1 + 1)));
    case kTuple: return push(pop_tuple(TRY(pop_mark())));
    case kEmptyList: return push(List::make(t));
    case kAppend: return append_items(stack_.size() - 1);
    case kAppends: return append_items(TRY(pop_mark()));
    case kEmptyDict: return push(Dict::make(t));
    case kSetItem: return set_items(stack_.size() - 2);
    case kSetItems: return set_items(TRY(pop_mark()));
    case kNewObj: return push(create(false));
    case kBuild: return build();
    default: return run_rare(opcode);
  }
}

Result<void> Reader::run_rare(uint8_t opcode) {
  TRY(t.charge());
  switch (opcode) {
    case kProto: {
      uint64_t protocol = TRY(take_number<1>());
      if (protocol > kHighestProtocol) return t.raise(exc::ValueError, "unsupported pickle protocol: {}", protocol);
      settings_.protocol = static_cast<int>(protocol);
      return {};
    }
    case kFrame: cursor_ = TRY(take(TRY(take_long_count("FRAME length")))); return {};
    case kPop:
      if (!marks_.empty() && marks_.back() == stack_.size()) {
        TRY(pop_mark());
      } else {
        TRY(pop());
      }
      return {};
    case kPopMark: stack_.truncate(TRY(pop_mark())); return {};
    case kDup: TRY(require(1)); return push(retain(stack_.back()));
    case kGet: return recall(TRY(take_decimal_index()));
    case kPut: return remember(TRY(take_decimal_index()));

    case kInt:
    case kLong: return push(take_decimal_int(opcode == kLong));
    case kLong1: return push(take_binary_int(static_cast<Size>(TRY(take_number<1>()))));
    case kLong4: return push(take_binary_int(static_cast<int32_t>(TRY(take_number<4>()))));
    case kFloat: return push(take_decimal_float());
    case kString: return push(take_quoted_string());
    case kShortBinString: return push(old_string(TRY(take_run(static_cast<Size>(TRY(take_number<1>()))))));
    case kBinString: return push(old_string(TRY(take_run(static_cast<Size>(TRY(take_number<4>()))))));
    case kUnicode: return push(TRY(decode_escapes(t, TRY(take_line()), "strict", true, true)).text);
    case kBinUnicode8: return push(take_text(TRY(take_long_count("BINUNICODE"))));
    case kShortBinBytes: return push(take_bytes(static_cast<Size>(TRY(take_number<1>())), false));
    case kBinBytes: return push(take_bytes(static_cast<Size>(TRY(take_number<4>())), false));
    case kBinBytes8: return push(take_bytes(TRY(take_long_count("BINBYTES")), false));
    case kByteArray8: return push(take_bytes(TRY(take_long_count("BYTEARRAY8")), true));
    case kNextBuffer: {
      if (!settings_.buffers)
        return refuse("pickle stream refers to out-of-band data but no *buffers* argument was given");
      Ref<> buffer = TRY(next_item(t, *retain(settings_.buffers)));
      if (!buffer) return refuse("not enough out-of-band buffers");
      return push(std::move(buffer));
    }
    case kReadOnlyBuffer: {
      TRY(require(1));
      Ref<MemoryView> view = TRY(MemoryView::make(t, *stack_.back()));
      if (!std::exchange(view->readonly, true)) stack_.back() = std::move(view);
      return {};
    }

    case kList: return push(List::from_items(t, TRY(pop_tuple(TRY(pop_mark())))->span()));
    case kDict: {
      Ref<Tuple> items = TRY(pop_tuple(TRY(pop_mark())));
      if (items->size % 2 != 0) return refuse("odd number of items for DICT");
      Ref<Dict> dict = TRY(Dict::make(t));
      for (Size i = 0; i < items->size; i += 2) {
        TRY(t.charge());
        TRY(dict->set(t, (*items)[i], retain((*items)[i + 1])));
      }
      return push(std::move(dict));
    }
    case kEmptySet: return push(Set::make(t, *t.types.set));
    case kAddItems: return add_items(TRY(pop_mark()));
    case kFrozenSet: return push(Set::from_iterable(t, *t.types.frozenset, *TRY(pop_tuple(TRY(pop_mark())))));

    case kGlobal: return push(take_global("utf-8"));
    case kStackGlobal: {
      Ref<> name = TRY(pop());
      Ref<> module = TRY(pop());
      if (!is_exact<Str>(*name) || !is_exact<Str>(*module)) return refuse("STACK_GLOBAL requires str");
      return push(find_class(*module, *name));
    }
    case kExt1: return push(load_extension(static_cast<int64_t>(TRY(take_number<1>()))));
    case kExt2: return push(load_extension(static_cast<int64_t>(TRY(take_number<2>()))));
    case kExt4: return push(load_extension(static_cast<int32_t>(TRY(take_number<4>()))));
    case kPersId: {
      Ref<Str> id = TRY(decode_latin1(t, TRY(take_line())));
      if (!id->is_ascii) return refuse("persistent IDs in protocol 0 must be ASCII strings");
      return push(load_persistent(*id));
    }
    case kBinPersId: return push(load_persistent(*TRY(pop())));
    case kReduce: {
      Ref<> arguments = TRY(pop());
      Ref<> callable = TRY(pop());
      if (!is<Tuple>(*arguments)) return t.raise(exc::TypeError, "argument list must be a tuple");
      return push(call_with(t, *callable, arguments->as<Tuple>().as_args()));
    }
    case kNewObjEx: return push(create(true));
    case kInst: {
      Size start = TRY(pop_mark());
      Ref<> cls = TRY(take_global("ascii"));
      return push(instantiate(*cls, *TRY(pop_tuple(start))));
    }
    case kObj: {
      Size start = TRY(pop_mark());
      if (start == stack_.size()) return refuse_underflow();
      Ref<Tuple> arguments = TRY(pop_tuple(start + 1));
      return push(instantiate(*TRY(pop()), *arguments));
    }
    default:
      if (opcode < 0x20 || opcode > 0x7e || opcode == '\'' || opcode == '\\')
        return refuse("invalid load key, '\\x{:02x}'.", opcode);
      return refuse("invalid load key, '{}'.", static_cast<char>(opcode));
  }
}

Result<Ref<>> Reader::load() {
  settings_.protocol = 0;
  Size known_before = settings_.memo.count;
  while (true) {
    if (cursor_ == end_ && refill(1).failed()) [[unlikely]] {
      if (!t.error_is(*t.state<Shared>().unpickling_error)) return Failure{};
      t.clear_error();
      return t.raise(exc::EOFError, "Ran out of input");
    }
    auto opcode = static_cast<uint8_t>(*cursor_++);
    if (opcode == kStop) break;
    TRY(run(opcode));
  }
  TRY(t.charge(std::max<Size>(settings_.memo.count - known_before, 0)));
  TRY(consume_peeked());
  return pop();
}

}  // namespace imugi::pickle
