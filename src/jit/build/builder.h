// From register code to a graph, by running it on nodes in place of objects. Every optimisation happens on the way.
//
// An instruction first makes its guards, while the interpreter could still run it from the start. Then its operands
// become chores, it acts, and it ends its path by go_to(). The walk joins the paths that arrive at each instruction.
#pragma once

#include <deque>
#include <map>

#include "jit/build/merges.h"

namespace imugi::jit {

class Builder : Merges {
 public:
  Builder(const Request& request, Graph& graph) : Merges(request, graph) {}
  // False if the graph would be too large.
  bool run();
  // The code that it has inlined.
  std::vector<History*> inlined() const;

 private:
  using I = Instruction;
  struct TooLarge {};
  struct Arrival {
    Scope* scope;
    int index;
    size_t serial;
    State state;
  };
  // What to do for one type. Types with equal keys share one action; a type with no action is left to general().
  struct Strategy {
    Action action;
    std::optional<std::array<intptr_t, 3>> key = std::nullopt;
  };
  using Planner = std::function<Strategy(Type&)>;
  using WithNode = std::function<void(Node*)>;
  struct CallSite {
    Node* callee;
    Nodes arguments;
    Tuple* keywords;
    Node* method = nullptr;  // A bound method that the callee and the first argument have come from.
  };
  // Where an instance keeps its own value for a name.
  struct OwnPlace {
    enum class Kind : uint8_t { Nowhere, Slot, Inline, CheckedInline, Dict } kind;
    int start = 0, index = -1;  // The slot, or the InlineAttributes and a value of those.

    int offset() const;
    intptr_t key() const { return static_cast<intptr_t>(kind) | start << 8 | intptr_t{index} << 32; }
  };
  struct Lookups {
    Helper by_object, by_int, by_tuple;
  };

  // --- walk.cpp ---
  void go_to(int index);
  void go_on();
  void walk(Scope& scope, int from, int to);
  std::vector<State> take_arrivals(Scope& scope, int index);
  void build_loop(Scope& scope, LoopRange loop);
  uint32_t signature(Node* value, uint32_t mark) const;
  void check_size();
  void build_at(int index);

  // --- entrances.cpp ---
  void enter_by_call(Scope& scope);
  void enter_on_frame(Scope& scope, int depth);
  void enter_by_resumption(Scope& scope);
  void build_return(Node* result);
  void build_yield();
  void write_back(int depth);
  void make_generator();

  // --- steps.cpp ---
  I& ip() const { return *state_.level().ip; }
  Op op() const { return op_info(ip().op()).general; }
  Scope& scope() const { return *state_.level().scope; }
  Code& code() const { return scope().history.code; }
  int index() const { return scope().index_of(&ip()); }
  Record& record() const { return scope().history.record_of(&ip()); }
  bool has_run(int index) const { return scope().history.records[index].has(Record::kHasRun); }
  Str& name() const { return (*code().names)[ip().imm].as<Str>(); }
  Node* function() const { return state_.slots()[state_.level().first_slot].value; }
  Node*& slot(int index) { return state_.edit_slots()[state_.level().first_slot + 1 + index].value; }
  Node* peek(int index);
  void know_bound(Node* value);
  Node* operand(int index);
  Node* a() { return operand(ip().a); }
  Node* b() { return operand(ip().b); }
  Node* c() { return operand(ip().c); }
  void for_each_temporary_operand(const std::function<void(int)>& f);
  void consume_operands();
  void vacate_operands();
  void vacate_if(uint8_t owns, int index);
  void await(Then then, Expect expect = Expect::Value);
  void finish(Then then = Then::Next);
  void give(Node* result);
  void branch(Test test);
  void conclude(Test test);
  void complete(Node* result);
  void poll();
  Node* call(Helper helper, Rep rep, const Nodes& arguments, Then then, uint16_t flags = 0);
  void give_call(Helper helper, const Nodes& arguments, uint16_t flags = 0, Type* type = nullptr);
  void fill_row(Nodes values, bool hands_over);
  void collect_row();

