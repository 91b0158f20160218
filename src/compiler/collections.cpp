// Displays, unpacking and calls.
#include <fmt/core.h>

#include "compiler/generator.h"

namespace imugi::ast {
namespace {

bool is_starred(const Expr* item) { return item->is(Kind::Starred); }
bool is_literal(const Expr* item) { return item->is(Kind::Literal); }

bool unpacks_arguments(Exprs arguments, std::span<Keyword*> keywords) {
  return std::any_of(arguments.begin(), arguments.end(), is_starred) ||
         std::any_of(keywords.begin(), keywords.end(), [](const Keyword* keyword) { return !keyword->arg; });
}

const Constant* tuple_of_literals(ConstantPool& pool, Exprs items) {
  std::vector<const Constant*> values;
  for (const Expr* item : items) values.push_back(literal_value(item));
  return pool.tuple(values);
}

const Constant* tuple_of_keywords(ConstantPool& pool, std::span<Keyword*> keywords) {
  std::vector<Identifier> names;
  for (const Keyword* keyword : keywords) names.push_back(keyword->arg);
  return pool.tuple(names);
}

}  // namespace

void CodeGenerator::unpack(size_t count, std::optional<size_t> star, const char* overflow_message) {
  if (!star) {
    emit(Opcode::UnpackSequence, count);
    return;
  }
  size_t after = count - *star - 1;
  if (*star > 0xff || after >= INT32_MAX >> 8) fail(overflow_message);
  emit(Opcode::UnpackEx, *star | after << 8);
}

void CodeGenerator::sequence(const List& node) {
  if (node.ctx == Context::Load) return build_collection(node.elts, 0, node.tag);
  if (node.ctx == Context::Del) return visit(node.elts);
  std::optional<size_t> star;
  for (size_t i = 0; i < node.elts.size(); ++i) {
    if (!is_starred(node.elts[i])) continue;
    if (star) fail("multiple starred expressions in assignment");
    star = i;
  }
  unpack(node.elts.size(), star, "too many expressions in star-unpacking assignment");
  for (const Expr* target : node.elts) visit(is_starred(target) ? *target->as<Starred>().value : *target);
}

// `kind` is List, Tuple or Set. A tuple that cannot be built at once starts as a list.
void CodeGenerator::build_collection(Exprs items, size_t already_pushed, Kind kind) {
  bool is_set = kind == Kind::Set, is_tuple = kind == Kind::Tuple;
  Opcode build = is_set ? Opcode::BuildSet : Opcode::BuildList,
         extend = is_set ? Opcode::SetUpdate : Opcode::ListExtend;
  if (items.size() > 2 && std::all_of(items.begin(), items.end(), is_literal)) {
    const Constant* values = tuple_of_literals(pool_, items);
    if (is_tuple && already_pushed == 0) return load(values);
    emit(build, already_pushed);
    load(is_set ? pool_.frozen_set(values->items()) : values);
    emit(extend, 1);
  } else {
    bool is_large = items.size() + already_pushed > kStackBudget;
    size_t on_stack = is_large ? 0 : std::find_if(items.begin(), items.end(), is_starred) - items.begin();
    visit(items.first(on_stack));
    if (is_tuple && on_stack == items.size()) {
      emit(Opcode::BuildTuple, already_pushed + on_stack);
      return;
    }
    emit(build, already_pushed + on_stack);
    for (const Expr* item : items.subspan(on_stack)) {
      visit(is_starred(item) ? *item->as<Starred>().value : *item);
      emit(is_starred(item) ? extend : is_set ? Opcode::SetAdd : Opcode::ListAppend, 1);
    }
  }
  if (is_tuple) emit(Opcode::ListToTuple);
}

// Builds a dict of the `key: value` items in a range.
void CodeGenerator::dict_run(const Dict& node, size_t begin, size_t end) {
  Exprs keys = node.keys.subspan(begin, end - begin), values = node.values.subspan(begin, end - begin);
  bool is_large = keys.size() * 2 > kStackBudget;
  if (keys.size() > 1 && !is_large && std::all_of(keys.begin(), keys.end(), is_literal)) {
    visit(values);
    load(tuple_of_literals(pool_, keys));
    emit(Opcode::BuildConstKeyMap, keys.size());
    return;
  }
  if (is_large) emit(Opcode::BuildMap, 0);
  for (size_t i = 0; i < keys.size(); ++i) {
    visit(*keys[i]);
    visit(*values[i]);
    if (is_large) emit(Opcode::MapAdd, 1);
  }
  if (!is_large) emit(Opcode::BuildMap, keys.size());
}

void CodeGenerator::dict(const Dict& node) {
  constexpr size_t kMaxRun = kStackBudget / 2 + 2;
  size_t count = node.keys.size();
  if (count == 0 || !node.keys[0]) emit(Opcode::BuildMap, 0);
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    while (end < count && node.keys[end] && end - begin < kMaxRun) ++end;
    end == begin ? visit(*node.values[end++]) : dict_run(node, begin, end);
    if (begin > 0 || !node.keys[0]) emit(Opcode::DictUpdate, 1);
  }
}

