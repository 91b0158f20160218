// _pickle: Pickler, Unpickler and the four functions.
#include "modules/pickle/reader.h"
#include "modules/pickle/writer.h"

namespace imugi::pickle {
namespace {

struct Pickler : Object {
  static const TypeSpec spec;
  WriterSettings settings;
  Field<> persistent_id, dispatch_table;
  void traverse(Visitor& visit) {
    visit(settings.write, settings.buffer_callback, persistent_id, dispatch_table);
    for (auto& entry : settings.memo.entries()) visit(entry.object);
  }
  void clear() {
    EdgeClearer()(settings.write, settings.buffer_callback, persistent_id, dispatch_table);
    settings.memo.clear();
  }
};

struct Unpickler : Object {
  static const TypeSpec spec;
  ReaderSettings settings;
  Field<> persistent_load;
  void traverse(Visitor& visit) {
    visit(settings.read, settings.readline, settings.peek, settings.buffers, settings.memo.sparse, persistent_load);
    for (Ref<>& object : settings.memo.dense) visit(object);
  }
  void clear() {
    EdgeClearer()(settings.read, settings.readline, settings.peek, settings.buffers, persistent_load);
    settings.memo.clear();
  }
};

// --- The `memo` attribute of either ---

template <class Owner>
struct MemoProxy : Object {
  static const TypeSpec spec;
  Field<Owner> owner;
  void traverse(Visitor& visit) { visit(owner); }
  void clear() {}  // The owner breaks any cycle.
  void release() { owner = nullptr; }
};
template <>
const TypeSpec MemoProxy<Pickler>::spec;
template <>
const TypeSpec MemoProxy<Unpickler>::spec;

Result<Ref<Dict>> memo_as_dict(Thread& t, Unpickler& owner) { return owner.settings.memo.as_dict(t); }

Result<Ref<Dict>> memo_as_dict(Thread& t, Pickler& owner) {
  Ref<Dict> all = TRY(Dict::make(t));
  for (auto& [object, number] : owner.settings.memo.entries()) {
    if (object) TRY(all->set(t, *TRY(to_object(t, reveal_address(t, *object))), TRY(tuple_of(t, number, object))));
  }
  return all;
}

Result<void> add_to_memo(Thread& t, WrittenObjects& memo, Object&, Object& value) {
  auto* pair = cast_if<Tuple>(value);
  if (pair == nullptr || pair->size != 2) return t.raise(exc::TypeError, "'memo' values must be 2-item tuples");
  return memo.set(t, (*pair)[1], TRY(to_size(t, (*pair)[0])));
}

Result<void> add_to_memo(Thread& t, ReadObjects& memo, Object& key, Object& value) {
  if (!is<Int>(key)) return t.raise(exc::TypeError, "memo key must be integers");
  Size number = TRY(to_size(t, key));
  if (number < 0) return t.raise(exc::ValueError, "memo key must be positive integers.");
  return memo.set(t, number, value);
}

template <class Owner>
Result<Ref<>> get_memo(Thread& t, Owner& self) {
  auto proxy = TRY(allocate<MemoProxy<Owner>>(t));
  proxy->owner = retain(self);
  return proxy;
}

template <class Owner>
Result<void> set_memo(Thread& t, Owner& self, Object* value) {
  if (value == nullptr) return t.raise(exc::TypeError, "attribute deletion is not supported");
  auto* proxy = cast_if<MemoProxy<Owner>>(*value);
  if (proxy == nullptr && !is<Dict>(*value)) {
    return t.raise(exc::TypeError, "'memo' attribute must be {}MemoProxy object or dict, not {}",
                   std::is_same_v<Owner, Pickler> ? "a Pickler" : "an Unpickler", *value->type);
  }
  Ref<Dict> source = TRY(proxy != nullptr ? memo_as_dict(t, *proxy->owner) : Dict::copy(t, value->as<Dict>()));
  decltype(self.settings.memo) memo;
  for (Size i = 0; DictEntry* entry = source->next(i);) TRY(add_to_memo(t, memo, *entry->key, *entry->value));
  std::swap(self.settings.memo, memo);
  return {};
}

template <class Owner>
void clear_proxy(Thread&, MemoProxy<Owner>& self) {
  self.owner->settings.memo.clear();
}
template <class Owner>
Result<Ref<Dict>> copy_proxy(Thread& t, MemoProxy<Owner>& self) {
  return memo_as_dict(t, *self.owner);
}
template <class Owner>
Result<Ref<Tuple>> reduce_proxy(Thread& t, MemoProxy<Owner>& self) {
  return tuple_of(t, t.types.dict, TRY(tuple_of(t, TRY(copy_proxy(t, self)))));
}

template <class Owner>
constexpr Method kProxyMethods[] = {method<clear_proxy<Owner>>("clear($self, /)"),
                                    method<copy_proxy<Owner>>("copy($self, /)"),
                                    method<reduce_proxy<Owner>>("__reduce__($self, /)")};
template <class Owner>
constexpr TypeSpec proxy_spec(const char* name) {
  return {.name = name,
          .layout = layout_of<MemoProxy<Owner>>(),
          .slots = [](Slots& s) { s.hash = refuse_hash; },
          .methods = kProxyMethods<Owner>};
}
template <>
constinit const TypeSpec MemoProxy<Pickler>::spec = proxy_spec<Pickler>("_pickle.PicklerMemoProxy");
template <>
constinit const TypeSpec MemoProxy<Unpickler>::spec = proxy_spec<Unpickler>("_pickle.UnpicklerMemoProxy");

// An attribute that is absent until it is set, so that a subclass can define it instead.
template <auto Member, binding::SignatureText Name, bool MustBeCallable>
constexpr Accessor hook() {
  using Owner = decltype(binding::owner_of(Member));
  auto get = [](Thread& t, Object& self) -> Result<Ref<>> {
    if (!(self.as<Owner>().*Member)) return t.raise(exc::AttributeError, "{}", +Name.text);
    return retain(self.as<Owner>().*Member);
  };
  auto set = [](Thread& t, Object& self, Object* value) -> Result<void> {
    if (MustBeCallable && value == nullptr) return t.raise(exc::TypeError, "attribute deletion is not supported");
    if (MustBeCallable && !is_callable(*value))
      return t.raise(exc::TypeError, "{} must be a callable taking one argument", +Name.text);
    self.as<Owner>().*Member = retain(value);
    return {};
  };
  return {Name.text, get, set};
}

// A subclass's own definition comes first, as it would for any attribute.
Maybe find_hook(Thread& t, Object& self, Literal name, const Field<>& own) {
  Object* defined = self.type->lookup(t, name);
  if (defined == nullptr || defined->type == t.types.accessor_descriptor) return retain(own);
  return find_attribute(t, self, name);
}

// --- Writing ---

Result<void> configure(Thread& t, WriterSettings& settings, Object* file, std::optional<int64_t> protocol,
                       bool fix_imports, Object& buffer_callback) {
  if (protocol > kHighestProtocol) return t.raise(exc::ValueError, "pickle protocol must be <= {}", kHighestProtocol);
  settings.protocol =
      protocol.value_or(0) < 0 ? kHighestProtocol : static_cast<int>(protocol.value_or(kDefaultProtocol));
  settings.binary = settings.protocol > 0 ? 1 : 0;
  settings.fix_imports = fix_imports && settings.protocol < 3;
  if (file != nullptr) {
    settings.write = TRY(find_attribute(t, *file, "write"));
    if (!settings.write) return t.raise(exc::TypeError, "file must have a 'write' attribute");
  }
  if (t.is_none(buffer_callback)) return {};
  if (settings.protocol < 5) return t.raise(exc::ValueError, "buffer_callback needs protocol >= 5");
  settings.buffer_callback = retain(buffer_callback);
  return {};
}

Result<void> init_pickler(Thread& t, Pickler& self, Object& file, std::optional<int64_t> protocol, bool fix_imports,
                          Object& buffer_callback) {
  if (self.settings.write) self.clear();
  self.settings.fast = 0;
  return configure(t, self.settings, &file, protocol, fix_imports, buffer_callback);
}

Result<void> pickler_dump(Thread& t, Pickler& self, Object& object) {
  Ref<> write = retain(self.settings.write);
  if (!write)
    return t.raise(*t.state<Shared>().pickling_error, "Pickler.__init__() was not called by {}.__init__()", *self.type);
  Writer writer(t, self.settings);
  writer.persistent_id = TRY(find_hook(t, self, "persistent_id", self.persistent_id));
  writer.dispatch_table = TRY(find_hook(t, self, "dispatch_table", self.dispatch_table));
  writer.reducer_override = TRY(find_attribute(t, self, "reducer_override"));
  TRY(call(t, *write, TRY(writer.dump(object))));
  return {};
}

void clear_pickler_memo(Thread&, Pickler& self) { self.settings.memo.clear(); }

template <int WriterSettings::*Member>
constexpr Accessor switch_accessor(const char* name) {
  auto get = [](Thread& t, Object& self) { return to_object(t, self.as<Pickler>().settings.*Member); };
  auto set = [](Thread& t, Object& self, Object* value) -> Result<void> {
    if (value == nullptr) return t.raise(exc::TypeError, "can't delete numeric/char attribute");
    self.as<Pickler>().settings.*Member = TRY(to_int32(t, *value));
    return {};
  };
  return {name, get, set, true};
}

constexpr Method kPicklerMethods[] = {
    method<pickler_dump>("dump($self, obj, /)", "Write one object to the file."),
    method<clear_pickler_memo>("clear_memo($self, /)", "Forget the objects written so far."),
};
constexpr Accessor kPicklerAccessors[] = {
    property<get_memo<Pickler>, set_memo<Pickler>>("memo"),
    hook<&Pickler::persistent_id, "persistent_id", true>(),
    hook<&Pickler::dispatch_table, "dispatch_table", false>(),
    switch_accessor<&WriterSettings::binary>("bin"),
    switch_accessor<&WriterSettings::fast>("fast"),
};

constinit const TypeSpec Pickler::spec = {
    .name = "_pickle.Pickler",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Pickler>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Pickler>;
          s.init = initializer<init_pickler, "Pickler(file, protocol=None, fix_imports=True, buffer_callback=None)">;
        },
    .methods = kPicklerMethods,
    .accessors = kPicklerAccessors,
    .doc =
        "Pickler(file, protocol=None, fix_imports=True, buffer_callback=None)\n--\n\nWrites pickles to a binary file.",
};

Result<void> dump(Thread& t, Object& object, Object& file, std::optional<int64_t> protocol, bool fix_imports,
                  Object& buffer_callback) {
  WriterSettings settings;
  TRY(configure(t, settings, &file, protocol, fix_imports, buffer_callback));
  TRY(call(t, *settings.write, TRY(Writer(t, settings).dump(object))));
  return {};
}

Result<Ref<Bytes>> dumps(Thread& t, Object& object, std::optional<int64_t> protocol, bool fix_imports,
                         Object& buffer_callback) {
  WriterSettings settings;
  TRY(configure(t, settings, nullptr, protocol, fix_imports, buffer_callback));
  return Writer(t, settings).dump(object);
}

// --- Reading ---

Result<void> configure(Thread& t, ReaderSettings& settings, Object* file, bool fix_imports, CString encoding,
                       CString errors, Object* buffers) {
  settings.fix_imports = fix_imports;
  settings.encoding = encoding.text;
  settings.errors = errors.text;
  if (file != nullptr) {
    settings.peek = TRY(find_attribute(t, *file, "peek"));
    Ref<> read = TRY(find_attribute(t, *file, "read"));
    Ref<> readline = TRY(find_attribute(t, *file, "readline"));
    if (!read || !readline) return t.raise(exc::TypeError, "file must have 'read' and 'readline' attributes");
    std::swap(settings.read, read);
    std::swap(settings.readline, readline);
  }
  if (buffers != nullptr && !t.is_none(*buffers)) settings.buffers = TRY(get_iterator(t, *buffers));
  return {};
}

Result<void> init_unpickler(Thread& t, Unpickler& self, Object& file, bool fix_imports, CString encoding,
                            CString errors, Object* buffers) {
  if (self.settings.read) self.clear();
  return configure(t, self.settings, &file, fix_imports, encoding, errors, buffers);
}

Result<Ref<>> unpickler_load(Thread& t, Unpickler& self) {
  if (!self.settings.read || !self.settings.readline)
    return t.raise(*t.state<Shared>().unpickling_error, "Unpickler.__init__() was not called by {}.__init__()",
                   *self.type);
  Reader reader(t, self.settings);
  reader.unpickler = &self;
  reader.persistent_load = TRY(find_hook(t, self, "persistent_load", self.persistent_load));
  return reader.load();
}

Result<Ref<>> unpickler_find_class(Thread& t, Unpickler& self, Object& module, Object& name) {
  return find_global(t, self.settings, module, name);
}

constexpr Method kUnpicklerMethods[] = {
    method<unpickler_load>("load($self, /)", "Read one object from the file."),
    method<unpickler_find_class>("find_class($self, module_name, global_name, /)",
                                 "Import a class or function that a pickle names."),
};
constexpr Accessor kUnpicklerAccessors[] = {property<get_memo<Unpickler>, set_memo<Unpickler>>("memo"),
                                            hook<&Unpickler::persistent_load, "persistent_load", true>()};

constinit const TypeSpec Unpickler::spec = {
    .name = "_pickle.Unpickler",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Unpickler>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Unpickler>;
          s.init = initializer<init_unpickler,
                               "Unpickler(file, *, fix_imports=True, encoding='ASCII', errors='strict', buffers=?)">;
        },
    .methods = kUnpicklerMethods,
    .accessors = kUnpicklerAccessors,
    .doc =
        "Unpickler(file, *, fix_imports=True, encoding='ASCII', errors='strict', buffers=())\n--\n\nReads pickles from "
        "a binary file.",
};