  // --- dispatch.cpp ---
  void divert(Test test);
  void require(Test test);
  void require_done(Test test);
  void when(Test test, const Action& action);
  Node* present(Node* value);
  Test has_type(Node* value, Type& type);
  void guard_type(Node* value, Type& type);
  void narrow(Node* value, Type& type, bool is_only_one);
  Type* guard_other_type(Node* value);
  std::vector<Type*> seen_types();
  void dispatch(Node* value, const Planner& plan, const Action& otherwise = nullptr);
  void guard_one_of(Node* value, const std::vector<Type*>& types);
  Object* class_attribute(Type& type, Str& name, bool& is_sure);
  bool lacks(Type& type, std::initializer_list<Literal> names);
  Type& acting_as(Type& type, std::initializer_list<Literal> names);
  Function* python_method(Type& type, Literal name);

  // --- instructions.cpp, general.cpp ---
  void build_instruction();
  void build_stack_operation();
  void check_bound(Node* value);
  Node* cell_value(Node* cell);
  void store_cell();
  void store_in_virtual(Node* object, int index, Node* value);
  void copy_free_variables();
  void make_function();
  Node* function_part(Node* function, int index);
  void general();
  void general_stack_operation();

  // --- globals.cpp ---
  Dict* known_scope(Node* scope, Ticket ticket);
  Dict* known_globals();
  Node* entry_of(Dict& dict, Str& name);
  void load_global();
  void store_global();

  // --- numbers.cpp, arithmetic.cpp ---
  uint8_t sorts_of(Node* value, uint8_t seen);
  Node* known_number(Node* value);
  Node* unbox(Node* value, Type& type, uint8_t sorts = 0);
  Node* to_word(Node* value, uint8_t sorts);
  Node* to_real(Node* number);
  Node* boxed(Node* number) { return number->rep == Rep::Real ? make_float(number) : make_int(number); }
  Test has_bits(Node* number, int bits);
  void with_number(Node* value, uint8_t sorts, const WithNode& use);
  void build_arithmetic();
  void compute_on_words(Node* x, Node* y);
  void compute_on_reals(Node* x, Node* y);
  void require_finite(Node* number);
  void add_texts();
  void call_operator();
  void build_unary(Node* value);

  // --- tests.cpp ---
  Test identity(Node* left, Node* right);
  Test truth_of_bool(Node* value);
  void with_truth(Node* value, const std::function<void(Test)>& use);
  Test compare_numbers(CompareOp comparison, Node* x, Node* y);
  Test same_text(Node* left, Node* right);
  void build_comparison();
  void compare_objects(CompareOp comparison);
  void build_membership();

  // --- attributes.cpp ---
  OwnPlace own_place(Type& type, Object* found, int inline_index);
  Node* load_own(OwnPlace place);
  bool is_plain_value(Object& value);
  bool may_intercept_writes(Object& value);
  void give_attribute(Node* value);
  void give_method(Node* method, Node* self);
  void give_bound(Object& method, Node* self);
  Object* unwrap(Object& wrapper);
  void load_from_module();
  void load_from_class(Type& metatype);
  Strategy plan_read(Type& type);
  Strategy plan_descriptor_read(Type& type, Object& found);
  void store_own(OwnPlace place, bool has_few_names);
  void note_assignment(OwnPlace place, bool has_few_names);
  Strategy plan_write(Type& type);

