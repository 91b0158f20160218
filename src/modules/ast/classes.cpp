// _ast: a class for each kind of node.
#include <fmt/core.h>

#include "bind/bind.h"
#include "modules/ast/convert.h"

namespace imugi {
namespace {

struct TreeNode : Object {
  static const TypeSpec spec;
  Field<Dict> dict;
  void edges(auto& visit) { visit(dict); }
};

Result<void> init_tree_node(Thread& t, Object& self, const Args& args) {
  Ref<> declared = TRY(find_attribute(t, *self.type, "_fields"));
  Ref<Tuple> fields = TRY(declared ? Tuple::from_iterable(t, *declared) : Tuple::make(t, 0));
  // Read when it is needed, since __setattr__ may rename the class.
  auto type_name = [&] { return self.type->name().substr(self.type->name().rfind('.') + 1); };
  if (args.count > fields->size) {
    return t.raise(exc::TypeError, "{} constructor takes at most {} positional argument{}", type_name(), fields->size,
                   fields->size == 1 ? "" : "s");
  }
  for (Size i = 0; i < args.count; ++i) {
    if (!is<Str>((*fields)[i]))
      return t.raise(exc::TypeError, "attribute name must be string, not '{}'", *(*fields)[i].type);
    TRY(set_attribute(t, self, (*fields)[i].as<Str>(), &args[i]));
  }
  for (Size i = 0; i < args.keyword_count(); ++i) {
    Str& name = args.keyword_name(i);
    if (std::any_of(fields->begin(), fields->begin() + args.count,
                    [&](Object* field) { return name.equals(field->as<Str>()); })) {
      return t.raise(exc::TypeError, "{} got multiple values for argument '{}'", type_name(), name);
    }
    TRY(set_attribute(t, self, name, &args.keyword_value(i)));
  }
  return {};
}

Result<Ref<Tuple>> reduce_tree_node(Thread& t, TreeNode& self) {
  return tuple_of(t, self.type, t.singletons.empty_tuple, TRY(instance_dict(t, self)));
}

constexpr Method kTreeNodeMethods[] = {method<reduce_tree_node>("__reduce__($self, /)")};
constexpr Accessor kTreeNodeAccessors[] = {kDictAccessor};

constinit const TypeSpec TreeNode::spec = {
    .name = "ast.AST",
    .flags = type_flag::kBaseType,
    .layout = layout_of<TreeNode>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<TreeNode>;
          s.init = init_tree_node;
        },
    .methods = kTreeNodeMethods,
    .accessors = kTreeNodeAccessors,
    .populate = [](Thread& t, Type&, Dict& attributes) -> Result<void> {
      for (Literal name : {Literal("_fields"), Literal("__match_args__"), Literal("_attributes")})
        TRY(attributes.set(t, name, retain(t.singletons.empty_tuple)));
      return {};
    },
};

// A node as the grammar writes it: "Return(expr? value)".
std::string grammar_of(const ast::NodeSchema& schema) {
  std::string text(schema.name);
  for (const ast::FieldSchema& field : schema.fields) {
    std::string_view type = field.name == "type_comment" || field.name == "kind" || field.name == "tag"
                                ? "string"
                                : ast::schema_of(field.type).name;
    text += fmt::format("{}{}{} {}", &field == schema.fields.data() ? "(" : ", ", type,
                        field.is_list()                       ? "*"
                        : field.arity == ast::Arity::Optional ? "?"
                                                              : "",
                        field.name);
  }
  return schema.fields.empty() ? text : text + ')';
}

// `category` is given for a class directly below AST, which says whether its nodes have a position.
Result<Ref<Type>> make_node_class(Thread& t, const ast::NodeSchema& schema, Type& base,
                                  std::optional<ast::FieldType> category, const std::string& doc) {
  Ref<Dict> attributes = TRY(Dict::make(t));
  Ref<Tuple> names = TRY(Tuple::make(t, std::ssize(schema.fields)));
  for (Size i = 0; i < names->size; ++i) {
    names->init(i, TRY(Str::make_interned(t, schema.fields[i].name)));
    if (schema.fields[i].arity == ast::Arity::Optional) TRY(attributes->set(t, (*names)[i], t.none()));
  }
  TRY(attributes->set(t, "_fields", retain(names)));
  TRY(attributes->set(t, "__match_args__", retain(names)));
  TRY(attributes->set(t, "__doc__", TRY(Str::make(t, doc))));
  if (category) {
    auto [line, column, end_line, end_column] = kPositionNames;
    bool has_position = ast::schema_of(*category).has_position;
    TRY(attributes->set(t, "_attributes",
                        TRY(has_position ? tuple_of(t, line, column, end_line, end_column) : tuple_of(t))));
    for (const char* optional : {end_line, end_column}) {
      if (has_position && category != ast::FieldType::Pattern)
        TRY(attributes->set(t, Literal::from_table(optional), t.none()));
    }
  }
  return make_class(t, fmt::format("ast.{}", schema.name), base, attributes.get());
}

Result<void> make_category(Thread& t, TreeClasses& classes, ast::FieldType category) {
  const ast::TypeSchema& type = ast::schema_of(category);
  auto index = static_cast<int>(category);
  std::vector<int> kinds;
  std::string doc;
  auto add_to_doc = [&](std::string_view text, std::string_view separator) {
    (doc += doc.empty() ? fmt::format("{} = ", type.name) : separator) += text;
  };
  for (int kind = 0; kind < ast::kKindCount; ++kind) {
    if (ast::schema_of(ast::Kind(kind)).category != category) continue;
    kinds.push_back(kind);
    add_to_doc(grammar_of(ast::schema_of(ast::Kind(kind))), "\n" + std::string(type.name.size(), ' ') + " | ");
  }
  for (std::string_view name : type.enumerators) add_to_doc(name, " | ");

  bool is_its_own_node = !kinds.empty() && ast::schema_of(ast::Kind(kinds[0])).name == type.name;
  if (!is_its_own_node) classes.categories[index] = TRY(make_node_class(t, {type.name}, *classes.base, category, doc));
  for (int kind : kinds) {
    const ast::NodeSchema& schema = ast::schema_of(ast::Kind(kind));
    classes.nodes[kind] =
        TRY(is_its_own_node ? make_node_class(t, schema, *classes.base, category, grammar_of(schema))
                            : make_node_class(t, schema, *classes.categories[index], {}, grammar_of(schema)));
    for (const ast::FieldSchema& field : schema.fields)
      classes.field_names[kind].push_back(TRY(Str::make_interned(t, field.name)));
  }
  for (std::string_view name : type.enumerators) {
    classes.enumerators[index].push_back(
        TRY(call(t, *TRY(make_node_class(t, {name}, *classes.categories[index], {}, std::string(name))))));
  }
  return {};
}

Result<void> set_up_ast(Thread& t, Module& module) {
  TreeClasses& classes = *TRY(tree_classes(t));
  auto add = [&](Type* type) { return type != nullptr ? module.add(t, type->name(), type) : Result<void>(); };
  TRY(module.add(t, "AST", classes.base));
  for (const Ref<Type>& type : classes.categories) TRY(add(type.get()));
  for (const Ref<Type>& type : classes.nodes) TRY(add(type.get()));
  for (const auto& instances : classes.enumerators) {
    for (const Ref<>& instance : instances) TRY(add(instance->type));
  }
  TRY(module.add(t, "PyCF_ONLY_AST", compile_flag::kOnlyAst));
  TRY(module.add(t, "PyCF_TYPE_COMMENTS", compile_flag::kTypeComments));
  return module.add(t, "PyCF_ALLOW_TOP_LEVEL_AWAIT", compile_flag::kAllowTopLevelAwait);
}

}  // namespace

Result<TreeClasses*> tree_classes(Thread& t) {
  auto& shared = t.state<TreeClasses>();
  if (shared.base) return &shared;
  TreeClasses classes{.base = retain(t.type(TreeNode::spec))};
  for (int i = 0; i < ast::kFieldTypeCount; ++i) {
    auto category = ast::FieldType(i);
    if (is_node(category) || is_enumeration(category)) TRY(make_category(t, classes, category));
  }
  shared = std::move(classes);
  return &shared;
}

Result<bool> is_tree_object(Thread& t, Object& object) { return is_instance(t, object, t.type(TreeNode::spec)); }

extern constinit const ModuleSpec kAstModule = {"_ast", {}, set_up_ast};

}  // namespace imugi