Result<Ref<>> load(Thread& t, Object& file, bool fix_imports, CString encoding, CString errors, Object* buffers) {
  ReaderSettings settings;
  TRY(configure(t, settings, &file, fix_imports, encoding, errors, buffers));
  return Reader(t, settings).load();
}

Result<Ref<>> loads(Thread& t, const Buffer& data, bool fix_imports, CString encoding, CString errors,
                    Object* buffers) {
  ReaderSettings settings;
  TRY(configure(t, settings, nullptr, fix_imports, encoding, errors, buffers));
  return Reader(t, settings, data.view()).load();
}

constexpr Method kPickleFunctions[] = {
    function<dump>("dump(obj, file, protocol=None, *, fix_imports=True, buffer_callback=None)",
                   "Write an object's pickle to a binary file."),
    function<dumps>("dumps(obj, protocol=None, *, fix_imports=True, buffer_callback=None)",
                    "An object's pickle, as bytes."),
    function<load>("load(file, *, fix_imports=True, encoding='ASCII', errors='strict', buffers=?)",
                   "Read one pickled object from a binary file."),
    function<loads>("loads(data, /, *, fix_imports=True, encoding='ASCII', errors='strict', buffers=?)",
                    "The object that these bytes are the pickle of."),
};

Result<Ref<Dict>> copyreg_table(Thread& t, Literal name) {
  Ref<> table = TRY(import_attribute(t, "copyreg", name));
  if (!is_exact<Dict>(*table))
    return t.raise(exc::RuntimeError, "copyreg.{} should be a dict, not {}", name.text, *table->type);
  return table.cast<Dict>();
}

