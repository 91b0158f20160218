#include "syntax/schema.h"

#include <cstddef>
#include <type_traits>

namespace imugi::ast {
namespace {

template <class T, class... Candidates>
constexpr int index_among() {
  int index = 0;
  (void)((std::is_same_v<T, Candidates> || (++index, false)) || ...);
  return index;
}

// Identifier and Value are one C++ type, so the spelling tells them apart.
template <class T>
constexpr FieldType field_type(std::string_view spelling = "") {
  if (spelling == "Value") return FieldType::Value;
  return FieldType(index_among<T, Root*, Stmt*, Expr*, Pattern*, ExceptHandler*, TypeIgnore*, Comprehension*,
                               Arguments*, Arg*, Keyword*, Alias*, WithItem*, MatchCase*, Identifier, Value, Context,
                               BoolOperator, Operator, UnaryOperator, Comparison, int>());
}

template <class T>
struct Layout;

#define FIELD(type, name, arity) {#name, field_type<type>(#type), Arity::arity, offsetof(Self, name)},
#define ONE(type, name) FIELD(type, name, One)
#define OPT(type, name) FIELD(type, name, Optional)
#define MANY(type, name) FIELD(type, name, Many)
#define GAPS(type, name) FIELD(type, name, ManyWithGaps)
#define NODE(name, base, python_name, fields)            \
  template <>                                            \
  struct Layout<name> {                                  \
    using Self = name;                                   \
    static constexpr FieldSchema kFields[] = {fields{}}; \
  };
#define VARIANT(name, like)
#include "syntax/nodes.def"
#undef FIELD
#undef ONE
#undef OPT
#undef MANY
#undef GAPS

template <class T>
constexpr NodeSchema describe(std::string_view name) {
  using Category = std::conditional_t<std::is_same_v<typename T::Base, Node>, T, typename T::Base>;
  return {name, field_type<Category*>(), sizeof(T), {Layout<T>::kFields, std::size(Layout<T>::kFields) - 1}};
}

constexpr NodeSchema kNodeSchemas[] = {
#define NODE(name, base, python_name, fields) describe<name>(python_name),
#define VARIANT(name, like) describe<like>(#name),
#include "syntax/nodes.def"
};

constexpr std::string_view kContexts[] = {"Load", "Store", "Del"};
constexpr std::string_view kBoolOperators[] = {"And", "Or"};
constexpr std::string_view kOperators[] = {"Add",    "Sub",    "Mult",  "MatMult", "Div",    "Mod",     "Pow",
                                           "LShift", "RShift", "BitOr", "BitXor",  "BitAnd", "FloorDiv"};
constexpr std::string_view kUnaryOperators[] = {"Invert", "Not", "UAdd", "USub"};
constexpr std::string_view kComparisons[] = {"Eq", "NotEq", "Lt", "LtE", "Gt", "GtE", "Is", "IsNot", "In", "NotIn"};

constexpr TypeSchema kTypeSchemas[kFieldTypeCount] = {
    {"mod"},
    {"stmt", true},
    {"expr", true},
    {"pattern", true},
    {"excepthandler", true},
    {"type_ignore"},
    {"comprehension"},
    {"arguments"},
    {"arg", true},
    {"keyword", true},
    {"alias", true},
    {"withitem"},
    {"match_case"},
    {"identifier"},
    {"constant"},
    {"expr_context", false, kContexts},
    {"boolop", false, kBoolOperators},
    {"operator", false, kOperators},
    {"unaryop", false, kUnaryOperators},
    {"cmpop", false, kComparisons},
    {"int"},
};

}  // namespace

const NodeSchema& schema_of(Kind kind) { return kNodeSchemas[static_cast<int>(kind)]; }
const TypeSchema& schema_of(FieldType type) { return kTypeSchemas[static_cast<int>(type)]; }

}  // namespace imugi::ast
