// re.Match: the groups of one match, as text and as spans.
#include "modules/sre/objects.h"
#include "types/generic_alias.h"

namespace imugi::sre {
namespace {

Result<Size> group_number(Thread& t, Match& self, Object& key) {
  Object* number = has_index(key) ? &key : TRY(self.pattern->group_numbers->get(t, key));
  Size group = number != nullptr ? TRY(to_clamped_size(t, *number)) : -1;
  if (group < 0 || group > self.pattern->group_count) return t.raise(exc::IndexError, "no such group");
  return group;
}

Result<Ref<>> group_text(Thread& t, Match& self, Size group, Object& fallback) {
  auto [start, end] = self.spans[group];
  if (start < 0) return retain(fallback);
  if (is<Str>(*self.string)) return Str::substring(t, self.string->as<Str>(), std::min(start, end), end);
  return TRY(Subject::of(t, *self.string)).slice(t, start, end);
}

Result<Ref<>> match_get_item(Thread& t, Match& self, Object& key) {
  return group_text(t, self, TRY(group_number(t, self, key)), *t.singletons.none);
}

Result<Ref<>> match_group(Thread& t, Match& self, const Args& args) {
  if (args.keywords != nullptr) TRY(refuse_keywords(t, "Match.group", args));
  if (args.count == 0) return group_text(t, self, 0, *t.singletons.none);
  if (args.count == 1) return match_get_item(t, self, args[0]);
  Ref<Tuple> texts = TRY(Tuple::make(t, args.count));
  for (Size i = 0; i < args.count; ++i) texts->init(i, TRY(match_get_item(t, self, args[i])));
  return texts;
}

Result<Ref<Tuple>> match_groups(Thread& t, Match& self, Object& fallback) {
  Ref<Tuple> texts = TRY(Tuple::make(t, self.pattern->group_count));
  for (Size i = 0; i < texts->size; ++i) texts->init(i, TRY(group_text(t, self, i + 1, fallback)));
  return texts;
}

Result<Ref<Dict>> match_named_groups(Thread& t, Match& self, Object& fallback) {
  Ref<Dict> texts = TRY(Dict::make(t));
  for (Size i = 0; DictEntry* entry = self.pattern->group_numbers->next(i);) {
    Ref<> name = retain(entry->key);
    TRY(texts->set(t, *name, TRY(group_text(t, self, TRY(group_number(t, self, *name)), fallback))));
  }
  return texts;
}

Result<Matcher::Span> chosen_span(Thread& t, Match& self, const char* method, const Args& args) {
  if (args.keywords != nullptr) TRY(refuse_keywords(t, method, args));
  if (args.count > 1) TRY(check_argument_count(t, method, args.count, 0, 1));
  return self.spans[args.count == 0 ? 0 : TRY(group_number(t, self, args[0]))];
}

// These take raw arguments, which spares filling in the default on every call.
Result<Size> match_start(Thread& t, Match& self, const Args& args) {
  return TRY(chosen_span(t, self, "start", args)).start;
}
Result<Size> match_end(Thread& t, Match& self, const Args& args) { return TRY(chosen_span(t, self, "end", args)).end; }
Result<Ref<Tuple>> match_span(Thread& t, Match& self, const Args& args) {
  Matcher::Span span = TRY(chosen_span(t, self, "span", args));
  return tuple_of(t, span.start, span.end);
}

Result<Ref<Tuple>> match_all_spans(Thread& t, Match& self) {
  Ref<Tuple> spans = TRY(Tuple::make(t, self.pattern->group_count + 1));
  for (Size i = 0; i < spans->size; ++i) spans->init(i, TRY(tuple_of(t, self.spans[i].start, self.spans[i].end)));
  return spans;
}

Result<Ref<>> match_expand(Thread& t, Match& self, Object& text) {
  return call(t, *TRY(import_attribute(t, "re", "_expand")), self.pattern, self, text);
}

std::optional<Size> match_last_group(Thread&, Match& self) {
  return self.last_group >= 0 ? std::optional(self.last_group) : std::nullopt;
}

Object* match_last_name(Thread&, Match& self) {
  Tuple& names = *self.pattern->group_names;
  return self.last_group >= 0 && self.last_group < names.size ? &names[self.last_group] : nullptr;
}

Result<Ref<Str>> match_repr(Thread& t, Match& self) {
  Ref<Str> text = TRY(repr(t, *TRY(group_text(t, self, 0, *t.singletons.none))));
  return Str::format(t, "<{} object; span=({}, {}), match={}>", *self.type, self.spans[0].start, self.spans[0].end,
                     *TRY(Str::substring(t, *text, 0, std::min<Size>(text->size, 50))));
}

Match& match_itself(Thread&, Match& self, Object&) { return self; }

constexpr Method kMatchMethods[] = {
    method<match_group>("group($self, /, *groups)", "Return the text of the match, of one group, or of several."),
    method<match_start>("start($self, group=0, /)"),
    method<match_end>("end($self, group=0, /)"),
    method<match_span>("span($self, group=0, /)"),
    method<match_groups>("groups($self, /, default=None)"),
    method<match_named_groups>("groupdict($self, /, default=None)"),
    method<match_expand>("expand($self, /, template)"),
    method<return_self>("__copy__($self, /)"),
    method<match_itself>("__deepcopy__($self, memo, /)"),
    kClassGetItem,
};

constexpr Accessor kMatchAccessors[] = {
    member<&Match::string>("string"), member<&Match::pattern>("re"),         member<&Match::start>("pos"),
    member<&Match::end>("endpos"),    getter<match_last_group>("lastindex"), getter<match_last_name>("lastgroup"),
    getter<match_all_spans>("regs"),
};

void match_slots(Slots& s) {
  s.repr = slot<match_repr>;
  s.get_item = slot<match_get_item>;
}

}  // namespace

constinit const TypeSpec Match::spec = {
    .name = "re.Match",
    .layout = layout_of<Match>(),
    .slots = match_slots,
    .methods = kMatchMethods,
    .accessors = kMatchAccessors,
    .doc = "Where a pattern and its groups matched.",
};

}  // namespace imugi::sre
