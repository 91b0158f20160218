#include "api/modules.h"

#include "bind/bind.h"
#include "object/interpreter.h"
#include "object/protocols.h"
#include "types/code/compile.h"

namespace imugi {
namespace {

// Finds and loads the modules whose source the host has given.
struct SourceImporter : Object {
  static const TypeSpec spec;
  Field<Dict> sources;   // Bytes, by the module's name.
  Field<Dict> packages;  // Only the keys count.
  void edges(auto& visit) { visit(sources, packages); }
};

struct ImporterState {
  Ref<SourceImporter> importer;
};

Result<Ref<Str>> filename_of(Thread& t, Str& name) {
  return Str::format(t, "{}.py",
                     TRY(call_method(t, *TRY(Str::copy_as(t, *t.types.str, name)), "replace", ".", "/"))->as<Str>());
}

Result<Ref<>> find_spec(Thread& t, SourceImporter& self, Str& name, Object&, Object&) {
  if (self.sources->find(t, name) == nullptr) return t.none();
  Ref<> spec = TRY(call(t, *TRY(import_attribute(t, "_frozen_importlib", "ModuleSpec")), name, self));
  TRY(set_attribute(t, *spec, "origin", TRY(filename_of(t, name)).get()));
  if (self.packages->find(t, name) != nullptr)
    TRY(set_attribute(t, *spec, "submodule_search_locations", TRY(List::make(t)).get()));
  return spec;
}

Result<Ref<Bytes>> source_of(Thread& t, SourceImporter& self, Object& name) {
  Object* source = TRY(self.sources->get(t, name));
  if (source == nullptr || !is<Bytes>(*source))
    return t.raise(exc::ImportError, "the host gave no module {}", Repr{name});
  return retain(source->as<Bytes>());
}

Result<Ref<>> get_source(Thread& t, SourceImporter& self, Str& name) {
  Ref<> decode = TRY(import_attribute(t, "_frozen_importlib_external", "decode_source"));
  return call(t, *decode, TRY(source_of(t, self, name)));
}

void create_module(Thread&, SourceImporter&, Object&) {}

Result<void> execute_module(Thread& t, SourceImporter& self, Module& module) {
  Ref<Str> name = TRY(str(t, *TRY(get_attribute(t, module, "__name__"))));
  Ref<Bytes> source = TRY(source_of(t, self, *name));
  Ref<Str> filename = TRY(filename_of(t, *name));
  TRY(remember_source(t, *filename, *source));
  Ref<Code> code = TRY(compile_code(t, source->view(), *filename, {}));
  TRY(call(t, *TRY(import_attribute(t, "builtins", "exec")), code, module.dict));
  return {};
}

constexpr Method kImporterMethods[] = {
    method<find_spec>("find_spec($self, /, fullname, path=None, target=None)"),
    method<create_module>("create_module($self, spec, /)"),
    method<execute_module>("exec_module($self, module, /)"),
    method<get_source>("get_source($self, fullname, /)"),
};

constinit const TypeSpec SourceImporter::spec = {.name = "imugi.source_importer",
                                                 .flags = type_flag::kNoInstances,
                                                 .layout = layout_of<SourceImporter>(),
                                                 .methods = kImporterMethods};

Result<SourceImporter*> source_importer(Thread& t) {
  if (SourceImporter* known = t.state<ImporterState>().importer.get()) return known;
  auto importer = TRY(allocate<SourceImporter>(t));
  importer->sources = TRY(Dict::make(t));
  importer->packages = TRY(Dict::make(t));
  Ref<> finders = t.or_none(sys_attribute(t, "meta_path"));
  TRY(call_method(t, *finders, "insert", 0, importer));
  return (t.state<ImporterState>().importer = std::move(importer)).get();
}

// The package, which may be empty, and the last part.
Result<std::pair<Ref<Str>, Ref<Str>>> split_name(Thread& t, Str& name) {
  Ref<Tuple> parts = TRY(call_method(t, name, "rpartition", ".")).cast<Tuple>();
  Str &package = (*parts)[0].as<Str>(), &last = (*parts)[2].as<Str>();
  if (last.size == 0 || name[0] == '.') return t.raise(exc::ValueError, "{} is not a module's name", Repr{name});
  return std::pair(retain(package), retain(last));
}

}  // namespace

Result<Ref<>> find_or_make_module(Thread& t, Str& name) {
  if (Object* known = t.interpreter.modules->find(t, name)) return retain(known);
  auto [package_name, last] = TRY(split_name(t, name));
  Ref<Module> module = TRY(Module::make(t, name));
  if (package_name->size > 0) {
    Ref<> package = TRY(find_or_make_module(t, *package_name));
    if (!TRY(find_attribute(t, *package, "__path__")))
      TRY(set_attribute(t, *package, "__path__", TRY(List::make(t)).get()));
    TRY(set_attribute(t, *package, *last, module.get()));
  }
  TRY(t.interpreter.modules->set(t, name, retain(module)));
  return module;
}

Result<void> add_module_source(Thread& t, Str& name, std::string_view source) {
  SourceImporter& importer = *TRY(source_importer(t));
  for (Ref<Str> package = TRY(split_name(t, name)).first; package->size > 0;
       package = TRY(split_name(t, *package)).first) {
    TRY(importer.packages->set(t, *package, t.none()));
    TRY(importer.sources->set_default(t, *package, *t.singletons.empty_bytes));
  }
  return importer.sources->set(t, name, TRY(Bytes::make(t, source)));
}

}  // namespace imugi
