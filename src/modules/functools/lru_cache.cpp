// What functools.lru_cache wraps a function in. The order of its dict is the order of use.
#include "bind/bind.h"
#include "modules/collections/collections.h"
#include "modules/functools/functools.h"

namespace imugi {
namespace {

struct LruCache : Object {
  Field<> function, info_type;
  Field<> keyword_mark;  // Stands between the positional and keyword arguments in a key.
  Field<Dict> results;
  Field<Dict> dict;
  OldestEntry oldest;
  Size limit = -1;  // Negative for none.
  Size hits = 0, misses = 0;
  bool is_typed = false;
  WeakList weak_references;
  void edges(auto& visit) { visit(results, function, info_type, keyword_mark, dict); }
};

Result<Ref<>> make_lru_cache(Thread& t, Type& type, Object& function, Object& limit, bool is_typed, Object& info_type) {
  if (!is_callable(function)) return t.raise(exc::TypeError, "the first argument must be callable");
  if (!t.is_none(limit) && !has_index(limit)) return t.raise(exc::TypeError, "maxsize should be integer or None");
  Size most = t.is_none(limit) ? -1 : std::max<Size>(TRY(to_size(t, limit)), 0);
  auto self = TRY(allocate<LruCache>(t, type));
  self->function = retain(function);
  self->info_type = retain(info_type);
  self->results = TRY(Dict::make(t));
  self->keyword_mark = TRY(call(t, *t.types.object));
  self->limit = most;
  self->is_typed = is_typed;
  return self;
}

Result<Ref<>> cache_key(Thread& t, LruCache& self, const Args& args) {
  if (!self.is_typed && args.keywords == nullptr) {
    if (args.count == 1 && (args[0].type == t.types.str || args[0].type == t.types.integer)) return retain(args[0]);
    return Tuple::from_items(t, {args.values, args.values + args.count});
  }
  Ref<List> parts = TRY(List::from_items(t, {args.values, args.values + args.count}));
  if (args.keywords != nullptr) TRY(parts->append(t, retain(self.keyword_mark)));
  for (Size i = 0; i < args.keyword_count(); ++i) {
    TRY(parts->append(t, retain(args.keyword_name(i))));
    TRY(parts->append(t, retain(args.keyword_value(i))));
  }
  for (Size i = 0; self.is_typed && i < args.count + args.keyword_count(); ++i)
    TRY(parts->append(t, retain(args[i].type)));
  return Tuple::from_items(t, parts->span());
}

Result<Ref<>> lru_cache_call(Thread& t, LruCache& self, const Args& args) {
  if (self.limit == 0) {
    ++self.misses;
    return call_with(t, *self.function, args);
  }
  Dict& results = *self.results;
  Ref<> key = TRY(cache_key(t, self, args));
  Hash key_hash = TRY(hash(t, *key));
  if (Size position = TRY(results.position_of(t, *key, key_hash)); position >= 0) {
    ++self.hits;
    Ref<> known = retain(results.entry(position).value);
    if (self.limit > 0) TRY(results.move_to_end(t, position, true));
    self.oldest.notice_change(results);
    return known;
  }

  ++self.misses;
  Ref<> result = TRY(call_with(t, *self.function, args));
  TRY(results.set(t, *key, key_hash, retain(result)));  // The call may have stored this very key.
  self.oldest.notice_change(results);
  if (self.limit > 0 && results.size > self.limit) results.take(self.oldest.position_in(results));
  return result;
}

Result<Ref<>> lru_cache_bind(Thread& t, LruCache& self, Object* instance, Object*) {
  if (instance == nullptr || t.is_none(*instance)) return retain(self);
  return call(t, *t.types.bound_method, self, instance);
}

Result<Ref<>> lru_cache_info(Thread& t, LruCache& self) {
  Ref<> limit = self.limit >= 0 ? Ref<>(TRY(Int::make(t, self.limit))) : t.none();
  return call(t, *self.info_type, self.hits, self.misses, limit, self.results->size);
}

void lru_cache_clear(Thread&, LruCache& self) {
  self.hits = self.misses = 0;
  self.oldest = {};
  self.results->clear();
}

Result<Ref<>> lru_cache_reduce(Thread& t, LruCache& self) { return get_attribute(t, self, "__qualname__"); }
LruCache& lru_cache_itself(Thread&, LruCache& self, Object&) { return self; }

constexpr Method kLruCacheMethods[] = {
    method<lru_cache_info>("cache_info($self, /)"),           method<lru_cache_clear>("cache_clear($self, /)"),
    method<lru_cache_reduce>("__reduce__($self, /)"),         method<return_self>("__copy__($self, /)"),
    method<lru_cache_itself>("__deepcopy__($self, memo, /)"),
};
constexpr Accessor kLruCacheAccessors[] = {kDictAccessor};

void lru_cache_slots(Slots& s) {
  s.construct = constructor<make_lru_cache, "lru_cache(user_function, maxsize, typed, cache_info_type)">;
  s.call = slot<lru_cache_call>;
  s.descriptor_get = slot<lru_cache_bind>;
}

}  // namespace

constinit const TypeSpec kLruCacheSpec = {
    .name = "functools._lru_cache_wrapper",
    .flags = type_flag::kMethodLike,
    .layout = layout_of<LruCache>(),
    .slots = lru_cache_slots,
    .methods = kLruCacheMethods,
    .accessors = kLruCacheAccessors,
};

}  // namespace imugi
