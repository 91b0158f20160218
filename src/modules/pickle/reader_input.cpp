// Where a Reader's bytes come from. A file that can peek is read ahead without being moved.
#include "modules/pickle/reader.h"
#include "types/bytes/bytes.h"

namespace imugi::pickle {

Result<void> Reader::use_input(Object& bytes, bool was_peeked) {
  cursor_ = end_ = peeked_from_ = nullptr;
  input_ = TRY(get_buffer(t, bytes));
  cursor_ = input_.view().data();
  end_ = cursor_ + input_.size;
  if (was_peeked) peeked_from_ = cursor_;
  return {};
}

Result<void> Reader::consume_peeked() {
  if (peeked_from_ == nullptr || peeked_from_ == cursor_) return {};
  TRY(call(t, *read_, cursor_ - std::exchange(peeked_from_, cursor_)));
  return {};
}

Result<void> Reader::refill(Size count) {
  constexpr Size kReadAhead = 128 * 1024;
  if (!read_) return refuse_truncated();
  TRY(consume_peeked());
  if (peek_ && count < kReadAhead) {
    if (Ref<> ahead = call(t, *peek_, kReadAhead).or_null()) {
      TRY(use_input(*ahead, true));
      if (count <= input_.size) return {};
    } else if (t.catch_error(exc::NotImplementedError)) {
      peek_ = nullptr;
    } else {
      return Failure{};
    }
  }
  TRY(use_input(*TRY(call(t, *read_, count)), false));
  if (input_.size < count) return refuse_truncated();
  return {};
}

Result<std::string_view> Reader::take_line(Size fewest) {
  size_t size = std::string_view(cursor_, end_).find('\n');
  if (size == std::string_view::npos) {
    if (!read_) return refuse_truncated();
    TRY(consume_peeked());
    TRY(use_input(*TRY(call(t, *readline_)), false));
    if (!input_.view().ends_with('\n')) return refuse_truncated();
    size = input_.size - 1;
  }
  if (static_cast<Size>(size) < fewest) return refuse_truncated();
  return std::string_view(std::exchange(cursor_, cursor_ + size + 1), size);
}

Result<Size> Reader::take_long_count(const char* opcode) {
  uint64_t count = TRY(take_number<8>());
  if (count > kMaxSize)
    return t.raise(exc::OverflowError, "{} exceeds system's maximum size of {} bytes", opcode, kMaxSize);
  return static_cast<Size>(count);
}

Result<Ref<>> Reader::take_bytes(Size count, bool is_mutable) {
  if (count > end_ - cursor_ && read_) {
    // The file's own result serves as it is, which spares a copy of what may be most of the pickle.
    TRY(consume_peeked());
    Ref<> bytes = TRY(call(t, *read_, count));
    TRY(use_input(*bytes, false));
    if (input_.size < count) return refuse_truncated();
    if (!is_mutable && is_exact<Bytes>(*bytes) && input_.size == count) {
      cursor_ = end_;
      return bytes;
    }
  }
  std::string_view bytes = TRY(take_run(count));
  if (is_mutable) return ByteArray::make(t, bytes);
  return Bytes::make(t, bytes);
}

}  // namespace imugi::pickle
