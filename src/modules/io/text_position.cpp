// tell() and seek() of a TextIOWrapper.
//
// A position is an opaque int that says how to get back: seek to a byte, set the decoder's flags, decode some bytes and
// skip some characters. Nearly always the byte alone is enough, and the int is then just its offset.
#include <unistd.h>

#include <bit>

#include "modules/io/text.h"

namespace imugi::io {
namespace {

// The int holds these fields from its lowest bits up.
struct [[gnu::packed]] Cookie {
  int64_t offset = 0;
  uint32_t flags = 0;
  int32_t bytes_to_feed = 0;
  int32_t characters_to_skip = 0;
  uint8_t reaches_end = 0;

  bool is_start() const { return offset == 0 && flags == 0; }
};
static_assert(std::endian::native == std::endian::little);

Result<Ref<>> pack_cookie(Thread& t, const Cookie& cookie) {
  Ref<Bytes> bytes = TRY(Bytes::make(t, {reinterpret_cast<const char*>(&cookie), sizeof cookie}));
  return call_method(t, *t.types.integer, "from_bytes", bytes, "little");
}

Result<Cookie> unpack_cookie(Thread& t, Object& position) {
  Ref<> bytes = TRY(call_method(t, *TRY(call(t, *t.types.integer, position)), "to_bytes", sizeof(Cookie), "little"));
  Cookie cookie;
  std::memcpy(&cookie, bytes->as<Bytes>().data, sizeof cookie);
  return cookie;
}

Result<void> start_decoder_at(Thread& t, TextCodec& codec, const Cookie& cookie) {
  if (cookie.is_start()) return codec.reset_decoder(t);
  return codec.restore_decoder(t, {retain(t.singletons.empty_bytes), cookie.flags});
}

Result<Size> count_decoded(Thread& t, TextCodec& codec, std::string_view bytes, bool is_final = false) {
  return TRY(codec.decode(t, *TRY(Bytes::make(t, bytes)), is_final))->size;
}

// Moves `cookie`, which stands at the start of `input`, as close as it can to the place `wanted` characters later.
Result<void> advance_cookie(Thread& t, TextCodec& codec, Cookie& cookie, std::string_view input, Size wanted,
                            Size guess) {
  auto move_past = [&](Size bytes, Size characters, const DecoderState& state) {
    input.remove_prefix(bytes);
    cookie.offset += bytes;
    cookie.flags = state.flags;
    wanted -= characters;
  };

  // First one leap: shorten the guess until it overshoots nothing and leaves no bytes in the decoder.
  for (Size retreat = 1; guess > 0;) {
    TRY(start_decoder_at(t, codec, cookie));
    Size characters = TRY(count_decoded(t, codec, input.substr(0, guess)));
    DecoderState state = TRY(codec.decoder_state(t));
    if (characters <= wanted && state.pending->size == 0) {
      move_past(guess, characters, state);
      break;
    }
    guess -= characters > wanted ? std::exchange(retreat, retreat * 2) : state.pending->size;
  }
  if (guess <= 0) TRY(start_decoder_at(t, codec, cookie));

  // Then byte by byte.
  Size fed = 0, characters = 0;
  while (characters < wanted && fed < std::ssize(input)) {
    characters += TRY(count_decoded(t, codec, input.substr(fed++, 1)));
    DecoderState state = TRY(codec.decoder_state(t));
    if (characters <= wanted && state.pending->size == 0)
      move_past(std::exchange(fed, 0), std::exchange(characters, 0), state);
  }
  if (characters < wanted) {
    cookie.reaches_end = 1;
    characters += TRY(count_decoded(t, codec, "", true));
    if (characters < wanted) return t.raise(exc::OSError, "can't reconstruct logical file position");
  }
  cookie.bytes_to_feed = fed;
  cookie.characters_to_skip = wanted;
  return {};
}

Result<void> require_seekable_text(Thread& t, TextWrapper& self) {
  TRY(self.require_usable(t));
  return self.is_seekable ? Result<void>() : raise_unsupported(t, "underlying stream is not seekable");
}

Result<Ref<>> seek_to_end(Thread& t, TextWrapper& self) {
  TRY(call_method(t, self, "flush"));
  self.forget_input();
  TRY(self.codec.reset_decoder(t));
  Ref<> position = TRY(call_method(t, *TRY(self.attached_buffer(t)), "seek", 0, SEEK_END));
  TRY(self.codec.reset_encoder(t, !TRY(is_true(t, *position))));
  return position;
}

Result<void> seek_to_cookie(Thread& t, TextWrapper& self, const Cookie& cookie) {
  Ref<> buffer = TRY(self.attached_buffer(t));
  TRY(call_method(t, *buffer, "seek", int64_t{cookie.offset}));
  self.forget_input();
  TRY(start_decoder_at(t, self.codec, cookie));
  Ref<Bytes> input = retain(t.singletons.empty_bytes);
  if (cookie.characters_to_skip != 0) {
    Ref<> given = TRY(call_method(t, *buffer, "read", int32_t{cookie.bytes_to_feed}));
    if (!is<Bytes>(*given)) {
      return t.raise(exc::TypeError, "underlying read() should have returned a bytes object, not '{}'", *given->type);
    }
    input = TRY(plain_bytes(t, *given));
    Ref<Str> text = TRY(self.codec.decode(t, *input, cookie.reaches_end != 0));
    if (cookie.characters_to_skip < 0 || cookie.characters_to_skip > text->size) {
      return t.raise(exc::OSError, "can't restore logical file position");
    }
    self.decoded = std::move(text);
    self.decoded_used = cookie.characters_to_skip;
  }
  self.snapshot_input = std::move(input);
  self.snapshot_flags = cookie.flags;
  return self.codec.reset_encoder(t, cookie.is_start());
}

}  // namespace

Result<Ref<>> text_tell(Thread& t, TextWrapper& self) {
  TRY(require_seekable_text(t, self));
  if (!self.keeps_snapshots) return t.raise(exc::OSError, "telling position disabled by next() call");
  TRY(self.write_out(t));
  TRY(call_method(t, self, "flush"));
  Ref<> position = TRY(call_method(t, *TRY(self.attached_buffer(t)), "tell"));
  Ref<Bytes> input = retain(self.snapshot_input);
  if (!self.codec.reads() || !input) return position;

  Cookie cookie{.offset = TRY(to_int64(t, *position)) - input->size,
                .flags = static_cast<uint32_t>(self.snapshot_flags)};
  if (Size wanted = self.decoded_used; wanted > 0) {
    auto guess = static_cast<Size>(static_cast<double>(input->size) * wanted / self.decoded->size);
    DecoderState saved = TRY(self.codec.decoder_state(t));
    bool failed = advance_cookie(t, self.codec, cookie, input->view(), wanted, std::min(guess, input->size)).failed();
    Ref<Exception> error = failed ? t.take_error() : nullptr;
    Result<void> restored = self.codec.restore_decoder(t, saved);
    if (failed) return t.chain_context(std::move(error));
    TRY(restored);
  }
  return pack_cookie(t, cookie);
}

Result<Ref<>> text_seek(Thread& t, TextWrapper& self, Object& given, int whence) {
  TRY(require_seekable_text(t, self));
  Int& zero = Int::cached(t, 0);
  if (whence < SEEK_SET || whence > SEEK_END) {
    return t.raise(exc::ValueError, "invalid whence ({}, should be 0, 1 or 2)", whence);
  }
  if (whence != SEEK_SET && !TRY(same_or_equal(t, given, zero))) {
    return raise_unsupported(
        t, whence == SEEK_CUR ? "can't do nonzero cur-relative seeks" : "can't do nonzero end-relative seeks");
  }
  if (whence == SEEK_END) return seek_to_end(t, self);
  Ref<> position = whence == SEEK_CUR ? TRY(call_method(t, self, "tell")) : retain(given);
  if (TRY(compare_truth(t, *position, zero, CompareOp::Less))) {
    return t.raise(exc::ValueError, "negative seek position {}", Repr{*position});
  }
  TRY(call_method(t, self, "flush"));
  TRY(seek_to_cookie(t, self, TRY(unpack_cookie(t, *position))));
  return position;
}

}  // namespace imugi::io