void CodeGenerator::check_keywords(std::span<Keyword*> keywords) {
  std::unordered_map<Identifier, bool> seen;
  for (const Keyword* keyword : keywords) {
    if (!keyword->arg) continue;
    check_assignable(keyword->arg);
    if (!seen.emplace(keyword->arg, true).second)
      compilation_.fail(keyword->position, fmt::format("keyword argument repeated: {}", keyword->arg->text()));
  }
}

void CodeGenerator::call(const Call& node) {
  check_keywords(node.keywords);
  if (method_call(node)) return;
  warn_if_not_callable(*node.func);
  emit(Opcode::PushNull).position = node.func->position;
  visit(*node.func);
  call_with(0, node.args, node.keywords);
}

bool CodeGenerator::method_call(const Call& node) {
  if (!node.func->is(Kind::Attribute) || unpacks_arguments(node.args, node.keywords)) return false;
  const auto& method = node.func->as<Attribute>();
  size_t count = node.args.size() + node.keywords.size();
  if (count + (node.keywords.empty() ? 0 : 1) >= kStackBudget) return false;
  // An attribute of something imported is most likely a module's function.
  if (method.value->is(Kind::Name) &&
      (scopes_.scopes.front().flags_of(method.value->as<Name>().id) & symbol_flag::kImported) != 0)
    return false;
  visit(*method.value);
  place(method);
  place_at_attribute_name(method);
  emit_named(Opcode::LoadMethod, method.attr);
  visit(node.args);
  keyword_names(node.keywords);
  place(node);
  place_at_attribute_name(method);
  emit_call(count);
  return true;
}

// Pushes the values, and names them for the next call.
void CodeGenerator::keyword_names(std::span<Keyword*> keywords) {
  for (const Keyword* keyword : keywords) visit(*keyword->value);
  if (!keywords.empty()) emit(Opcode::KwNames, unit_->constants.add(tuple_of_keywords(pool_, keywords)));
}

// Builds a dict of `name=value` arguments.
void CodeGenerator::keyword_run(std::span<Keyword*> keywords) {
  bool is_large = keywords.size() * 2 > kStackBudget;
  if (keywords.size() > 1 && !is_large) {
    for (const Keyword* keyword : keywords) visit(*keyword->value);
    load(tuple_of_keywords(pool_, keywords));
    emit(Opcode::BuildConstKeyMap, keywords.size());
    return;
  }
  if (is_large) emit_unplaced(Opcode::BuildMap);
  for (const Keyword* keyword : keywords) {
    load(keyword->arg);
    visit(*keyword->value);
    if (is_large) emit(Opcode::MapAdd, 1).position = {};
  }
  if (!is_large) emit(Opcode::BuildMap, keywords.size());
}

void CodeGenerator::call_with(size_t already_pushed, Exprs arguments, std::span<Keyword*> keywords) {
  if (arguments.size() + keywords.size() * 2 <= kStackBudget && !unpacks_arguments(arguments, keywords)) {
    visit(arguments);
    keyword_names(keywords);
    return emit_call(already_pushed + arguments.size() + keywords.size());
  }
  if (already_pushed == 0 && arguments.size() == 1 && is_starred(arguments[0])) {
    visit(*arguments[0]->as<Starred>().value);
  } else {
    build_collection(arguments, already_pushed, Kind::Tuple);
  }
  if (!keywords.empty() && !keywords[0]->arg) emit(Opcode::BuildMap, 0);
  for (size_t begin = 0, end = 0; begin < keywords.size(); begin = end) {
    while (end < keywords.size() && keywords[end]->arg) ++end;
    end == begin ? visit(*keywords[end++]->value) : keyword_run(keywords.subspan(begin, end - begin));
    if (begin > 0 || !keywords[0]->arg) emit(Opcode::DictMerge, 1);
  }
  emit(Opcode::CallFunctionEx, keywords.empty() ? 0 : 1);
}

}  // namespace imugi::ast
