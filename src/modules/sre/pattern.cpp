// re.Pattern, its scanner, and the _sre module.
#include "base/ascii.h"
#include "base/unicode.h"
#include "modules/sre/objects.h"
#include "object/vector.h"
#include "types/dict/proxy.h"
#include "types/generic_alias.h"
#include "types/iterators.h"

namespace imugi {
namespace sre {
namespace {

struct PatternScanner : Object {
  static const TypeSpec spec;
  Field<Pattern> pattern;
  std::optional<Search> search;  // Empty once a match has failed.
  bool is_running = false;

  void traverse(Visitor& visit) {
    visit(pattern);
    if (search) visit(search->subject.object, search->subject.buffer.owner);
  }
  void clear() {
    search.reset();
    pattern = nullptr;
  }
};

template <Mode kMode>
Result<Ref<>> scanner_next(Thread& t, PatternScanner& self) {
  if (self.is_running) return t.raise(exc::ValueError, "regular expression scanner already executing");
  if (!self.search) return t.none();
  self.is_running = true;  // A signal handler may run meanwhile.
  Result<bool> found = self.search->next(t, kMode);
  self.is_running = false;
  if (TRY(found)) return self.search->make_match(t);
  self.search.reset();
  return t.none();
}

constexpr Method kScannerMethods[] = {
    method<scanner_next<Mode::Prefix>>("match($self, /)"),
    method<scanner_next<Mode::Search>>("search($self, /)"),
};
constexpr Accessor kScannerAccessors[] = {member<&PatternScanner::pattern>("pattern")};

constinit const TypeSpec PatternScanner::spec = {
    .name = "_sre.SRE_Scanner",
    .layout = layout_of<PatternScanner>(),
    .methods = kScannerMethods,
    .accessors = kScannerAccessors,
};

Result<Ref<>> pattern_scanner(Thread& t, Pattern& self, Object& string, Size start, Size end) {
  Subject subject = TRY(Search::subject_for(t, self, string));
  auto scanner = TRY(allocate<PatternScanner>(t));
  scanner->pattern = retain(self);
  scanner->search.emplace(t, self, std::move(subject), start, end);
  return scanner;
}

Result<Ref<>> pattern_iterate(Thread& t, Pattern& self, Object& string, Size start, Size end) {
  Ref<> search = TRY(get_attribute(t, *TRY(pattern_scanner(t, self, string, start, end)), "search"));
  return make_callable_iterator(t, *search, *t.singletons.none);
}

// The bounds are optional only so that leaving them out costs nothing.
template <Mode kMode>
Result<Ref<>> pattern_match(Thread& t, Pattern& self, Object& string, Object* start, Object* end) {
  Size from = start != nullptr ? TRY(to_size(t, *start)) : 0, to = end != nullptr ? TRY(to_size(t, *end)) : kMaxSize;
  Search search(t, self, TRY(Search::subject_for(t, self, string)), from, to);
  return TRY(search.next(t, kMode)) ? search.make_match(t) : t.none();
}

Result<Ref<List>> pattern_find_all(Thread& t, Pattern& self, Object& string, Size start, Size end) {
  Search search(t, self, TRY(Search::subject_for(t, self, string)), start, end);
  Ref<List> found = TRY(List::make(t));
  while (TRY(search.next(t))) {
    Ref<> item =
        self.group_count <= 1 ? TRY(search.text_of(t, self.group_count)) : TRY(Tuple::make(t, self.group_count));
    for (Size i = 0; self.group_count > 1 && i < self.group_count; ++i)
      item->as<Tuple>().init(i, TRY(search.text_of(t, i + 1)));
    TRY(found->append(t, std::move(item)));
  }
  return found;
}

Result<Ref<List>> pattern_split(Thread& t, Pattern& self, Object& string, Size limit) {
  Search search(t, self, TRY(Search::subject_for(t, self, string)));
  Ref<List> pieces = TRY(List::make(t));
  Size start = 0;
  for (Size count = 0; (limit == 0 || count < limit) && TRY(search.next(t)); ++count) {
    TRY(pieces->append(t, TRY(search.subject.slice(t, start, search.span(0).start))));
    for (Size group = 1; group <= self.group_count; ++group) {
      TRY(pieces->append(t, search.span(group).start < 0 ? t.none() : TRY(search.text_of(t, group))));
    }
    start = search.span(0).end;
  }
  TRY(pieces->append(t, TRY(search.subject.slice(t, start, search.subject.size))));
  return pieces;
}

template <bool kWithCount>
Result<Ref<>> pattern_substitute(Thread& t, Pattern& self, Object& replacement, Object& string, Size limit) {
  Size count = 0;
  Ref<> result = TRY(substitute(t, self, replacement, string, limit, count));
  if (kWithCount) return tuple_of(t, result, count);
  return result;
}

Result<Ref<Str>> pattern_repr(Thread& t, Pattern& self) {
  constexpr const char* kFlagNames[] = {"TEMPLATE", "IGNORECASE", "LOCALE", "MULTILINE", "DOTALL",
                                        "UNICODE",  "VERBOSE",    "DEBUG",  "ASCII"};
  constexpr unsigned kLocale = 4, kUnicode = 32, kAscii = 256;
  auto flags = static_cast<unsigned>(self.flags);
  if (is<Str>(*self.source) && (flags & (kLocale | kUnicode | kAscii)) == kUnicode) flags &= ~kUnicode;  // Implied.

  StrBuilder text(t);
  text.append_ascii("re.compile(");
  Ref<Str> source = TRY(repr(t, *self.source));
  text.append(*source, 0, std::min<Size>(source->size, 200));
  const char* separator = ", ";
  for (size_t bit = 0; bit < std::size(kFlagNames); ++bit) {
    if ((flags >> bit & 1) != 0)
      text.append(*TRY(Str::format(t, "{}re.{}", std::exchange(separator, "|"), kFlagNames[bit])));
  }
  if (unsigned unknown = flags & -(kAscii << 1)) text.append(*TRY(Str::format(t, "{}0x{:x}", separator, unknown)));
  text.append(')');
  return text.finish();
}

// The type comes before the source so that a str is never compared with bytes, which may warn.
Result<Ref<Tuple>> pattern_essence(Thread& t, Pattern& self) {
  return tuple_of(t, self.flags, is<Str>(*self.source), self.code, self.source);
}

Result<Hash> pattern_hash(Thread& t, Pattern& self) {
  Hash combined = TRY(hash(t, *self.source)) ^ self.flags;
  return combined == -1 ? -2 : combined;
}

Result<Ref<>> pattern_compare(Thread& t, Pattern& self, Object& other, CompareOp op) {
  if (!is<Pattern>(other) || (op != CompareOp::Equal && op != CompareOp::NotEqual)) return t.not_implemented();
  Ref<Tuple> essence = TRY(pattern_essence(t, self));
  return compare(t, *essence, *TRY(pattern_essence(t, other.as<Pattern>())), op);
}

Result<Ref<>> pattern_group_index(Thread& t, Pattern& self) {
  return self.group_numbers->size == 0 ? Dict::make(t) : make_mapping_proxy(t, *self.group_numbers);
}

Pattern& pattern_itself(Thread&, Pattern& self, Object&) { return self; }

constexpr Method kPatternMethods[] = {
    method<pattern_match<Mode::Prefix>>("match($self, /, string, pos=?, endpos=?)", "Match at the start of a string."),
    method<pattern_match<Mode::Whole>>("fullmatch($self, /, string, pos=?, endpos=?)", "Match all of a string."),
    method<pattern_match<Mode::Search>>("search($self, /, string, pos=?, endpos=?)", "Find the first match."),
    method<pattern_substitute<false>>("sub($self, /, repl, string, count=0)", "Replace the matches."),
    method<pattern_substitute<true>>("subn($self, /, repl, string, count=0)", "Replace the matches, and count them."),
    method<pattern_find_all>("findall($self, /, string, pos=0, endpos=sys.maxsize)", "List the text of each match."),
    method<pattern_iterate>("finditer($self, /, string, pos=0, endpos=sys.maxsize)", "Iterate over the matches."),
    method<pattern_split>("split($self, /, string, maxsplit=0)", "Cut a string at each match."),
    method<pattern_scanner>("scanner($self, /, string, pos=0, endpos=sys.maxsize)"),
    method<return_self>("__copy__($self, /)"),
    method<pattern_itself>("__deepcopy__($self, memo, /)"),
    kClassGetItem,
};

constexpr Accessor kPatternAccessors[] = {
    member<&Pattern::source>("pattern"),
    member<&Pattern::flags>("flags"),
    member<&Pattern::group_count>("groups"),
    getter<pattern_group_index>("groupindex"),
};

void pattern_slots(Slots& s) {
  s.repr = slot<pattern_repr>;
  s.hash = slot<pattern_hash>;
  s.compare = slot<pattern_compare>;
}

Result<Ref<Pattern>> compile_pattern(Thread& t, Object& source, int flags, List& code, Size group_count,
                                     Dict& group_numbers, Tuple& group_names) {
  auto pattern = TRY(allocate<Pattern>(t));
  Vector<Word> words;
  for (Object* item : code.span()) {
    if (!is<Int>(*item)) return t.raise(exc::TypeError, "an integer is required");
    uint64_t word = item->as<Int>().to_uint64().value_or(UINT64_MAX);
    if (word > UINT32_MAX) return t.raise(exc::OverflowError, "regular expression code size limit exceeded");
    TRY(words.push(t, word));
  }
  pattern->code = TRY(Bytes::make(t, {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)}));
  if (!t.is_none(source)) TRY(Subject::of(t, source));

