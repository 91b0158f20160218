// Struct sequences: tuples with named fields, such as sys.float_info and os.stat_result.
//
//   constexpr const char* kPointFields[] = {"x", "y", "label"};
//   constinit const TypeSpec kPointSpec = struct_sequence<kPointFields, 2>("demo.point");
//   return make_struct_sequence<kPointFields, 2>(t, kPointSpec, 1, 2.5, "home");
//
// Only the first `Visible` fields (by default all) belong to the tuple. A null name makes a field nameless.
#pragma once

#include <array>

#include "bind/bind.h"

namespace imugi {

struct StructFields {
  const char* const* names;
  Size count;
  Size visible;
};

// After the tuple's own items come a pointer to the StructFields, and then the other fields.
struct StructSequence : Tuple {
  const StructFields& fields() const { return *reinterpret_cast<const StructFields*>(items[size]); }
  Object*& field(Size index) { return items[index < size ? index : index + 1]; }

  // Fields beyond `values` are None.
  static Result<Ref<Tuple>> make(Thread& t, Type& type, const StructFields& fields, std::span<Object* const> values);
  static Result<Ref<>> construct(Thread& t, Type& type, const StructFields& fields, const Args& args);
  static Result<void> describe(Thread& t, Dict& attributes, const StructFields& fields);
  static Result<Ref<>> repr(Thread& t, Object& self);
  static Result<Ref<Tuple>> reduce(Thread& t, StructSequence& self);
  static void destroy_exact(Object* object) = delete;

  void traverse(Visitor& visit);
  void release();
};

namespace struct_sequences {

inline constexpr Size kAll = -1;
extern const Method kMethods[1];

template <auto& Names, Size Visible>
inline constexpr StructFields kFields = {Names, std::size(Names), Visible == kAll ? std::size(Names) : Visible};

template <Size Index>
Result<Ref<>> get_field(Thread&, Object& self) {
  return retain(*self.as<StructSequence>().field(Index));
}

template <size_t N>
struct Accessors {
  Accessor rows[N] = {};
  size_t count = 0;
};

template <auto& Names, size_t... I>
constexpr auto make_accessors(std::index_sequence<I...>) {
  Accessors<sizeof...(I)> result;
  for (Accessor row : {Accessor{Names[I], get_field<I>, nullptr, true}...}) {
    if (row.name != nullptr) result.rows[result.count++] = row;
  }
  return result;
}

template <auto& Names>
inline constexpr auto kAccessors = make_accessors<Names>(std::make_index_sequence<std::size(Names)>());

}  // namespace struct_sequences

// With type_flag::kNoInstances, Python code cannot call the type.
template <auto& Names, Size Visible = struct_sequences::kAll>
constexpr TypeSpec struct_sequence(const char* name, uint32_t flags = 0) {
  using namespace struct_sequences;
  TypeSpec spec{.name = name, .base = &kTupleSpec, .flags = flags | type_flag::kSequence};
  spec.layout = layout_of<StructSequence>();
  spec.slots = [](Slots& s) {
    s.repr = StructSequence::repr;
    s.construct = [](Thread& t, Type& type, const Args& args) {
      return StructSequence::construct(t, type, kFields<Names, Visible>, args);
    };
  };
  spec.methods = kMethods;
  spec.accessors.first = kAccessors<Names>.rows;
  spec.accessors.last = kAccessors<Names>.rows + kAccessors<Names>.count;
  spec.populate = [](Thread& t, Type&, Dict& attributes) {
    return StructSequence::describe(t, attributes, kFields<Names, Visible>);
  };
  return spec;
}

// Takes a value for every field, of any type that to_object() takes.
template <auto& Names, Size Visible = struct_sequences::kAll, class... Values>
Result<Ref<Tuple>> make_struct_sequence(Thread& t, const TypeSpec& spec, Values&&... values) {
  static_assert(sizeof...(Values) == std::size(Names));
  ObjectRow<sizeof...(Values)> row;
  TRY(row.fill(t, std::forward<Values>(values)...));
  return StructSequence::make(t, t.type(spec), struct_sequences::kFields<Names, Visible>,
                              {row.pointers(), sizeof...(Values)});
}

}  // namespace imugi
