// The code generator, which turns each body of the tree into a flow graph.
//
// Every instruction takes the unit's current position. An expression sets it for its own duration, while a statement
// sets it for good; after clear_position(), instructions later inherit the position of whatever runs before them.
// Blocks are created in the same order as in CPython, because that decides where copied exits are laid out.
#pragma once

#include <string>
#include <vector>

#include "compiler/flow_graph.h"
#include "compiler/scopes.h"

namespace imugi {

inline constexpr const char* kLateFutureImport = "from __future__ imports must occur at the beginning of the file";

namespace ast {

class CodeGenerator {
 public:
  CodeGenerator(Compilation& compilation, ScopeTable& scopes, int last_future_line)
      : compilation_(compilation), pool_(compilation.constants), scopes_(scopes), last_future_line_(last_future_line) {}
  const Constant* compile(const Root& root);

 private:
  // Beyond this many operands, a collection is built piece by piece to keep the stack small.
  static constexpr size_t kStackBudget = 30;

  // A construct that `return`, `break` and `continue` must clean up as they leave it.
  struct Region {
    enum class Type : uint8_t {
      While,
      For,
      TryExcept,
      TryFinally,
      FinallyHandler,
      With,
      Handlers,
      StarHandlers,
      HandlerBody,
      PendingValue,
      AsyncClause
    };
    Type type;
    const Node* node = nullptr;
    Block* repeat = nullptr;
    Block* exit = nullptr;
  };

  struct Unit {
    Unit* parent;
    Scope& scope;
    Identifier name;
    Identifier qualified_name = nullptr;
    Identifier class_name = nullptr;
    int first_line;
    const Arguments* arguments = nullptr;
    FlowGraph graph;
    Block* block = graph.entry();
    Position position;
    ConstantIndex constants, names, locals, cells, frees;
    std::vector<Region> regions;
  };

  struct PatternState {
    std::vector<Identifier> captures;  // Their values wait under the subject until the whole pattern has matched.
    std::vector<Block*> failures;      // The block at index n pops n values.
    int values_on_top = 0;
    bool may_be_irrefutable = true;
  };

  // units.cpp
  Block* new_block() { return unit_->graph.add_block(); }
  void begin(Block* block) { unit_->block = unit_->block->next = block; }
  void place(const Node& node) { unit_->position = node.position; }
  void clear_position() { unit_->position = {}; }
  StackInstruction& emit(Opcode op, size_t argument = 0);
  void jump(Opcode op, Block* target) { emit(op).target = target; }
  void emit_unplaced(Opcode op, Block* target = nullptr) { emit(op) = {.op = op, .target = target}; }
  void load(const Constant* value) { emit(Opcode::LoadConst, unit_->constants.add(value)); }
  void load_none() { load(pool_.none()); }
  Identifier mangled(Identifier name) { return mangle(pool_, unit_->class_name, name); }
  void emit_named(Opcode op, Identifier name) { emit(op, unit_->names.add(mangled(name))); }
  void emit_call(size_t argument_count);
  void access(Identifier name, Context context);
  void access(std::string_view name, Context context) { access(pool_.str(name), context); }
  void check_assignable(Identifier name, Context context = Context::Store);
  [[noreturn]] void fail(std::string message) { compilation_.fail(unit_->position, std::move(message)); }
  bool in_function() const { return unit_->scope.type == Scope::Type::Function; }
  bool allows_top_level_await() const { return compilation_.options.allow_top_level_await && !unit_->parent; }
  bool postpones_annotations() const {
    return (compilation_.options.future_flags & code_flag::kFutureAnnotations) != 0;
  }
  void enter(Unit& unit);
  const Constant* leave();
  uint32_t code_flags() const;
  std::vector<Identifier> lay_out_variables(std::string& kinds, uint32_t flags);
  void make_function(const Constant* code, int parts);
  void module_or_class_body(Body body);

  // definitions.cpp
  void function_definition(const FunctionDef& function);
  void lambda(const Lambda& lambda);
  void class_definition(const ClassDef& definition);
  int default_values(const Arguments& arguments);
  int annotations(const FunctionDef& function);
  void annotation(const Expr& expression);
  void apply_decorators(Exprs decorators);
  void comprehension(const Expr& node, std::span<Comprehension*> clauses);
  void comprehension_clause(const Expr& node, std::span<Comprehension*> clauses, size_t index, int depth);
  void comprehension_element(const Expr& node, int depth);

