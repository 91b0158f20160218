// Writes one unit's machine code. What seldom runs is put off until the end, and so lies out of the way.
#pragma once

#include <functional>

#include "jit/x64/conventions.h"

namespace imugi::jit {

class Writer final : Allocator, asmjit::ErrorHandler {
 public:
  Writer(Thread& t, const Stubs& stubs, Graph& graph, Unit& unit, asmjit::CodeHolder& code);
  bool run(CodeSpace& space);

 private:
  struct PendingExit {
    Label label;
    ExitPoint point;
  };

  void handleError(asmjit::Error, const char*, asmjit::BaseEmitter*) override { has_failed_ = true; }

  // --- writer.cpp ---
  void write(Node& node) override;
  void write_label(const Block& block) override;
  void write_jump(const Block& target) override { a_.jmp(labels_[target.index]); }
  void write_branch(Node& node, Condition condition, const Block& target) override;
  void write_prologue();
  void adjust_stack(asmjit::InstId instruction);
  void write_call(Node& node);
  void write_return(Node& node);
  void write_guard(Node& node);
  void write_poll(Node& node);
  void jump_if_poll_is_due(Label target);
  void fail_at_random(Label exit);
  Label exit_of(Node& node);
  void note_exit(ExitPoint point);
  void call_stub(Stubs::Name name);
  // Runs `write` later, at the label that it gives.
  Label put_off(std::function<void()> write);

  // --- operands.cpp ---
  void write_move(const Move& move) override;
  void load_fixed(const x86::Gp& to, Node* value);
  x86::Gp word(Node* value, const x86::Gp& scratch);
  x86::Xmm real(Node* value, const x86::Xmm& scratch);
  asmjit::Operand source(Node* value);  // A register, a place in memory or a short constant. It may use rdx.
  asmjit::Operand at(int location);
  x86::Mem pooled(int64_t bits);
  x86::Mem place_of(Node& access, size_t index_input);
  x86::Gp word_result(Node& node, Node* heir = nullptr) { return x86::gpq(define(node, heir)); }
  x86::Xmm real_result(Node& node, Node* heir = nullptr) { return x86::xmm(define(node, heir) - kFirstReal); }
  void copy(const x86::Reg& to, const asmjit::Operand& from);
  void write_load(Node& node);
  void write_store(Node& node);

  // --- arithmetic.cpp ---
  void compare(Node& node);
  void jump_if(Node& node, Condition condition, Label target);
  void write_truth(Node& node);
  void write_select(Node& node);
  void write_word_operation(Node& node);
  void write_real_operation(Node& node);
  void write_shift(Node& node);
  void write_division(Node& node);
  void write_conversion(Node& node);

  // --- objects.cpp ---
  void box_in_rax(Node& number, const asmjit::Operand& from);
  void write_box(Node& node);
  void write_unbox(Node& node);
  void unbox_word(Node& node, const x86::Gp& result, const x86::Gp& box, Label exit);
  void write_rebox(Node& node);
  void write_allocate(Node& node);
  void write_retain(Node& node);
  void write_release(Node& node);
  void release_number(const x86::Gp& box);
  void write_same_text(Node& node);
  void write_box_bool(Node& node);

  Thread& t_;
  const Stubs& stubs_;
  asmjit::CodeHolder& code_;
  x86::Assembler a_;
  std::vector<Label> labels_;
  Label some_stub_;
  std::vector<std::pair<size_t, Stubs::Name>> stub_calls_;  // By where each ends.
  std::vector<size_t> stack_adjustments_;                   // Likewise.
  std::vector<std::pair<Label, std::function<void()>>> later_;
  std::vector<PendingExit> exits_;
  std::vector<std::pair<int64_t, Label>> constants_;
  bool has_failed_ = false;
};

}  // namespace imugi::jit