  auto groups = static_cast<uint32_t>(std::min<size_t>(group_count, UINT32_MAX));
  constexpr size_t kScratchPerWord = 256;
  Heap::Reservation scratch;
  TRY(t.reserve(scratch, kScratchPerWord * words.size()));
  auto translated = translate({words.begin(), words.end()}, groups, t.state<ClassPool>(), t.stack_limit);
  if (Refusal* refusal = std::get_if<Refusal>(&translated)) {
    if (*refusal == Refusal::TooDeep) return Recursion::overflow(t, " while compiling a regular expression");
    return t.raise(exc::RuntimeError, "invalid SRE code");
  }
  pattern->program = std::get<Program>(std::move(translated));
  TRY(t.reserve(pattern->program_memory, pattern->program.memory_size() + pattern->code->size));
  pattern->source = retain(source);
  pattern->flags = flags;
  pattern->group_count = group_count;
  pattern->group_numbers = retain(group_numbers);
  pattern->group_names = retain(group_names);
  return pattern;
}

bool is_code_point(int c) { return static_cast<char32_t>(c) <= unicode::kMaxCodePoint; }
size_t code_size(Thread&) { return sizeof(Word); }
bool has_ascii_case(Thread&, int c) { return ascii::is_alpha(c); }
int ascii_lower_case(Thread&, int c) { return ascii::to_lower(c); }
int unicode_lower_case(Thread&, int c) { return is_code_point(c) ? unicode::to_lower(c) : c; }
bool has_unicode_case(Thread&, int c) {
  return is_code_point(c) &&
         (unicode::to_lower(c) != static_cast<char32_t>(c) || unicode::to_upper(c) != static_cast<char32_t>(c));
}

constexpr Method kSreFunctions[] = {
    function<compile_pattern>("compile($module, /, pattern, flags, code, groups, groupindex, indexgroup)"),
    function<code_size>("getcodesize($module, /)"),
    function<has_ascii_case>("ascii_iscased($module, character, /)"),
    function<has_unicode_case>("unicode_iscased($module, character, /)"),
    function<ascii_lower_case>("ascii_tolower($module, character, /)"),
    function<unicode_lower_case>("unicode_tolower($module, character, /)"),
};

constexpr Module::IntConstant kSreConstants[] = {
    {"MAGIC", kMagic}, {"CODESIZE", sizeof(Word)}, {"MAXREPEAT", kMaxRepeat}, {"MAXGROUPS", kMaxGroups}};

Result<void> set_up_sre(Thread& t, Module& module) { return module.add_constants(t, kSreConstants); }

}  // namespace

constinit const TypeSpec Pattern::spec = {
    .name = "re.Pattern",
    .layout = layout_of<Pattern>(),
    .slots = pattern_slots,
    .methods = kPatternMethods,
    .accessors = kPatternAccessors,
    .doc = "A compiled regular expression.",
};

}  // namespace sre

extern constinit const ModuleSpec kSreModule = {"_sre", sre::kSreFunctions, sre::set_up_sre};

}  // namespace imugi
