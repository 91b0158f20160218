// _md5, _sha1, _sha256, _sha512, _sha3 and _blake2, on which hashlib stands.

#include <algorithm>
#include <string>

#include "bind/bind.h"
#include "modules/hashes/digest.h"
#include "types/bytes/bytes.h"

namespace imugi {
namespace {

using Family = Digest::Family;

struct Hasher : Object {
  std::optional<Digest> digest;
  const char* name = nullptr;
};

struct Algorithm {
  const char* type_name;
  const char* name;
  Family family;
  size_t size;
};

Result<void> update_hasher(Thread& t, Hasher& self, Object& data) {
  if (is<Str>(data)) return t.raise(exc::TypeError, "Strings must be encoded before hashing");
  if (!has_buffer(data)) return t.raise(exc::TypeError, "object supporting the buffer API required");
  Buffer buffer = TRY(get_buffer(t, data));
  constexpr Size kBetweenPolls = 1 << 16;
  for (Size done = 0; done < buffer.size; done += kBetweenPolls) {
    Size size = std::min(kBetweenPolls, buffer.size - done);
    TRY(t.charge(size / 64));
    self.digest->update({buffer.data + done, static_cast<size_t>(size)});
  }
  return {};
}

Result<Ref<Hasher>> start_hasher(Thread& t, Type& type, const char* name, const Digest& digest, Object* data) {
  Ref<Hasher> hasher = TRY(allocate<Hasher>(t, type));
  hasher->digest = digest;
  hasher->name = name;
  if (data != nullptr) TRY(update_hasher(t, *hasher, *data));
  return hasher;
}

Result<Ref<Bytes>> digest_of_size(Thread& t, Hasher& self, Size size) {
  if (size < 0) return t.raise(exc::ValueError, "value must be positive");
  if (size >= 1 << 29) return t.raise(exc::ValueError, "length is too large");
  Ref<Bytes> result = TRY(Bytes::uninitialized(t, size));
  self.digest->finish({result->data, static_cast<size_t>(size)});
  return result;
}

Result<Ref<Str>> hex_digest_of_size(Thread& t, Hasher& self, Size size) {
  return bytes_to_hex(t, TRY(digest_of_size(t, self, size))->view(), nullptr, 0);
}
Size hasher_size(Thread&, Hasher& self) {
  return self.digest->family() == Family::Shake ? 0 : static_cast<Size>(self.digest->size());
}
size_t hasher_block_size(Thread&, Hasher& self) { return self.digest->block_size(); }
size_t sponge_rate(Thread&, Hasher& self) { return 8 * self.digest->block_size(); }
size_t sponge_capacity(Thread&, Hasher& self) { return 16 * self.digest->size(); }
Result<Ref<Bytes>> sponge_suffix(Thread& t, Hasher& self) {
  return Bytes::from_byte(t, self.digest->family() == Family::Shake ? 0x1F : 0x06);
}
Result<Ref<Bytes>> hasher_digest(Thread& t, Hasher& self) { return digest_of_size(t, self, hasher_size(t, self)); }
Result<Ref<Str>> hasher_hex_digest(Thread& t, Hasher& self) {
  return hex_digest_of_size(t, self, hasher_size(t, self));
}
Result<Ref<Hasher>> copy_hasher(Thread& t, Hasher& self) {
  return start_hasher(t, *self.type, self.name, *self.digest, nullptr);
}

constexpr Method kHasherMethods[] = {method<update_hasher>("update($self, data, /)"),
                                     method<copy_hasher>("copy($self, /)"), method<hasher_digest>("digest($self, /)"),
                                     method<hasher_hex_digest>("hexdigest($self, /)")};
constexpr Method kShakeMethods[] = {kHasherMethods[0], kHasherMethods[1],
                                    method<digest_of_size>("digest($self, length, /)"),
                                    method<hex_digest_of_size>("hexdigest($self, length, /)")};
constexpr Accessor kHasherAccessors[] = {member<&Hasher::name>("name"), getter<hasher_size>("digest_size"),
                                         getter<hasher_block_size>("block_size")};
constexpr Accessor kSpongeAccessors[] = {kHasherAccessors[0],
                                         kHasherAccessors[1],
                                         kHasherAccessors[2],
                                         getter<sponge_rate>("_rate_bits"),
                                         getter<sponge_capacity>("_capacity_bits"),
                                         getter<sponge_suffix>("_suffix")};

// --- MD5, SHA-1 and SHA-2, which module functions make ---

constexpr Algorithm kMd5 = {"_md5.md5", "md5", Family::Md5, 16}, kSha1 = {"_sha1.sha1", "sha1", Family::Sha1, 20};
constexpr Algorithm kSha224 = {"_sha256.sha224", "sha224", Family::Sha256, 28},
                    kSha256 = {"_sha256.sha256", "sha256", Family::Sha256, 32};
constexpr Algorithm kSha384 = {"_sha512.sha384", "sha384", Family::Sha512, 48},
                    kSha512 = {"_sha512.sha512", "sha512", Family::Sha512, 64};

template <const Algorithm& kAlgorithm>
constexpr TypeSpec kPlainHasherSpec = {.name = kAlgorithm.type_name,
                                       .layout = layout_of<Hasher>(),
                                       .methods = kHasherMethods,
                                       .accessors = kHasherAccessors};

template <const Algorithm& kAlgorithm>
Result<Ref<Hasher>> make_hasher_of(Thread& t, Type& type, Object* data, bool) {
  return start_hasher(t, type, kAlgorithm.name, Digest(kAlgorithm.family, kAlgorithm.size), data);
}

template <const Algorithm& kAlgorithm>
Result<Ref<Hasher>> make_hasher(Thread& t, Object* data, bool for_security) {
  return make_hasher_of<kAlgorithm>(t, t.type(kPlainHasherSpec<kAlgorithm>), data, for_security);
}

constexpr Method kMd5Functions[] = {
    function<make_hasher<kMd5>>("md5($module, /, string=b'', *, usedforsecurity=True)")};
constexpr Method kSha1Functions[] = {
    function<make_hasher<kSha1>>("sha1($module, /, string=b'', *, usedforsecurity=True)")};
constexpr Method kSha256Functions[] = {
    function<make_hasher<kSha224>>("sha224($module, /, string=b'', *, usedforsecurity=True)"),
    function<make_hasher<kSha256>>("sha256($module, /, string=b'', *, usedforsecurity=True)")};
constexpr Method kSha512Functions[] = {
    function<make_hasher<kSha384>>("sha384($module, /, string=b'', *, usedforsecurity=True)"),
    function<make_hasher<kSha512>>("sha512($module, /, string=b'', *, usedforsecurity=True)")};

// --- SHA-3 ---

constexpr Algorithm kSha3224 = {"_sha3.sha3_224", "sha3_224", Family::Sha3, 28},
                    kSha3256 = {"_sha3.sha3_256", "sha3_256", Family::Sha3, 32};
constexpr Algorithm kSha3384 = {"_sha3.sha3_384", "sha3_384", Family::Sha3, 48},
                    kSha3512 = {"_sha3.sha3_512", "sha3_512", Family::Sha3, 64};
constexpr Algorithm kShake128 = {"_sha3.shake_128", "shake_128", Family::Shake, 16},
                    kShake256 = {"_sha3.shake_256", "shake_256", Family::Shake, 32};

template <const Algorithm& kAlgorithm>
void sponge_slots(Slots& s) {
  s.construct = constructor<make_hasher_of<kAlgorithm>, "sha3(data=b'', /, *, usedforsecurity=True)">;
}

template <const Algorithm& kAlgorithm>
constexpr TypeSpec kSpongeSpec = {.name = kAlgorithm.type_name,
                                  .layout = layout_of<Hasher>(),
                                  .slots = sponge_slots<kAlgorithm>,
                                  .methods = kAlgorithm.family == Family::Shake ? kShakeMethods : kHasherMethods,
                                  .accessors = kSpongeAccessors};

Result<void> set_up_sha3(Thread& t, Module& module) {
  return module.add_types(t, {&kSpongeSpec<kSha3224>, &kSpongeSpec<kSha3256>, &kSpongeSpec<kSha3384>,
                              &kSpongeSpec<kSha3512>, &kSpongeSpec<kShake128>, &kSpongeSpec<kShake256>});
}

// --- BLAKE2, whose limits all follow from the size of its state ---

struct TreeNumber {
  uint64_t value;
  static Result<TreeNumber> convert(Thread& t, Object& argument, Where) {
    if (is<Int>(argument) && argument.as<Int>().is_negative())
      return t.raise(exc::ValueError, "value must be positive");
    return TreeNumber{TRY(convert_uint64(t, argument))};
  }
};

template <int kSize>
Result<Ref<Hasher>> make_blake(Thread& t, Type& type, Object* data, int size, const Buffer& key, const Buffer& salt,
                               const Buffer& person, int fanout, int depth, TreeNumber leaf_size,
                               TreeNumber node_offset, int node_depth, int inner_size, bool last_node, bool) {
  if (size < 1 || size > kSize) return t.raise(exc::ValueError, "digest_size must be between 1 and {} bytes", kSize);
  if (salt.size > kSize / 4) return t.raise(exc::ValueError, "maximum salt length is {} bytes", kSize / 4);
  if (person.size > kSize / 4) return t.raise(exc::ValueError, "maximum person length is {} bytes", kSize / 4);
  if (fanout < 0 || fanout > 255) return t.raise(exc::ValueError, "fanout must be between 0 and 255");
  if (depth < 1 || depth > 255) return t.raise(exc::ValueError, "depth must be between 1 and 255");
  if (leaf_size.value > UINT32_MAX) return t.raise(exc::OverflowError, "leaf_size is too large");
  if (kSize == 32 && node_offset.value >> 48 != 0) return t.raise(exc::OverflowError, "node_offset is too large");
  if (node_depth < 0 || node_depth > 255) return t.raise(exc::ValueError, "node_depth must be between 0 and 255");
  if (inner_size < 0 || inner_size > kSize)
    return t.raise(exc::ValueError, "inner_size must be between 0 and is {}", kSize);
  if (key.size > kSize) return t.raise(exc::ValueError, "maximum key length is {} bytes", kSize);

  uint8_t parameters[kSize] = {}, *next = parameters;
  auto put = [&](uint64_t value, int bytes) {
    for (int i = 0; i < bytes; ++i) *next++ = value >> 8 * i;
  };
  put(size, 1), put(key.size, 1), put(fanout, 1), put(depth, 1), put(leaf_size.value, 4);
  put(node_offset.value, kSize == 64 ? 8 : 6), put(node_depth, 1), put(inner_size, 1);
  std::copy_n(salt.data, salt.size, parameters + kSize / 2);
  std::copy_n(person.data, person.size, parameters + 3 * kSize / 4);
  Digest digest(kSize == 64 ? Family::Blake2b : Family::Blake2s, size);
  digest.configure(parameters, {key.data, static_cast<size_t>(key.size)}, last_node);
  return start_hasher(t, type, kSize == 64 ? "blake2b" : "blake2s", digest, data);
}

template <int kSize>
constexpr Module::IntConstant kBlakeLimits[] = {
    {"SALT_SIZE", kSize / 4}, {"PERSON_SIZE", kSize / 4}, {"MAX_KEY_SIZE", kSize}, {"MAX_DIGEST_SIZE", kSize}};

template <int kSize>
Result<void> add_blake_limits(Thread& t, Type&, Dict& dict) {
  for (const auto& [name, value] : kBlakeLimits<kSize>)
    TRY(dict.set(t, Literal::from_table(name), TRY(Int::make(t, value))));
  return {};
}

#define IMUGI_BLAKE_SPEC(type_name, size)                                                                              \
  {                                                                                                                    \
    .name = "_blake2." type_name, .layout = layout_of<Hasher>(),                                                       \
    .slots =                                                                                                           \
        [](Slots& s) {                                                                                                 \
          s.construct = constructor<make_blake<size>, type_name                                                        \
                                    "(data=b'', /, *, digest_size=" #size                                              \
                                    ", key=b'', salt=b'', person=b'', fanout=1, depth=1, leaf_size=0, node_offset=0, " \
                                    "node_depth=0, inner_size=0, last_node=False, usedforsecurity=True)">;             \
        },                                                                                                             \
    .methods = kHasherMethods, .accessors = kHasherAccessors, .populate = add_blake_limits<size>                       \
  }
constinit const TypeSpec kBlake2bSpec = IMUGI_BLAKE_SPEC("blake2b", 64);
constinit const TypeSpec kBlake2sSpec = IMUGI_BLAKE_SPEC("blake2s", 32);
#undef IMUGI_BLAKE_SPEC

Result<void> set_up_blake2(Thread& t, Module& module) {
  for (const auto& [name, value] : kBlakeLimits<64>) TRY(module.add(t, std::string("BLAKE2B_") + name, value));
  for (const auto& [name, value] : kBlakeLimits<32>) TRY(module.add(t, std::string("BLAKE2S_") + name, value));
  return module.add_types(t, {&kBlake2bSpec, &kBlake2sSpec});
}

}  // namespace

extern constinit const ModuleSpec kMd5Module = {"_md5", kMd5Functions};
extern constinit const ModuleSpec kSha1Module = {"_sha1", kSha1Functions};
extern constinit const ModuleSpec kSha256Module = {"_sha256", kSha256Functions};
extern constinit const ModuleSpec kSha512Module = {"_sha512", kSha512Functions};
extern constinit const ModuleSpec kSha3Module = {"_sha3", {}, set_up_sha3};
extern constinit const ModuleSpec kBlake2Module = {"_blake2", {}, set_up_blake2};

}  // namespace imugi
