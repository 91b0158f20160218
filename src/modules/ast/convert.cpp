#include "modules/ast/convert.h"

#include "bind/bind.h"
#include "object/characters.h"
#include "types/code/compile.h"
#include "types/int/arithmetic.h"

namespace imugi {
namespace {

using ast::FieldSchema;
using ast::FieldType;

// In the order of kPositionNames.
constexpr int Position::*kPositionParts[] = {&Position::line, &Position::column, &Position::end_line,
                                             &Position::end_column};

bool is_stored_as_int(FieldType type) { return type > FieldType::Value; }

class TreeExporter {
 public:
  TreeExporter(Thread& t, CompileSession& session, TreeClasses& classes) : t(t), session_(session), classes_(classes) {}

  Result<Ref<>> node_object(ast::Node& node) {
    if (++depth_ > int64_t{3} * t.recursion_remaining || t.native_stack_is_low())
      return Recursion::overflow(t, " during ast construction");
    auto kind = static_cast<int>(node.tag);
    const ast::NodeSchema& schema = ast::schema_of(node.tag);
    Type& type = *classes_.nodes[kind];
    Ref<> object = TRY(classes_.base->slots.construct(t, type, {}));
    for (size_t i = 0; i < schema.fields.size(); ++i) {
      const FieldSchema& field = schema.fields[i];
      Ref<> value =
          TRY(is_stored_as_int(field.type) ? field_object<int>(node, field) : field_object<void*>(node, field));
      TRY(set_attribute(t, *object, *classes_.field_names[kind][i], value.get()));
    }
    for (int i = 0; i < 4 && ast::schema_of(schema.category).has_position; ++i) {
      TRY(set_attribute(t, *object, Literal::from_table(kPositionNames[i]),
                        TRY(Int::make(t, node.position.*kPositionParts[i])).get()));
    }
    --depth_;
    return object;
  }

 private:
  template <class Stored>
  Result<Ref<>> field_object(ast::Node& node, const FieldSchema& field) {
    if (!field.is_list()) return value_object(field.type, field.in<Stored>(node));
    Ref<List> list = TRY(List::make(t));
    for (Stored value : field.values<Stored>(node)) TRY(list->append(t, TRY(value_object(field.type, value))));
    return list;
  }

  Result<Ref<>> value_object(FieldType type, int value) {
    return type == FieldType::Int ? Maybe(Int::make(t, value))
                                  : retain(classes_.enumerators[static_cast<int>(type)][value]);
  }

  Result<Ref<>> value_object(FieldType type, void* value) {
    if (value == nullptr) return t.none();
    return is_node(type) ? node_object(*static_cast<ast::Node*>(value))
                         : session_.object_of(*static_cast<const Constant*>(value));
  }

  Thread& t;
  CompileSession& session_;
  TreeClasses& classes_;
  int depth_ = 0;
};

class TreeImporter {
 public:
  TreeImporter(Thread& t, Compilation& compilation, TreeClasses& classes)
      : t(t), compilation_(compilation), classes_(classes) {}

  Result<ast::Node*> read_node(Object& object, FieldType category) {
    const ast::TypeSchema& type = ast::schema_of(category);
    bool is_choice = static_cast<bool>(classes_.categories[static_cast<int>(category)]);
    if (is_choice && t.is_none(object)) return nullptr;
    Position position;
    if (is_choice && type.has_position) position = TRY(read_position(object, category));
    for (int kind = 0; kind < ast::kKindCount; ++kind) {
      if (ast::schema_of(ast::Kind(kind)).category != category ||
          (is_choice && !TRY(is_instance(t, object, *classes_.nodes[kind]))))
        continue;
      ast::Node* node = TRY(read_fields(object, kind));
      node->position = !is_choice && type.has_position ? TRY(read_position(object, category)) : position;
      return node;
    }
    return t.raise(exc::TypeError, "expected some sort of {}, but got {}", type.name, Repr{object});
  }

 private:
  Failure missing(std::string_view field, std::string_view owner) {
    return t.raise(exc::TypeError, "required field \"{}\" missing from {}", field, owner);
  }

  // An end that is not given equals the start.
  Result<Position> read_position(Object& object, FieldType category) {
    Position position;
    for (int i = 0; i < 4; ++i) {
      Ref<> value = TRY(find_attribute(t, object, Literal::from_table(kPositionNames[i])));
      bool is_optional = i >= 2 && category != FieldType::Pattern;
      if (!value && !is_optional) return missing(kPositionNames[i], ast::schema_of(category).name);
      position.*kPositionParts[i] = is_optional && (!value || t.is_none(*value))
                                        ? position.*kPositionParts[i - 2]
                                        : TRY(read_int(*value, FieldType::Int));
    }
    return position;
  }

