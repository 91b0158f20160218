// The match statement.
//
// A pattern consumes the subject on top of the stack. What it captures is rotated beneath the values still in use, and
// is stored only once the whole case has matched; a mismatch jumps to a block that pops the right number of values.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/generator.h"

namespace imugi::ast {
namespace {

bool is_wildcard(const Pattern* pattern) { return pattern->is(Kind::MatchAs) && !pattern->as<MatchAs>().name; }
bool is_star_wildcard(const Pattern* pattern) { return pattern->is(Kind::MatchStar) && !pattern->as<MatchStar>().name; }

}  // namespace

void CodeGenerator::match_statement(const Match& statement) {
  visit(*statement.subject);
  Block* end = new_block();
  size_t count = statement.cases.size();
  bool has_default = count > 1 && is_wildcard(statement.cases.back()->pattern);
  size_t tested = has_default ? count - 1 : count;
  for (size_t i = 0; i < tested; ++i) {
    const MatchCase& current = *statement.cases[i];
    bool keeps_subject = i + 1 < tested;
    place(*current.pattern);
    if (keeps_subject) emit(Opcode::Copy, 1);
    PatternState state{.may_be_irrefutable = current.guard || i + 1 == count};
    match(*current.pattern, state);
    for (Identifier name : state.captures) access(name, Context::Store);
    if (current.guard) {
      if (state.failures.empty()) state.failures.push_back(new_block());
      jump_if(*current.guard, false, state.failures[0]);
    }
    if (keeps_subject) emit(Opcode::PopTop);
    visit(current.body);
    jump(Opcode::JumpForward, end);
    place(*current.pattern);
    emit_failures(state);
  }
  if (has_default) {
    const MatchCase& last = *statement.cases.back();
    place(*last.pattern);
    emit(Opcode::Nop);
    if (last.guard) jump_if(*last.guard, false, end);
    visit(last.body);
  }
  begin(end);
}

void CodeGenerator::jump_to_failure(Opcode op, PatternState& state) {
  size_t pops = state.values_on_top + state.captures.size();
  while (state.failures.size() <= pops) state.failures.push_back(new_block());
  jump(op, state.failures[pops]);
}

void CodeGenerator::emit_failures(PatternState& state) {
  for (; !state.failures.empty(); state.failures.pop_back()) {
    begin(state.failures.back());
    if (state.failures.size() > 1) emit(Opcode::PopTop);
  }
}

// Moves the top value down to the given depth.
void CodeGenerator::rotate(size_t count) {
  for (; count > 1; --count) emit(Opcode::Swap, count);
}

void CodeGenerator::add_capture(Identifier name, PatternState& state) {
  if (std::count(state.captures.begin(), state.captures.end(), name) > 0)
    fail(fmt::format("multiple assignments to name {} in pattern", name->repr()));
  state.captures.push_back(name);
}

void CodeGenerator::capture(Identifier name, PatternState& state) {
  if (!name) {
    emit(Opcode::PopTop);
    return;
  }
  check_assignable(name);
  add_capture(name, state);
  rotate(state.values_on_top + state.captures.size());
}

void CodeGenerator::match_part(const Pattern& pattern, PatternState& state) {
  bool outer = state.may_be_irrefutable;
  state.may_be_irrefutable = true;
  match(pattern, state);
  state.may_be_irrefutable = outer;
}

void CodeGenerator::match(const Pattern& pattern, PatternState& state) {
  Compilation::Descent descent(compilation_);
  place(pattern);
  switch (pattern.tag) {
    case Kind::MatchSequence: return match_sequence(pattern.as<MatchSequence>(), state);
    case Kind::MatchMapping: return match_mapping(pattern.as<MatchMapping>(), state);
    case Kind::MatchClass: return match_class(pattern.as<MatchClass>(), state);
    case Kind::MatchStar: return capture(pattern.as<MatchStar>().name, state);
    case Kind::MatchAs: return match_as(pattern.as<MatchAs>(), state);
    case Kind::MatchOr: return match_or(pattern.as<MatchOr>(), state);
    case Kind::MatchSingleton:
      load(pattern.as<MatchSingleton>().value);
      emit(Opcode::IsOp, 0);
      break;
    default: {
      const Expr& value = *pattern.as<MatchValue>().value;
      if (!value.is(Kind::Literal) && !value.is(Kind::Attribute))
        fail("patterns may only match literals and attribute lookups");
      visit(value);
      emit(Opcode::CompareOp, static_cast<size_t>(CompareOp::Equal));
    }
  }
  jump_to_failure(Opcode::PopJumpForwardIfFalse, state);
}

void CodeGenerator::match_as(const MatchAs& pattern, PatternState& state) {
  if (pattern.pattern) {
    emit(Opcode::Copy, 1);
    ++state.values_on_top;
    match(*pattern.pattern, state);
    --state.values_on_top;
  } else if (!state.may_be_irrefutable) {
    fail(fmt::format("{} makes remaining patterns unreachable",
                     pattern.name ? "name capture " + pattern.name->repr() : "wildcard"));
  }
  capture(pattern.name, state);
}

void CodeGenerator::match_or(const MatchOr& pattern, PatternState& state) {
  Block* end = new_block();
  std::vector<Identifier> order;  // That of the first alternative, to which the others adapt.
  for (size_t i = 0; i < pattern.patterns.size(); ++i) {
    place(*pattern.patterns[i]);
    PatternState alternative{.may_be_irrefutable = state.may_be_irrefutable && i + 1 == pattern.patterns.size()};
    emit(Opcode::Copy, 1);
    match(*pattern.patterns[i], alternative);
    std::vector<Identifier>& captures = alternative.captures;
    if (i == 0) order = captures;
    if (!std::is_permutation(order.begin(), order.end(), captures.begin(), captures.end()))
      fail("alternative patterns bind different names");
    for (ptrdiff_t wanted = std::ssize(order) - 1; wanted >= 0; --wanted) {
      ptrdiff_t found = std::find(captures.begin(), captures.end(), order[wanted]) - captures.begin();
      if (found == wanted) continue;
      std::rotate(captures.begin(), captures.begin() + found + 1, captures.begin() + wanted + 1);
      for (ptrdiff_t turn = 0; turn <= found; ++turn) rotate(wanted + 1);
    }
    jump(Opcode::JumpForward, end);
    emit_failures(alternative);
  }
  emit(Opcode::PopTop);
  jump_to_failure(Opcode::JumpForward, state);
  begin(end);
  size_t depth = order.size() + 1 + state.values_on_top + state.captures.size();
  for (Identifier name : order) {
    rotate(depth);
    add_capture(name, state);
  }
  emit(Opcode::PopTop);
}

void CodeGenerator::match_length(CompareOp op, size_t length, PatternState& state) {
  emit(Opcode::GetLen);
  load(pool_.integer(static_cast<int64_t>(length)));
  emit(Opcode::CompareOp, static_cast<size_t>(op));
  jump_to_failure(Opcode::PopJumpForwardIfFalse, state);
}

void CodeGenerator::match_sequence(const MatchSequence& pattern, PatternState& state) {
  std::span<Pattern*> items = pattern.patterns;
  std::optional<size_t> star;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!items[i]->is(Kind::MatchStar)) continue;
    if (star) fail("multiple starred names in sequence pattern");
    star = i;
  }
  ++state.values_on_top;
  emit(Opcode::MatchSequence);
  jump_to_failure(Opcode::PopJumpForwardIfFalse, state);
  if (!star) match_length(CompareOp::Equal, items.size(), state);
  if (star && items.size() > 1) match_length(CompareOp::GreaterEqual, items.size() - 1, state);
  bool needs_no_item = std::all_of(items.begin(), items.end(),
                                   [](Pattern* item) { return is_wildcard(item) || is_star_wildcard(item); });
  if (needs_no_item || (star && is_star_wildcard(items[*star]))) {
    if (!needs_no_item) match_by_index(items, *star, state);
    --state.values_on_top;
    emit(Opcode::PopTop);
    return;
  }
  unpack(items.size(), star, "too many expressions in star-unpacking sequence pattern");
  state.values_on_top += static_cast<int>(items.size()) - 1;
  for (const Pattern* item : items) {
    --state.values_on_top;
    match_part(*item, state);
  }
}

