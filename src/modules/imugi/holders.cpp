// Finding the references to one object, and a shortest path from a root to each.
//
// The search is breadth-first, and takes its roots in four rounds, so that a path starts from a name where it can:
// the program's variables and modules; the runtime's own references; objects whose counts show a holder that the
// walk cannot see; and last the cycles that only wait for the collector.
#include <algorithm>

#include "modules/imugi/explain.h"
#include "modules/imugi/walk.h"
#include "object/interpreter.h"
#include "object/jit.h"
#include "object/module.h"

namespace imugi {
namespace {

class HolderSearch {
 public:
  HolderSearch(Thread& t, Object& target)
      : t_(t), target_(target), refcount_(references_from_elsewhere(t, target)), own_(target.refcount - refcount_) {}

  Result<Ref<Tuple>> run() {
    add_program_roots();
    spread();
    add_runtime_roots();
    spread();
    TRY(add_hidden_roots());
    spread();
    add_garbage();
    found_.unmark();
    TRY(found_.check());
    if (failed_) return Failure{};
    TRY(describe());
    return tuple_of(t_, refcount_, steps_, references_);
  }

 private:
  struct Root {
    Edge edge;
    Frame* frame;
    Object* object;
  };
  // Where a reference comes from: an index among the found objects or, complemented, among the roots.
  using Source = Size;
  static constexpr Size kOffPath = -2, kUnnamed = -1;

  void note(Result<void> result) { failed_ = failed_ || result.failed(); }

  void reach(Object& object, Source source, bool is_reference) {
    if (failed_) return;
    if (is_reference && &object == &target_) note(holders_.push(t_, source));
    // What holds nothing is on no path.
    if (object.type->exact_kind >= Kind::Int && object.type->exact_kind <= Kind::Bytes) return;
    if (!failed_ && found_.add(object)) note(sources_.push(t_, source));
  }

  void add_root(Object* object, const Edge& edge, Frame* frame = nullptr, bool is_reference = true) {
    if (object == nullptr || failed_) return;
    note(roots_.push(t_, {edge, frame, object}));
    reach(*object, ~(roots_.size() - 1), is_reference);
  }

  void spread() {
    auto follow = [this](Object& object) { reach(object, next_, true); };
    Visitor references = visitor_for(follow);
    for (; next_ < found_.size(); ++next_) visit_references(found_[next_], references);
  }

  // Innermost first, and without the Python function that is asking.
  void for_each_frame(auto f) {
    Frame* asking = innermost_frame(t_);
    for (Frame* frame = asking != nullptr ? caller_of(*asking) : nullptr; frame != nullptr; frame = caller_of(*frame))
      f(*frame);
    for (Thread* thread = t_.interpreter.threads; thread != nullptr; thread = thread->next_thread) {
      for (Frame* frame = thread != &t_ ? innermost_frame(*thread) : nullptr; frame != nullptr;
           frame = caller_of(*frame))
        f(*frame);
    }
  }

  void add_program_roots() {
    for_each_frame([&](Frame& frame) {
      visit_variables(frame, [&](Object& value, const Edge& edge) { add_root(&value, edge, &frame); });
    });
    for_each_frame([&](Frame& frame) {
      add_root(&frame.globals(), {"globals"}, &frame, false);
      if ((frame.code->flags & code_flag::kOptimized) == 0) add_root(frame.locals, {"locals"}, &frame, false);
    });
    for (Size i = 0; DictEntry* entry = t_.interpreter.modules ? t_.interpreter.modules->next(i) : nullptr;) {
      if (auto* module = cast_if<Module>(*entry->value))
        add_root(module->dict.get(), {"module", entry->key}, nullptr, false);
    }
  }

  void add_runtime_roots() {
    for_each_frame([&](Frame& frame) {
      add_root(frame.locals, {.kind = "frame", .name = "locals()"}, &frame);
      add_root(frame.code, {.kind = "frame", .name = "code"}, &frame);
      add_root(frame.function, {.kind = "frame", .name = "function"}, &frame);
      add_root(frame.object, {.kind = "frame", .name = "frame"}, &frame);
    });
    visit_runtime_roots(t_,
                        [&](Object& root, const char* name) { add_root(&root, {.kind = "runtime", .name = name}); });
  }

  // As the collector does, takes the references among the remaining objects out of their counts, to see what is left.
  Result<void> add_hidden_roots() {
    auto gather = [this](Object& object) {
      if (!failed_ && !FoundObjects::has(object)) note(remaining_.push(t_, &object));
    };
    Visitor tracked = visitor_for(gather);
    t_.collector.visit_all(tracked);
    Vector<Object*> held;
    TRY(held.reserve(t_, remaining_.size()));
    adjust_counts(-1);
    for (Object* object : remaining_) {
      if (object->refcount > 0) note(held.push(t_, object));
    }
    adjust_counts(1);
    for (Object* object : held) add_root(object, {"native"}, nullptr, false);
    return {};
  }