  Result<ast::Node*> read_fields(Object& object, int kind) {
    const ast::NodeSchema& schema = ast::schema_of(ast::Kind(kind));
    if (t.native_stack_is_low()) return Recursion::overflow(t, " while traversing a node");
    Recursion level(t);
    if (t.recursion_remaining < 0)
      return t.raise(exc::RecursionError, "maximum recursion depth exceeded while traversing '{}' node", schema.name);
    auto* node = new (std::memset(compilation_.allocate(schema.size), 0, schema.size)) ast::Node{ast::Kind(kind)};
    for (size_t i = 0; i < schema.fields.size(); ++i) {
      const FieldSchema& field = schema.fields[i];
      Ref<> value = TRY(find_attribute(t, object, *classes_.field_names[kind][i]));
      if (field.arity == ast::Arity::Optional && (!value || t.is_none(*value))) continue;
      if (!value) return missing(field.name, schema.name);
      TRY(is_stored_as_int(field.type) ? read_field<int>(*node, field, *value)
                                       : read_field<const void*>(*node, field, *value));
    }
    for (const FieldSchema& field : schema.fields) {
      if (field.arity != ast::Arity::One || is_stored_as_int(field.type) || field.in<void*>(*node) != nullptr) continue;
      return t.raise(exc::ValueError, "field '{}' is required for {}", field.name, schema.name);
    }
    return node;
  }

  template <class Stored>
  Result<void> read_field(ast::Node& node, const FieldSchema& field, Object& value) {
    auto read = [&](Object& item) {
      if constexpr (std::is_same_v<Stored, int>) {
        return read_int(item, field.type);
      } else {
        return read_pointer(item, field);
      }
    };
    if (!field.is_list()) {
      field.in<Stored>(node) = TRY(read(value));
      return {};
    }
    std::string_view owner = ast::schema_of(node.tag).name;
    auto* list = cast_if<List>(value);
    if (list == nullptr)
      return t.raise(exc::TypeError, "{} field \"{}\" must be a list, not a {}", owner, field.name, *value.type);
    std::vector<Stored> items(list->size);
    for (size_t i = 0; i < items.size(); ++i) {
      items[i] = TRY(read(*retain((*list)[static_cast<Size>(i)])));
      if (list->size != std::ssize(items))
        return t.raise(exc::RuntimeError, "{} field \"{}\" changed size during iteration", owner, field.name);
    }
    field.in<std::span<Stored>>(node) = compilation_.copy(items);
    return {};
  }

  Result<int> read_int(Object& value, FieldType type) {
    if (type == FieldType::Int)
      return is<Int>(value) ? to_int32(t, value) : t.raise(exc::ValueError, "invalid integer value: {}", Repr{value});
    const std::vector<Ref<>>& known = classes_.enumerators[static_cast<int>(type)];
    for (size_t i = 0; i < known.size(); ++i) {
      if (TRY(is_instance(t, value, *known[i]->type))) return static_cast<int>(i);
    }
    return t.raise(exc::TypeError, "expected some sort of {}, but got {}", ast::schema_of(type).name, Repr{value});
  }

  Result<const void*> read_pointer(Object& value, const FieldSchema& field) {
    if (is_node(field.type)) return TRY(read_node(value, field.type));
    if (field.type == FieldType::Identifier && t.is_none(value) && !field.is_list()) return nullptr;
    if (field.type == FieldType::Identifier && !is_exact<Str>(value))
      return t.raise(exc::TypeError, "AST identifier must be of type str");
    return TRY(read_constant(value));
  }

  Result<const Constant*> read_constant(Object& value) {
    ConstantPool& pool = compilation_.constants;
    if (t.is_none(value)) return pool.none();
    if (&value == t.singletons.ellipsis) return pool.ellipsis();
    if (value.type == t.types.boolean) return pool.boolean(&value == t.singletons.booleans[1]);
    switch (value.type->exact_kind) {
      case Kind::Int: return pool.integer({digits_of(value.as<Int>()), value.as<Int>().is_negative()});
      case Kind::Float: return pool.real(value.as<Float>().value);
      case Kind::Complex: return pool.complex({value.as<Complex>().real, value.as<Complex>().imag});
      case Kind::Str: return pool.str(lenient_utf8(value.as<Str>()));
      case Kind::Bytes: return pool.bytes(value.as<Bytes>().view());
      default: break;
    }
    if (value.type != t.types.tuple && value.type != t.types.frozenset)
      return t.raise(exc::TypeError, "got an invalid type in Constant: {}", *value.type);
    Recursion level(t);
    TRY(level.check(" during compilation"));
    TRY(t.charge());
    Ref<Tuple> objects = TRY(Tuple::from_iterable(t, value));
    std::vector<const Constant*> items;
    for (Object* item : *objects) items.push_back(TRY(read_constant(*item)));
    return value.type == t.types.tuple ? pool.tuple(items) : pool.frozen_set(items);
  }

  Thread& t;
  Compilation& compilation_;
  TreeClasses& classes_;
};

}  // namespace

Result<Ref<>> tree_to_object(Thread& t, CompileSession& session, ast::Root& root) {
  return TreeExporter(t, session, *TRY(tree_classes(t))).node_object(root);
}

Result<ast::Root*> tree_from_object(Thread& t, Compilation& compilation, Object& object) {
  constexpr ast::Kind kRootByMode[] = {ast::Kind::Module, ast::Kind::Expression, ast::Kind::Interactive,
                                       ast::Kind::FunctionType};
  TreeClasses& classes = *TRY(tree_classes(t));
  Type& wanted = *classes.nodes[static_cast<int>(kRootByMode[static_cast<int>(compilation.options.mode)])];
  if (!TRY(is_instance(t, object, wanted)))
    return t.raise(exc::TypeError, "expected {} node, got {}", wanted, *object.type);
  return &TRY(TreeImporter(t, compilation, classes).read_node(object, FieldType::Root))->as<ast::Root>();
}

}  // namespace imugi