Result<void> set_up_pickle(Thread& t, Module& module) {
  Shared& shared = t.state<Shared>();
  if (!shared.unpickling_error) {
    shared.dispatch_table = TRY(copyreg_table(t, "dispatch_table"));
    shared.extension_registry = TRY(copyreg_table(t, "_extension_registry"));
    shared.inverted_registry = TRY(copyreg_table(t, "_inverted_registry"));
    shared.extension_cache = TRY(copyreg_table(t, "_extension_cache"));
    shared.pickle_error = TRY(make_class(t, "_pickle.PickleError", t.type(exc::Exception)));
    shared.pickling_error = TRY(make_class(t, "_pickle.PicklingError", *shared.pickle_error));
    shared.unpickling_error = TRY(make_class(t, "_pickle.UnpicklingError", *shared.pickle_error));
  }
  TRY(module.add(t, "PickleError", shared.pickle_error));
  TRY(module.add(t, "PicklingError", shared.pickling_error));
  TRY(module.add(t, "UnpicklingError", shared.unpickling_error));
  return module.add_types(t, {&Pickler::spec, &Unpickler::spec, &PickleBuffer::spec});
}

}  // namespace
}  // namespace imugi::pickle

namespace imugi {
extern constinit const ModuleSpec kPickleModule = {"_pickle", pickle::kPickleFunctions, pickle::set_up_pickle};
}