  void adjust_counts(Size change) {
    auto adjust = [change](Object& object) { object.refcount += change; };
    Visitor references = visitor_for(adjust);
    for (Object* object : remaining_) traverse(*object, references);
    target_.refcount += change * own_;
  }

  void add_garbage() {
    if (!FoundObjects::has(target_)) add_root(&target_, {"itself"}, nullptr, false);
    spread();
    for (Object* object : remaining_) {
      if (!FoundObjects::has(*object)) add_root(object, {"garbage"}, nullptr, false);
      spread();
    }
  }

  // Gives the new step's index.
  Result<Size> add_step(std::optional<Size> previous, const Edge& edge, Object& reached, Frame* frame = nullptr) {
    Ref<Tuple> place = frame != nullptr ? TRY(tuple_of(t_, frame->code, frame->line(), frame->globals())) : nullptr;
    TRY(steps_->append(t_, TRY(tuple_of(t_, previous, edge.kind, TRY(edge.key_object(t_)), reached.type, place))));
    return steps_->size - 1;
  }
  Result<Size> add_root_step(Source source) {
    Root& root = roots_[~source];
    return add_step(std::nullopt, root.edge, *root.object, root.frame);
  }
  Result<void> add_reference(Size step) { return references_->append(t_, TRY(Int::make(t_, step))); }

  // Names every step of the paths. An object comes after its source, so one pass in order does it.
  Result<void> describe() {
    steps_ = TRY(List::make(t_));
    references_ = TRY(List::make(t_));
    TRY(mark_paths());
    for (Source holder : holders_) {
      if (holder < 0) TRY(add_reference(TRY(add_root_step(holder))));
    }
    for (Size i = 0; i < found_.size(); ++i) {
      if (nodes_[i].step == kOffPath) continue;
      if (Source source = sources_[i]; nodes_[i].step == kUnnamed)
        nodes_[i].step = TRY(source < 0 ? add_root_step(source) : add_step(nodes_[source].step, {"inside"}, found_[i]));
      TRY(name_edges_of(i));
    }
    return {};
  }

  Result<void> mark_paths() {
    TRY(nodes_.resize(t_, found_.size()));
    for (Source holder : holders_) {
      if (holder >= 0) ++nodes_[holder].references;
      for (Source i = holder; i >= 0 && nodes_[i].step == kOffPath; i = sources_[i]) {
        nodes_[i].step = kUnnamed;
        TRY(on_paths_.push(t_, i));
      }
    }
    std::sort(on_paths_.begin(), on_paths_.end(), [&](Size a, Size b) { return &found_[a] < &found_[b]; });
    return {};
  }

  Result<void> name_edges_of(Size index) {
    Node& node = nodes_[index];
    auto name = [&](Object& object, const Edge& edge) -> Result<void> {
      if (&object == &target_ && node.references > 0) {
        --node.references;
        TRY(add_reference(TRY(add_step(node.step, edge, object))));
      }
      Size* child =
          std::partition_point(on_paths_.begin(), on_paths_.end(), [&](Size i) { return &found_[i] < &object; });
      if (child != on_paths_.end() && &found_[*child] == &object && sources_[*child] == index &&
          nodes_[*child].step == kUnnamed) {
        nodes_[*child].step = TRY(add_step(node.step, edge, object));
      }
      return {};
    };
    visit_named_edges(t_, found_[index], [&](Object& object, const Edge& edge) {
      if (!failed_) note(name(object, edge));
    });
    if (failed_) return Failure{};
    for (; node.references > 0; --node.references) TRY(add_reference(TRY(add_step(node.step, {"inside"}, target_))));
    return {};
  }

  struct Node {
    Size step = kOffPath;
    Size references = 0;  // To the target, and not yet named.
  };

  Thread& t_;
  Object& target_;
  Size refcount_;
  Size own_;
  bool failed_ = false;
  FoundObjects found_{t_};
  Size next_ = 0;
  Vector<Source> sources_;  // One for each found object.
  Vector<Root> roots_;
  Vector<Source> holders_;  // One for each reference to the target.
  Vector<Object*> remaining_;
  Vector<Node> nodes_;
  Vector<Size> on_paths_;  // By address.
  Ref<List> steps_, references_;
};

}  // namespace

Result<Ref<Tuple>> find_holders(Thread& t, Object& object) {
  reveal_everything(t);
  return HolderSearch(t, object).run();
}

}  // namespace imugi