  // statements.cpp
  void visit(Body body);
  void visit(const Stmt& statement);
  void expression_statement(const Expr& value);
  void augmented_assignment(const AugAssign& statement);
  void annotated_assignment(const AnnAssign& statement);
  void evaluate_and_discard(const Expr* expression);
  void evaluate_index_parts(const Expr& index);
  void import(const Import& statement);
  void import_from(const ImportFrom& statement);
  void assertion(const Assert& statement);

  // control.cpp
  void if_statement(const If& statement);
  void while_loop(const While& loop);
  void for_loop(const For& loop);
  void async_for_loop(const For& loop);
  void await_next_item(Block* exhausted);
  void return_statement(const Return& statement);
  void leave_loop(const Stmt& statement);
  void push_region(const Region& region);
  void pop_region() { unit_->regions.pop_back(); }
  void unwind(const Region& region, bool keeps_top);
  std::optional<Region> unwind_regions(bool keeps_top, bool stops_at_loop);
  void require_async(const char* message);

  // handlers.cpp
  void try_statement(const Try& statement);
  void try_finally(const Try& statement);
  void try_except(const Try& statement);
  void except_clause(const ExceptHandler& handler, Block* end);
  void try_except_star(const Try& statement);
  void except_star_clause(const ExceptHandler& handler, bool is_first);
  void guarded_body(Body body, Block* start, Block* handler);
  void begin_handler(Block* handler, Block* cleanup);
  void restore_and_reraise(Block* cleanup);
  void unbind(Identifier name);
  void with_statement(const With& statement, size_t index);
  void call_exit_normally(bool is_async);

  // expressions.cpp
  void visit(Exprs expressions);
  void visit(const Expr& expression);
  void generate(const Expr& expression);
  void jump_if(const Expr& test, bool outcome, Block* target);
  void comparison(const Compare& node);
  void comparison_chain(const Compare& node, Opcode on_false, Block* cleanup);
  void emit_binary(Operator op, bool in_place);
  void attribute(const Attribute& node);
  void place_at_attribute_name(const Attribute& node);
  void formatted_value(const FormattedValue& node);
  void joined_string(const JoinedStr& node);
  void emit_yield();
  void delegate(bool is_await);
  void await(int origin);

  // collections.cpp
  void sequence(const List& node);
  void unpack(size_t count, std::optional<size_t> star, const char* overflow_message);
  void build_collection(Exprs items, size_t already_pushed, Kind kind);
  void dict(const Dict& node);
  void dict_run(const Dict& node, size_t begin, size_t end);
  void call(const Call& node);
  bool method_call(const Call& node);
  void check_keywords(std::span<Keyword*> keywords);
  void call_with(size_t already_pushed, Exprs arguments, std::span<Keyword*> keywords);
  void keyword_names(std::span<Keyword*> keywords);
  void keyword_run(std::span<Keyword*> keywords);

  // warnings.cpp
  void warn_if_not_callable(const Expr& function);
  void warn_if_not_subscriptable(const Subscript& node);
  void warn_if_literal_identity(const Compare& node);

  // patterns.cpp
  void match_statement(const Match& statement);
  void match(const Pattern& pattern, PatternState& state);
  void match_part(const Pattern& pattern, PatternState& state);
  void match_as(const MatchAs& pattern, PatternState& state);
  void match_or(const MatchOr& pattern, PatternState& state);
  void match_sequence(const MatchSequence& pattern, PatternState& state);
  void match_by_index(std::span<Pattern*> items, size_t star, PatternState& state);
  void match_mapping(const MatchMapping& pattern, PatternState& state);
  void match_class(const MatchClass& pattern, PatternState& state);
  void match_length(CompareOp op, size_t length, PatternState& state);
  void capture(Identifier name, PatternState& state);
  void add_capture(Identifier name, PatternState& state);
  void jump_to_failure(Opcode op, PatternState& state);
  void emit_failures(PatternState& state);
  void rotate(size_t count);

  Compilation& compilation_;
  ConstantPool& pool_;
  ScopeTable& scopes_;
  int last_future_line_;
  bool is_interactive_ = false;
  Unit* unit_ = nullptr;
};

}  // namespace ast
}  // namespace imugi