// With `*_`, there is no need to go through the items in the middle.
void CodeGenerator::match_by_index(std::span<Pattern*> items, size_t star, PatternState& state) {
  for (size_t i = 0; i < items.size(); ++i) {
    if (i == star || is_wildcard(items[i])) continue;
    emit(Opcode::Copy, 1);
    if (i > star) emit(Opcode::GetLen);
    load(pool_.integer(static_cast<int64_t>(i < star ? i : items.size() - i)));
    if (i > star) emit_binary(Operator::Sub, false);
    emit(Opcode::BinarySubscr);
    match_part(*items[i], state);
  }
}

void CodeGenerator::match_mapping(const MatchMapping& pattern, PatternState& state) {
  size_t count = pattern.keys.size();
  ++state.values_on_top;
  emit(Opcode::MatchMapping);
  jump_to_failure(Opcode::PopJumpForwardIfFalse, state);
  if (count == 0 && !pattern.rest) {
    --state.values_on_top;
    emit(Opcode::PopTop);
    return;
  }
  if (count > 0) match_length(CompareOp::GreaterEqual, count, state);
  DistinctConstants seen;
  for (const Expr* key : pattern.keys) {
    if (const Constant* value = literal_value(key)) {
      if (!seen.add(*value)) fail(fmt::format("mapping pattern checks duplicate key ({})", value->repr()));
    } else if (!key->is(Kind::Attribute)) {
      fail("mapping pattern keys may only match literals and attribute lookups");
    }
    visit(*key);
  }
  emit(Opcode::BuildTuple, count);
  emit(Opcode::MatchKeys);
  state.values_on_top += 2;  // The keys and their values.
  emit(Opcode::Copy, 1);
  load_none();
  emit(Opcode::IsOp, 1);
  jump_to_failure(Opcode::PopJumpForwardIfFalse, state);
  emit(Opcode::UnpackSequence, count);
  state.values_on_top += static_cast<int>(count) - 1;
  for (const Pattern* value : pattern.patterns) {
    --state.values_on_top;
    match_part(*value, state);
  }
  state.values_on_top -= 2;
  if (!pattern.rest) {
    emit(Opcode::PopTop);
    emit(Opcode::PopTop);
    return;
  }
  // The rest is a copy of the subject, less the keys.
  emit(Opcode::BuildMap, 0);
  emit(Opcode::Swap, 3);
  emit(Opcode::DictUpdate, 2);
  emit(Opcode::UnpackSequence, count);
  for (; count > 0; --count) {
    emit(Opcode::Copy, count + 1);
    emit(Opcode::Swap, 2);
    emit(Opcode::DeleteSubscr);
  }
  capture(pattern.rest, state);
}

