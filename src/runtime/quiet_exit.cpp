// Deciding whether the heap may simply be left behind at exit. One look at it costs a fraction of taking it apart.
#include <algorithm>
#include <unordered_set>
#include <vector>

#include "modules/abc.h"
#include "object/generator.h"
#include "object/list.h"
#include "object/module.h"
#include "object/weak_reference.h"
#include "runtime/phases.h"

namespace imugi {

namespace {

template <class F>
Visitor visitor_of(F& f) {
  return {[](Object& object, void* context) { (*static_cast<F*>(context))(object); }, &f};
}

class Survey {
 public:
  explicit Survey(Thread& t) : t_(t) {}

  bool finds_a_witness() {
    if (!excuse_stream("stdin", "__stdin__") || !excuse_stream("stdout", "__stdout__") ||
        !excuse_stream("stderr", "__stderr__")) {
      return true;
    }
    auto look_at_edge = [this](Object& edge) { look_if_untracked(edge); };
    Visitor edges = visitor_of(look_at_edge);
    auto look_at_container = [&](Object& object) {
      if (found_) return;
      found_ = is_witness(object);
      traverse(object, edges);
      while (!tuples_.empty()) {
        Object* tuple = tuples_.back();
        tuples_.pop_back();
        traverse(*tuple, edges);
      }
    };
    Visitor containers = visitor_of(look_at_container);
    t_.collector.visit_all(containers);
    return found_;
  }

 private:
  // The original standard streams have been flushed, and closing them leaves their descriptors open.
  bool excuse_stream(Literal name, Literal original_name) {
    Object* stream = t_.interpreter.sys->find(t_, name);
    if (stream == nullptr || stream != t_.interpreter.sys->find(t_, original_name)) return false;
    auto excuse = [this](Object& layer) {
      if (layer.type->slots.finalize != nullptr && !layer.type->is_class()) streams_.push_back(&layer);
    };
    Visitor layers = visitor_of(excuse);
    size_t next = streams_.size();
    excuse(*stream);
    for (size_t last = next + kStreamLayers; next < std::min(last, streams_.size()); ++next)
      traverse(*streams_[next], layers);
    return true;
  }

  bool is_witness(Object& object) const {
    Type& type = *object.type;
    if (type.kind == Kind::WeakReference) {
      Object* callback = object.as<WeakReference>().callback.get();
      if (callback != nullptr && !is_abc_cache_callback(*callback)) return true;
    }
    // Closing a connection tidies its files; the system takes back what any other native object holds.
    if (type.slots.finalize == nullptr)
      return type.kind == Kind::Other && std::string_view(type.native_spec->name).starts_with("sqlite3.");
    if (&type == t_.types.generator || &type == t_.types.coroutine)
      return object.as<Generator>().state != Generator::State::Finished;
    return std::find(streams_.begin(), streams_.end(), &object) == streams_.end();
  }

  void look_if_untracked(Object& object) {
    if (!object.type->has(type_flag::kCollected)) {
      found_ = found_ || (object.type->slots.finalize != nullptr && is_witness(object));
    } else if (object.type == t_.types.tuple && !Collector::is_tracked(object) &&
               (object.refcount == 1 || shared_tuples_.insert(&object).second)) {
      tuples_.push_back(&object);
    }
  }

  static constexpr size_t kStreamLayers = 2;  // That have another below them: the text, and the buffer.

  Thread& t_;
  bool found_ = false;
  std::vector<Object*> streams_;
  std::vector<Object*> tuples_;  // Untracked ones that are still to be looked into.
  std::unordered_set<Object*> shared_tuples_;
};

}  // namespace

bool could_notice_finalizing(Thread& t) {
  return !t.interpreter.builtins || t.interpreter.threads->next_thread != nullptr || t.collector.frozen_count() != 0 ||
         (t.collector.callbacks && t.collector.callbacks->size != 0) || Survey(t).finds_a_witness();
}

}  // namespace imugi
