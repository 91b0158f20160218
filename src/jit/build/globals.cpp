// Globals and built-ins: constants until they first change, and after that loads from where the dict keeps them.
#include "jit/build/builder.h"

namespace imugi::jit {

namespace {

const char* label_for(Str& name) { return name.is_ascii ? name.ascii().data() : "global"; }

}  // namespace

Dict* Builder::known_scope(Node* scope, Ticket ticket) {
  Object* known = scope->is(Ir::Constant)   ? scope->object()
                  : record().trusts_types() ? request_.tickets.find<Dict>(ticket)
                                            : nullptr;
  auto* dict = known != nullptr ? cast_if_exact<Dict>(*known) : nullptr;
  if (dict == nullptr || dict->table == nullptr || !dict->table->only_strings || !assume(*dict, Jit::kWhole))
    return nullptr;
  guard({Condition::Equal, scope, constant(dict)}, Reason::WrongType);
  return dict;
}

Dict* Builder::known_globals() {
  Node* globals = function_part(function(), field::kGlobals);
  if (op() == Op::LoadName || op() == Op::StoreName) {
    if (scope().caller != nullptr || resident_ == nullptr || !record().has(Record::kAtModuleLevel)) return nullptr;
    require({Condition::Equal, load(resident_, member::kFrameLocals), globals});
  }
  return known_scope(globals, record().seen[0]);
}

// Gives null() for a name that is sure to be absent, and no node if it cannot tell.
Node* Builder::entry_of(Dict& dict, Str& name) {
  if (dict.table == nullptr || !dict.table->only_strings) return nullptr;
  Size position = dict.position_of(t_, name, name.hash()).take();
  if (assume(dict, name.hash())) return position >= 0 ? constant(dict.entry(position).value) : null();
  if (position < 0 || !assume(dict, Jit::kLayout)) return nullptr;
  return load(address(&dict.entry(position).value, label_for(name)), member::kDictValue);
}

void Builder::load_global() {
  Dict* globals = known_globals();
  Node* value = globals != nullptr ? entry_of(*globals, name()) : nullptr;
  if (value == null()) {
    Dict* builtins = known_scope(function_part(function(), field::kBuiltins), record().other);
    value = builtins != nullptr ? entry_of(*builtins, name()) : nullptr;
  }
  if (value == nullptr || value == null()) return general();
  give(value);
}

void Builder::store_global() {
  Dict* globals = known_globals();
  if (globals == nullptr || request_.assumptions.is_trusted({globals, name().hash()})) return general();
  Node* old = entry_of(*globals, name());
  if (old == nullptr) return general();
  Node *value = a(), *place = word(reinterpret_cast<int64_t>(
                         &globals->entry(globals->position_of(t_, name(), name().hash()).take()).value));
  vacate_operands();
  await(Then::Next);
  replace_reference(place, member::kDictValue, nullptr, old, value);
  finish();
}

}  // namespace imugi::jit