void CodeGenerator::match_class(const MatchClass& pattern, PatternState& state) {
  std::span<Identifier> names = pattern.kwd_attrs;
  std::unordered_set<Identifier> seen;
  for (size_t i = 0; i < names.size(); ++i) {
    place(*pattern.kwd_patterns[i]);
    check_assignable(names[i]);
    if (!seen.insert(names[i]).second)
      fail(fmt::format("attribute name repeated in class pattern: {}", names[i]->text()));
  }
  place(pattern);
  visit(*pattern.cls);
  load(pool_.tuple(names));
  emit(Opcode::MatchClass, pattern.patterns.size());
  emit(Opcode::Copy, 1);
  load_none();
  emit(Opcode::IsOp, 1);
  ++state.values_on_top;
  jump_to_failure(Opcode::PopJumpForwardIfFalse, state);
  size_t count = pattern.patterns.size() + names.size();
  emit(Opcode::UnpackSequence, count);
  state.values_on_top += static_cast<int>(count) - 1;
  for (auto group : {pattern.patterns, pattern.kwd_patterns}) {
    for (const Pattern* part : group) {
      --state.values_on_top;
      is_wildcard(part) ? void(emit(Opcode::PopTop)) : match_part(*part, state);
    }
  }
}

}  // namespace imugi::ast
