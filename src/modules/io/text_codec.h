// A text stream's decoder and encoder.
//
// UTF-8 is done here, with no codec lookup and no Python calls, so the standard streams work before `encodings` is
// imported. Any other encoding uses its codec's incremental classes.
#pragma once

#include "modules/io/newlines.h"
#include "object/vector.h"

namespace imugi::io {

class TextCodec {
 public:
  struct Settings {
    Str& encoding;
    Str& errors;
    Newline newline;
    bool reads, writes;
  };
  Result<void> configure(Thread& t, const Settings& settings);

  bool reads() const { return reads_; }
  bool writes() const { return writes_; }
  Str* encoding() const { return encoding_.get(); }
  Str* errors() const { return errors_.get(); }
  Newline newline() const { return newline_; }

  Result<Ref<Str>> decode(Thread& t, Object& bytes, bool is_final);
  Result<DecoderState> decoder_state(Thread& t);
  Result<void> restore_decoder(Thread& t, const DecoderState& state);
  Result<void> reset_decoder(Thread& t);
  Result<Ref<>> endings_seen(Thread& t) const { return filter_.endings_seen(t); }

  // The bytes live as long as both `text` and `keeper`.
  Result<std::string_view> encode(Thread& t, Str& text, Ref<Bytes>& keeper);
  // A byte order mark belongs only at the start of the stream.
  Result<void> reset_encoder(Thread& t, bool at_start);
  bool has_encoder_state() const { return static_cast<bool>(encoder_); }

  void edges(auto& visit) { visit(decoder_, encoder_, encoding_, errors_, partial_character_); }

 private:
  Result<Ref<Str>> decode_utf8(Thread& t, Object& bytes, bool is_final);

  Field<Str> encoding_, errors_;
  Field<> decoder_, encoder_;       // Null for UTF-8.
  Field<Bytes> partial_character_;  // Of UTF-8, held back from the last piece; or null.
  NewlineFilter filter_;
  Newline newline_ = Newline::Translated;
  bool reads_ = false, writes_ = false;
};

// What encoding="locale" means.
Result<Ref<Str>> locale_encoding(Thread& t);

}  // namespace imugi::io