  // --- containers.cpp, tables.cpp ---
  bool is_indexed(Type& type) const;
  bool is_sized(Type& type) const;
  Node* size_of(Node* container, Type& type);
  bool has_index();
  Node* position_in(Type& type);
  Node* item_at(Node* container, Type& type, Node* position);
  Node* character_for(Node* code_point);
  std::optional<Member> raw_item_of(Type& type);
  Node* raw_items(Node* container, Type& type);
  Node* spread_slice();
  Strategy plan_get_item(Type& type);
  Strategy plan_set_item(Type& type);
  void store_raw_item(Type& type, Member item);
  Strategy plan_get_slice(Type& type);
  void build_sequence();
  void append(Node* list, Node* item);
  void pop_last(Node* list);
  Strategy plan_unpack(Type& type);
  bool is_quiet_key(Node* key, uint8_t sorts, Type& container);
  Node* look_up(const Lookups& lookups, Rep rep, Node* container, Node* key);
  Fact lookup_fact(Node* dict, Node* key);
  Node* find_in(Node* container, Type& type, Node* key, bool must_find);
  void set_dict_item();
  Node* store_in_dict(Node* dict, Node* key, Node* value);
  void add_to_set(Node* set, Node* key);
  void remove_from_set(Node* set, Node* key, bool must_find);

  // --- iteration.cpp ---
  Type* iterator_type_for(Type& sequence);
  Type* sequence_type_of(Type& iterator);
  bool is_simply_iterable(Type& type);
  Node* make_iterator(Node* iterable, Type& type);
  Node* make_range_iterator(Node* range);
  Strategy plan_get_iterator(Type& type);
  Node* source_of(Node* iterator, Type& type);
  Test has_next(Node* iterator, Type& type);
  Node* advance(Node* iterator, Type& type);
  void end_loop_unless_next(Node* iterator, Type& type);
  void end_loop();
  bool is_unpacked_at_once();
  void step_in_lockstep(Node* iterator);
  Strategy plan_next(Type& type);
  void step_natively(uint16_t flags);
  void resume_generator(Node* sent, Then then);
  void after_resumption(Node* result, Test has_ended);
  Strategy plan_send(Type& type);

  // --- calls.cpp, inlining.cpp, constructors.cpp, intrinsics.cpp ---
  void build_call();
  void call_site(CallSite site);
  CallSite unbind(CallSite site);
  void call_known(const CallSite& site, Object& callee);
  void call_by_record(const CallSite& site);
  void call_some_function(const CallSite& site);
  void call_function(const CallSite& site, Code* code);
  void call_native(const CallSite& site, const Native& native, Node* self);
  void call_generally(Node* method, const Nodes& values);
  Tuple* keywords() const;
  Code* code_of(Node* function);
  bool bind(const CallSite& site, Code& code, Nodes& parameters);
  Node* default_value(Node* function, Code& code, int parameter);
  bool may_inline(Code& code);
  void enter(Node* function, Code* code, const Nodes& parameters, Node* released = nullptr);
  Action special_call(Function* method, const Nodes& arguments, Then then, Expect expect, bool keeps_operands);
  void call_class(const CallSite& site, Type& type);
  Node* make_instance(Type& type);
  void call_native_class(const CallSite& site, Type& type);
  void convert_number(Node* value, Type& type);
  void make_range(const Nodes& arguments);
  void make_lockstep(const Nodes& arguments, Type& type);
  void call_super(const CallSite& site);
  Strategy plan_super_method(Type& cls, Type& type, Node* self);
  uint8_t argument_sorts(Node* argument);
  bool call_intrinsic(const Native& native, const Nodes& arguments);
  bool call_intrinsic_method(const Native& native, Node* self, const Nodes& arguments);
  void compute_function(const Native& native, Node* argument, Node* number);
  bool choose_extreme(const Nodes& arguments, CompareOp comparison);
  Node* select_int(Test test, Node* if_true, Node* if_false);
  bool is_spent(Node* value);
  void measure(Node* object);
  void test_instance(Node* object, Node* classes);

  std::deque<Scope> scopes_;
  std::vector<Arrival> arrivals_;
  size_t last_serial_ = 0, next_size_check_ = 0;
  std::map<uint64_t, Plan> plans_;  // Of loops, for when they are built again.
  int loops_built_ = 0, loud_calls_ = 0;
  std::deque<std::vector<Type*>> type_sets_;
  Nodes resident_values_;  // What the resident frame's registers held at the start.
  Node* generator_ = nullptr;
};

}  // namespace imugi::jit
