// The `code` type.
#include "types/code/code.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/ascii.h"
#include "bind/bind.h"
#include "bytecode/tables.h"
#include "object/bytes_builder.h"
#include "object/code.h"
#include "types/code/debug_ranges.h"
#include "types/code/origins.h"
#include "types/set/set.h"

namespace imugi {
namespace {

void intern_item(Thread& t, Object*& item) { item = Str::intern(t, adopt(&item->as<Str>())).release(); }

bool needs_interning(Object& value) {
  auto* text = cast_if_exact<Str>(value);
  return text != nullptr && !text->is_interned && text->is_ascii && looks_like_name(text->ascii());
}

Result<void> intern_constants(Thread& t, Tuple& constants) {
  if (t.native_stack_is_low()) return Recursion::overflow(t, "");
  for (Object*& item : std::span(+constants.items, constants.size)) {
    if (needs_interning(*item)) {
      intern_item(t, item);
    } else if (item->type == t.types.tuple) {
      TRY(t.charge(0));  // Tuples that share their parts can take exponential time.
      TRY(intern_constants(t, item->as<Tuple>()));
    } else if (item->type == t.types.frozenset) {
      // An equal string has the same hash, so it can take the element's place.
      for (size_t position = 0; SetEntry* entry = item->as<Set>().next(position);) {
        if (needs_interning(*entry->key)) intern_item(t, entry->key);
      }
    }
  }
  return {};
}

Result<Ref<Tuple>> exact_names(Thread& t, Tuple* names) {
  Ref<Tuple> copy = TRY(Tuple::make(t, names != nullptr ? names->size : 0));
  for (Size i = 0; i < copy->size; ++i) {
    Object& name = (*names)[i];
    if (!is<Str>(name)) return t.raise(exc::TypeError, "name tuples must contain only strings, not '{}'", *name.type);
    copy->init(i, TRY(Str::copy_as(t, *t.types.str, name.as<Str>())));
  }
  return copy;
}

// A cell that has a local's name shares that local's slot.
Result<void> lay_out_slots(Thread& t, Code& code, Tuple& locals, Tuple& cells, Tuple& frees) {
  Ref<List> names = TRY(List::from_items(t, locals.span()));
  std::string kinds(locals.size, local_kind::kLocal);
  for (Object* cell : cells) {
    TRY(t.charge());
    const auto* local = std::find_if(locals.begin(), locals.end(),
                                     [&](Object* name) { return name->as<Str>().equals(cell->as<Str>()); });
    if (local != locals.end()) {
      kinds[local - locals.begin()] |= local_kind::kCell;
      continue;
    }
    TRY(names->append(t, retain(cell)));
    kinds += local_kind::kCell;
  }
  TRY(names->extend(t, frees));
  kinds.append(frees.size, static_cast<char>(local_kind::kFree));
  code.slot_names = TRY(Tuple::from_items(t, names->span()));
  code.slot_kinds = TRY(Bytes::make(t, kinds));
  return {};
}

Result<Ref<Code>> construct_code(Thread& t, Type& type, int argument_count, int positional_only_count,
                                 int keyword_only_count, int local_count, int stack_size, int flags, Bytes& bytecode,
                                 Tuple& constants, Tuple& names, Tuple& locals, Str& filename, Str& name,
                                 Str& qualified_name, int first_line, Bytes& line_table, Bytes& exception_table,
                                 Tuple& frees, Tuple& cells) {
  TRY(audit(t, "code.__new__", bytecode, filename, name, argument_count, positional_only_count, keyword_only_count,
            local_count, stack_size, flags));
  const std::pair<const char*, int> counts[] = {{"argcount", argument_count},
                                                {"posonlyargcount", positional_only_count},
                                                {"kwonlyargcount", keyword_only_count},
                                                {"nlocals", local_count},
                                                {"stacksize", stack_size},
                                                {"flags", flags}};
  for (auto [label, count] : counts) {
    if (count < 0) return t.raise(exc::ValueError, "code: {} must not be negative", label);
  }
  Ref<Code> code = TRY(allocate<Code>(t, type));
  code->flags = flags;
  code->argument_count = argument_count;
  code->positional_only_count = positional_only_count;
  code->keyword_only_count = keyword_only_count;
  code->stack_size = stack_size;
  code->first_line = first_line;
  code->bytecode = retain(bytecode);
  code->constants = retain(constants);
  code->names = TRY(exact_names(t, &names));
  code->filename = retain(filename);
  code->name = retain(name);
  code->qualified_name = retain(qualified_name);
  code->line_table = retain(line_table);
  code->exception_table = retain(exception_table);
  Ref<Tuple> local_names = TRY(exact_names(t, &locals));
  Ref<Tuple> cell_names = TRY(exact_names(t, &cells));
  TRY(lay_out_slots(t, *code, *local_names, *cell_names, *TRY(exact_names(t, &frees))));
  if (local_count != locals.size) return t.raise(exc::ValueError, "code: co_nlocals != len(co_varnames)");
  TRY(intern_and_finish(t, *code));
  return code;
}

// In the constructor's order.
constexpr const char* kReplaceable[] = {
    "co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_nlocals",        "co_stacksize", "co_flags",
    "co_code",     "co_consts",          "co_names",          "co_varnames",       "co_filename",  "co_name",
    "co_qualname", "co_firstlineno",     "co_linetable",      "co_exceptiontable", "co_freevars",  "co_cellvars"};

Result<Ref<>> replace_code(Thread& t, Code& self, const Args& args) {
  if (args.count > 0) return t.raise(exc::TypeError, "replace() takes no positional arguments");
  Ref<List> parts = TRY(List::make(t));
  for (const char* name : kReplaceable) TRY(parts->append(t, TRY(get_attribute(t, self, Literal::from_table(name)))));
  for (Size i = 0; i < args.keyword_count(); ++i) {
    Str& name = args.keyword_name(i);
    Object& value = args.keyword_value(i);
    Size index = std::find_if(std::begin(kReplaceable), std::end(kReplaceable),
                              [&](const char* known) { return name.equals(known); }) -
                 kReplaceable;
    if (index == parts->size) return t.raise(exc::TypeError, "'{}' is an invalid keyword argument for replace()", name);
    Type& expected = *(*parts)[index].type;
    if (expected.kind == Kind::Int) {
      if (TRY(to_int32(t, value)) < 0) return t.raise(exc::ValueError, "{} must be a positive integer", name);
    } else if (value.type->kind != expected.kind) {
      return t.raise(exc::TypeError, "replace() argument '{}' must be {}, not {}", name, kind_name(expected.kind),
                     *value.type);
    }
    parts->set(index, retain(value));
  }
  return call_with(t, *t.types.code, {parts->items, parts->size});
}

template <uint8_t kKind>
Result<Ref<Tuple>> names_of_kind(Thread& t, Code& self) {
  Ref<List> names = TRY(List::make(t));
  for (int slot = 0; slot < self.slot_count(); ++slot) {
    if ((self.slot_kinds->data[slot] & kKind) != 0) TRY(names->append(t, retain((*self.slot_names)[slot])));
  }
  return Tuple::from_items(t, names->span());
}

Result<Ref<>> slot_name(Thread& t, Code& self, int slot) {
  if (slot < 0 || slot >= self.slot_count()) return t.raise(exc::IndexError, "tuple index out of range");
  return retain((*self.slot_names)[slot]);
}

std::optional<int> if_known(int number) { return number == -1 ? std::nullopt : std::optional(number); }

Result<Ref<>> code_lines(Thread& t, Code& self) {
  Ref<List> ranges = TRY(List::make(t));
  for (PositionReader reader(self.line_table->span(), self.first_line); auto entry = reader.next();) {
    TRY(ranges->append(t, TRY(tuple_of(t, entry->start * 2, entry->end * 2, if_known(entry->position.line)))));
  }
  return get_iterator(t, *ranges);
}

Result<Ref<>> code_positions(Thread& t, Code& self) {
  Ref<List> positions = TRY(List::make(t));
  for (PositionReader reader(self.line_table->span(), self.first_line); auto entry = reader.next();) {
    auto [line, end_line, column, end_column] = entry->position;
    Ref<Tuple> position = TRY(tuple_of(t, if_known(line), if_known(end_line), if_known(column), if_known(end_column)));
    for (int unit = entry->start; unit < entry->end; ++unit) TRY(positions->append(t, retain(position)));
  }
  return get_iterator(t, *positions);
}

// The older table: pairs of bytes that advance the offset and the line.
Result<Ref<Bytes>> line_increments(Thread& t, Code& self) {
  BytesBuilder table(t);
  auto add = [&](int64_t bytes, int64_t lines) {
    table.append(static_cast<uint8_t>(bytes));
    table.append(static_cast<uint8_t>(lines));
  };
  int offset = 0, line = self.first_line;
  for (PositionReader reader(self.line_table->span(), line); auto entry = reader.next();) {
    if (table.failed()) break;
    TRY(t.charge());
    if (entry->position.line == -1 || entry->position.line == line) continue;
    int64_t bytes = entry->start * 2 - offset, lines = int64_t{entry->position.line} - line;
    for (; bytes > 255; bytes -= 255) add(255, 0);
    for (; lines > 127; lines -= 127) add(std::exchange(bytes, 0), 127);
    for (; lines < -128; lines += 128) add(std::exchange(bytes, 0), -128);
    add(bytes, lines);
    offset = entry->start * 2;
    line = entry->position.line;
  }
  return table.finish();
}

// Stricter than ==, which takes 1 for 1.0 and 0.0 for -0.0.
Result<bool> same_constant(Thread& t, Object& a, Object& b) {
  if (&a == &b || a.type != b.type) return &a == &b;
  Recursion level(t);
  TRY(level.check(" in comparison"));
  if (!TRY(same_or_equal(t, a, b))) return false;
  if (is_exact<Float>(a)) return std::signbit(a.as<Float>().value) == std::signbit(b.as<Float>().value);
  if (is_exact<Complex>(a)) return std::memcmp(&a.as<Complex>().real, &b.as<Complex>().real, 2 * sizeof(double)) == 0;
  if (is_exact<Tuple>(a)) {
    for (Size i = 0; i < a.as<Tuple>().size; ++i) {
      if (!TRY(same_constant(t, a.as<Tuple>()[i], b.as<Tuple>()[i]))) return false;
    }
  } else if (a.type == t.types.frozenset) {
    for (size_t i = 0; SetEntry* mine = a.as<Set>().next(i);) {
      TRY(t.charge());
      for (size_t j = 0; SetEntry* other = b.as<Set>().next(j);) {
        if (mine->hash == other->hash && TRY(same_or_equal(t, *mine->key, *other->key)) &&
            !TRY(same_constant(t, *mine->key, *other->key)))
          return false;
      }
    }
  }
  return true;
}

Result<Ref<Tuple>> identifying_parts(Thread& t, Code& code) {
  return tuple_of(t, code.name, code.argument_count, code.positional_only_count, code.keyword_only_count,
                  code.local_count, code.flags, code.first_line, code.bytecode, code.names, code.slot_names,
                  code.line_table, code.exception_table, code.constants);
}

Result<Ref<>> compare_code(Thread& t, Code& self, Object& other, CompareOp op) {
  if ((op != CompareOp::Equal && op != CompareOp::NotEqual) || !is<Code>(other)) return t.not_implemented();
  Ref<Tuple> mine = TRY(identifying_parts(t, self));
  return t.boolean(TRY(same_constant(t, *mine, *TRY(identifying_parts(t, other.as<Code>())))) ==
                   (op == CompareOp::Equal));
}

Result<Hash> hash_code(Thread& t, Code& self) { return hash(t, *TRY(identifying_parts(t, self))); }

Result<Ref<Str>> code_repr(Thread& t, Code& self) {
  return Str::format(t, "<code object {} at {}, file \"{}\", line {}>", *self.name, static_cast<const void*>(&self),
                     *self.filename, self.first_line != 0 ? self.first_line : -1);
}

Size code_size(Thread&, Code& self) { return static_cast<Size>(sizeof(Code)) + self.bytecode->size; }

constexpr Layout code_layout() {
  Layout layout = layout_of<Code>();
  layout.release = [](Object& code) {
    constexpr auto kRelease = layout_of<Code>().release;
    remember_surviving_constants(code.as<Code>());
    kRelease(code);
  };
  return layout;
}

constexpr Method kCodeMethods[] = {
    method<replace_code>("replace($self, /, **changes)", "Copy the code object, with some fields changed."),
    method<code_lines>("co_lines($self, /)", "Iterate over (start offset, end offset, line)."),
    method<code_positions>("co_positions($self, /)",
                           "Iterate over each code unit's (line, end line, column, end column)."),
    method<slot_name>("_varname_from_oparg($self, /, oparg)"),
    method<code_size>("__sizeof__($self, /)"),
};

constexpr Accessor kCodeAccessors[] = {
    member<&Code::argument_count>("co_argcount"),
    member<&Code::positional_only_count>("co_posonlyargcount"),
    member<&Code::keyword_only_count>("co_kwonlyargcount"),
    member<&Code::local_count>("co_nlocals"),
    member<&Code::stack_size>("co_stacksize"),
    member<&Code::flags>("co_flags"),
    member<&Code::bytecode>("co_code"),
    member<&Code::bytecode>("_co_code_adaptive"),
    member<&Code::constants>("co_consts"),
    member<&Code::names>("co_names"),
    member<&Code::filename>("co_filename"),
    member<&Code::name>("co_name"),
    member<&Code::qualified_name>("co_qualname"),
    member<&Code::first_line>("co_firstlineno"),
    member<&Code::line_table>("co_linetable"),
    member<&Code::exception_table>("co_exceptiontable"),
    getter<names_of_kind<local_kind::kLocal>>("co_varnames"),
    getter<names_of_kind<local_kind::kCell>>("co_cellvars"),
    getter<names_of_kind<local_kind::kFree>>("co_freevars"),
    getter<line_increments>("co_lnotab"),
};

}  // namespace

bool looks_like_name(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return ascii::is_alnum(c) || c == '_'; });
}

Result<void> intern_and_finish(Thread& t, Code& code) {
  for (Tuple* names : {code.names.get(), code.slot_names.get()}) {
    for (Object*& name : std::span(+names->items, names->size)) {
      if (!is_exact<Str>(*name)) return t.raise(exc::SystemError, "non-string found in code slot");
      if (!name->as<Str>().is_interned) intern_item(t, name);
    }
  }
  TRY(intern_constants(t, *code.constants));
  TRY(drop_columns_if_asked(t, code));
  return code.finish(t);
}

constinit const TypeSpec kCodeSpec = {
    .name = "code",
    .layout = code_layout(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<construct_code,
                                    "code(argcount, posonlyargcount, kwonlyargcount, nlocals, stacksize, flags, "
                                    "codestring, constants, names, varnames, filename, name, qualname, firstlineno, "
                                    "linetable, exceptiontable, freevars=(), cellvars=(), /)">;
          s.repr = slot<code_repr>;
          s.hash = slot<hash_code>;
          s.compare = slot<compare_code>;
        },
    .methods = kCodeMethods,
    .accessors = kCodeAccessors,
};

}  // namespace imugi
