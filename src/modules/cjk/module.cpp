// _cjk: the East Asian codecs. lib/_multibytecodec.py builds the incremental and stream classes on them.
#include <bit>

#include "bind/bind.h"
#include "modules/cjk/schemes.h"

namespace imugi::cjk {
namespace {

using enum CharsetId;

// shifting.cpp names the sets of ISO 2022.
constexpr Encoding kEncodings[] = {
    {"euc_kr", "kr", &kStateless, EucKr},
    {"cp949", "kr", &kStateless, Cp949},
    {"johab", "kr", &kStateless, Johab},
    {"gb2312", "cn", &kStateless, Gb2312},
    {"gbk", "cn", &kStateless, Gbk},
    {"gb18030", "cn", &kStateless, Gb18030},
    {"hz", "cn", &kHz, Gb2312},
    {"big5", "tw", &kStateless, Big5},
    {"cp950", "tw", &kStateless, Cp950},
    {"big5hkscs", "hk", &kStateless, Big5Hkscs},
    {"shift_jis", "jp", &kStateless, ShiftJis},
    {"cp932", "jp", &kStateless, Cp932},
    {"shift_jis_2004", "jp", &kStateless, ShiftJis2004},
    {"shift_jisx0213", "jp", &kStateless, ShiftJisX0213},
    {"euc_jp", "jp", &kStateless, EucJp},
    {"euc_jis_2004", "jp", &kStateless, EucJis2004},
    {"euc_jisx0213", "jp", &kStateless, EucJisX0213},
    {"iso2022_kr", "iso2022", &kIso2022, EucKr, "\xC3"},
    {"iso2022_jp", "iso2022", &kIso2022, EucJp, "\xC2J\xC0"},
    {"iso2022_jp_1", "iso2022", &kIso2022, EucJp, "\xC2\xC4J\xC0"},
    {"iso2022_jp_2", "iso2022", &kIso2022, EucJp, "\xC2\xC4\xC3\xC1\xC0JAF"},
    {"iso2022_jp_3", "iso2022", &kIso2022, EucJisX0213, "\xC2\xCF\xD0"},
    {"iso2022_jp_2004", "iso2022", &kIso2022, EucJis2004, "\xC2\xD1\xD0"},
    {"iso2022_jp_ext", "iso2022", &kIso2022, EucJp, "\xC2\xC4JI\xC0"},
};

struct Codec : Object {
  static const TypeSpec spec;
  const Encoding* encoding = nullptr;
};

constexpr char kIllegal[] = "illegal multibyte sequence";

Result<void> run_encoder(Encoder& e, const Encoding& encoding, ShiftState& state, bool final) {
  while (true) {
    Size problem = TRY(encoding.scheme->encode(e, encoding, state, final));
    if (problem <= kConverted) return {};
    Ref<Str> replacement = TRY(e.fail(e.position + problem, kIllegal));
    Encoder inner(e.t, encoding.name, *replacement, "strict");
    if (TRY(encoding.scheme->encode(inner, encoding, state, true)) != kConverted) {
      TRY(inner.fail(inner.position + 1, kIllegal));
    }
    e.out.append(TRY(inner.out.finish())->view());
  }
}

Result<Ref<Tuple>> encode_part(Thread& t, Codec& self, Str& text, std::string_view errors, uint64_t packed_state,
                               bool final) {
  const Encoding& encoding = *self.encoding;
  auto state = std::bit_cast<ShiftState>(packed_state);
  Encoder e(t, encoding.name, text, errors);
  TRY(run_encoder(e, encoding, state, final));
  if (final && encoding.scheme->unshift != nullptr) encoding.scheme->unshift(e.out, state);
  return tuple_of(t, TRY(e.out.finish()), e.position, std::bit_cast<uint64_t>(state));
}

Result<Ref<Tuple>> decode_part(Thread& t, Codec& self, const Buffer& bytes, std::string_view errors,
                               uint64_t packed_state, bool final) {
  const Encoding& encoding = *self.encoding;
  auto state = std::bit_cast<ShiftState>(packed_state);
  Decoder d(t, encoding.name, bytes.view(), errors, final);
  while (true) {
    Size problem = TRY(encoding.scheme->decode(d, encoding, state));
    if (problem == kConverted || (problem == kNeedsMore && !final)) break;
    TRY(problem == kNeedsMore ? d.fail(d.remaining(), "incomplete multibyte sequence") : d.fail(problem, kIllegal));
  }
  Decoded result = TRY(d.finish());
  return tuple_of(t, std::move(result.text), result.consumed, std::bit_cast<uint64_t>(state));
}

uint64_t encoder_start(Thread&, Codec& self) { return std::bit_cast<uint64_t>(self.encoding->scheme->encoder_start); }
uint64_t decoder_start(Thread&, Codec& self) { return std::bit_cast<uint64_t>(self.encoding->scheme->decoder_start); }

Result<Ref<Tuple>> encode_all(Thread& t, Codec& self, Object& input, std::optional<std::string_view> errors) {
  Ref<Str> text = is<Str>(input) ? retain(input.as<Str>()) : TRY(str(t, input));
  return Tuple::from_items(
      t, TRY(encode_part(t, self, *text, errors.value_or("strict"), encoder_start(t, self), true))->span().first(2));
}

Result<Ref<Tuple>> decode_all(Thread& t, Codec& self, const Buffer& input, std::optional<std::string_view> errors) {
  return Tuple::from_items(
      t, TRY(decode_part(t, self, input, errors.value_or("strict"), decoder_start(t, self), true))->span().first(2));
}

constexpr Method kCodecMethods[] = {
    method<encode_all>("encode($self, /, input, errors=None)", "The bytes, and how many characters they stand for."),
    method<decode_all>("decode($self, /, input, errors=None)", "The text, and how many bytes it came from."),
    method<encode_part>("_encode_part($self, text, errors, state, final, /)"),
    method<decode_part>("_decode_part($self, data, errors, state, final, /)"),
};
constexpr Accessor kCodecAccessors[] = {getter<encoder_start>("_encoder_start"),
                                        getter<decoder_start>("_decoder_start")};
constinit const TypeSpec Codec::spec = {
    .name = "_multibytecodec.MultibyteCodec",
    .layout = layout_of<Codec>(),
    .methods = kCodecMethods,
    .accessors = kCodecAccessors,
};

Result<Ref<Codec>> find_codec(Thread& t, std::string_view region, Object& name) {
  if (!is<Str>(name)) return t.raise(exc::TypeError, "encoding name must be a string.");
  for (const Encoding& encoding : kEncodings) {
    if (encoding.region != region || !name.as<Str>().equals(encoding.name)) continue;
    TRY(Charset::open(t, encoding.charset));
    Ref<Codec> codec = TRY(allocate<Codec>(t));
    codec->encoding = &encoding;
    return codec;
  }
  return t.raise(exc::LookupError, "no such codec is supported.");
}

constexpr Method kCjkFunctions[] = {function<find_codec>("find_codec(region, name, /)")};

Result<void> set_up_cjk(Thread& t, Module& module) { return module.add_types(t, {&Codec::spec}); }

}  // namespace
}  // namespace imugi::cjk

namespace imugi {
extern constinit const ModuleSpec kCjkModule = {"_cjk", cjk::kCjkFunctions, cjk::set_up_cjk};
}
