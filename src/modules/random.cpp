// _random: Matsumoto and Nishimura's MT19937. std::mt19937 gives neither their seeding by array nor its state.

#include <unistd.h>

#include <cerrno>

#include "object/vector.h"
#include "types/int/arithmetic.h"
#include "types/sequence.h"

namespace imugi {
namespace {

struct Twister : Object {
  static const TypeSpec spec;
  static constexpr int kWords = 624, kLag = 397;
  uint32_t words[kWords] = {};
  int position = kWords;

  void twist() {
    auto step = [&](int i, int next, int lagged) {
      uint32_t joined = (words[i] & 0x80000000) | (words[next] & 0x7fffffff);
      words[i] = words[lagged] ^ (joined >> 1) ^ (-(joined & 1) & 0x9908b0df);
    };
    for (int i = 0; i < kWords - kLag; ++i) step(i, i + 1, i + kLag);
    for (int i = kWords - kLag; i < kWords - 1; ++i) step(i, i + 1, i + kLag - kWords);
    step(kWords - 1, 0, kLag - 1);
    position = 0;
  }

  uint32_t next() {
    if (position == kWords) twist();
    uint32_t y = words[position++];
    y ^= y >> 11;
    y ^= (y << 7) & 0x9d2c5680;
    y ^= (y << 15) & 0xefc60000;
    return y ^ (y >> 18);
  }

  void seed(const uint32_t* key, Size key_size) {
    auto spread = [&](int i) { return words[i - 1] ^ (words[i - 1] >> 30); };
    words[0] = 19650218;
    for (int i = 1; i < kWords; ++i) words[i] = 1812433253 * spread(i) + i;
    int i = 1;
    auto advance = [&] {
      if (++i == kWords) words[0] = words[kWords - 1], i = 1;
    };
    for (Size k = 0; k < std::max<Size>(kWords, key_size); ++k, advance()) {
      words[i] = (words[i] ^ spread(i) * 1664525) + key[k % key_size] + k % key_size;
    }
    for (int k = 1; k < kWords; ++k, advance()) words[i] = (words[i] ^ spread(i) * 1566083941) - i;
    words[0] = 0x80000000;
    position = kWords;
  }
};

std::span<uint8_t> bytes_of_words(Vector<uint32_t>& words) {
  return {reinterpret_cast<uint8_t*>(words.data()), words.size() * sizeof(uint32_t)};
}

Result<void> seed_twister(Thread& t, Twister& self, Object& seed) {
  Vector<uint32_t> key;
  if (t.is_none(seed)) {
    TRY(key.resize(t, 64));  // The most that one call yields without fail.
    if (getentropy(key.data(), bytes_of_words(key).size()) != 0) return t.raise_os_error(errno);
  } else {
    Ref<Int> number = is<Int>(seed) ? retain(seed.as<Int>()) : TRY(Int::make_unsigned(t, TRY(hash(t, seed))));
    TRY(key.resize(t, std::max<Size>(static_cast<Size>(bit_length(*number) + 31) / 32, 1)));
    digits::to_bytes(bytes_of_words(key), {digits_of(*number)}, true, false);
  }
  self.seed(key.data(), key.size());
  return {};
}

Result<void> initialize_twister(Thread& t, Twister& self, const Args& args) {
  TRY(refuse_keywords_unless_subclassed(t, *self.type, t.type(Twister::spec), args));
  if (args.count > 1) return t.raise(exc::TypeError, "Random() requires 0 or 1 argument");
  return seed_twister(t, self, args.count == 1 ? args[0] : *t.singletons.none);
}

double random_fraction(Thread&, Twister& self) {
  uint64_t high = self.next() >> 5;
  return static_cast<double>(static_cast<int64_t>(high << 26 | self.next() >> 6)) * 0x1p-53;
}

IntResult random_bits(Thread& t, Twister& self, int count) {
  if (count < 0) return t.raise(exc::ValueError, "number of bits must be non-negative");
  if (count <= 32) return Int::make(t, count == 0 ? 0 : self.next() >> (32 - count));
  Vector<uint32_t> words;
  TRY(words.resize(t, (count - 1) / 32 + 1));
  for (uint32_t& word : words) word = self.next();
  words.back() >>= -count & 31;
  return int_from_bytes(t, bytes_of_words(words), true, false);
}

Result<Ref<Tuple>> twister_state(Thread& t, Twister& self) {
  Ref<Tuple> state = TRY(Tuple::make(t, Twister::kWords + 1));
  for (int i = 0; i < state->size; ++i)
    state->init(i, TRY(Int::make(t, i < Twister::kWords ? self.words[i] : self.position)));
  return state;
}

Result<void> set_twister_state(Thread& t, Twister& self, Object& given) {
  if (!is<Tuple>(given)) return t.raise(exc::TypeError, "state vector must be a tuple");
  Tuple& state = given.as<Tuple>();
  if (state.size != Twister::kWords + 1) return t.raise(exc::ValueError, "state vector is the wrong size");
  uint32_t words[Twister::kWords];
  for (int i = 0; i < Twister::kWords; ++i) {
    if (!is<Int>(state[i])) return t.raise(exc::TypeError, "an integer is required");
    words[i] = TRY(convert_uint64(t, state[i]));
  }
  int64_t position = TRY(to_int64(t, state[Twister::kWords]));
  if (position < 0 || position > Twister::kWords) return t.raise(exc::ValueError, "invalid state");
  std::copy_n(words, Twister::kWords, self.words);
  self.position = static_cast<int>(position);
  return {};
}

constexpr Method kTwisterMethods[] = {
    method<random_fraction>("random($self, /)"),
    method<random_bits>("getrandbits($self, k, /)"),
    method<seed_twister>("seed($self, n=None, /)"),
    method<twister_state>("getstate($self, /)"),
    method<set_twister_state>("setstate($self, state, /)"),
};

constinit const TypeSpec Twister::spec = {
    .name = "_random.Random",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Twister>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Twister>;
          s.init = slot<initialize_twister>;
        },
    .methods = kTwisterMethods,
};

Result<void> set_up_random(Thread& t, Module& module) { return module.add_types(t, {&Twister::spec}); }

}  // namespace

extern constinit const ModuleSpec kRandomModule = {"_random", {}, set_up_random};

}  // namespace imugi
