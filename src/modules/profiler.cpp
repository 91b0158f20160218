// _lsprof: the profile function behind cProfile. It tallies each function, and each pair of caller and callee.
#include "modules/system.h"
#include "object/frame.h"
#include "object/jit.h"
#include "object/vector.h"
#include "types/struct_sequence.h"

namespace imugi {
namespace {

struct Tally : Object {
  static const TypeSpec spec;
  Field<> label;        // A code object, or the description of a native function.
  Field<Dict> callees;  // Tallies, by the address of the callee's own tally.
  int64_t calls = 0, recursive_calls = 0, depth = 0;
  double total_time = 0, own_time = 0;
  void edges(auto& visit) { visit(label, callees); }

  void finish_call(double total, double own) {
    ++calls;
    own_time += own;
    if (--depth == 0) {
      total_time += total;
    } else {
      ++recursive_calls;
    }
  }
};

struct Profiler : Object {
  static const TypeSpec spec;
  struct Activation {
    Ref<Tally> function, from_caller;
    double start, in_callees;
  };
  Field<> timer;
  Field<Dict> functions;  // Tallies, by the address of the code or of the native function's row.
  Vector<Activation> stack;
  double unit = 0;
  bool tallies_callees = true, tallies_builtins = true;
  void edges(auto& visit) { visit(timer, functions); }
};

double profiler_time(Thread& t, Profiler& self) {
  if (!self.timer) return static_cast<double>(read_clock()) / kSecond;
  Ref<> timer = retain(*self.timer);
  if (Ref<> reading = call(t, *timer).or_null()) {
    if (auto time = to_double(t, *reading); !time.failed()) return time.take() * (self.unit > 0 ? self.unit : 1);
  }
  t.report_unraisable(timer.get());
  return 0;
}

Result<Ref<>> label_of(Thread& t, Object& callee) {
  if (!is<NativeFunction>(callee)) return retain(callee);
  auto& function = callee.as<NativeFunction>();
  Ref<> name = TRY(get_attribute(t, callee, "__name__"));
  Ref<> descriptor = function.self ? TRY(find_attribute(t, *function.self->type, name->as<Str>())) : nullptr;
  if (descriptor) return repr(t, *descriptor);
  if (!function.module || !is<Str>(*function.module)) return Str::format(t, "<built-in method {}>", name->as<Str>());
  return Str::format(t, "<built-in method {}.{}>", function.module->as<Str>(), name->as<Str>());
}

Result<Ref<Tally>> enter_tally(Thread& t, Field<Dict>& field, const void* address, Object& callee) {
  if (!field) field = TRY(Dict::make(t));
  Ref<Dict> tallies = retain(*field);
  Ref<> key = TRY(Int::make_unsigned(t, reinterpret_cast<uintptr_t>(address)));
  Object* known = TRY(tallies->get(t, *key));
  Ref<Tally> tally = retain(known != nullptr ? cast_if<Tally>(*known) : nullptr);
  if (!tally) {
    tally = TRY(allocate<Tally>(t));
    tally->label = TRY(label_of(t, callee));
    TRY(tallies->set(t, *key, retain(*tally)));
  }
  ++tally->depth;
  return tally;
}

Result<void> profile_entry(Thread& t, Profiler& self, const void* address, Object& callee) {
  Ref<Tally> function = TRY(enter_tally(t, self.functions, address, callee)), from_caller;
  if (self.tallies_callees && !self.stack.empty()) {
    Ref<Tally> caller = retain(*self.stack.back().function);
    from_caller = TRY(enter_tally(t, caller->callees, function.get(), *function->label));
  }
  return self.stack.push(t, {std::move(function), std::move(from_caller), profiler_time(t, self), 0});
}

void profile_exit(Thread& t, Profiler& self) {
  if (self.stack.empty()) return;
  Profiler::Activation ended = self.stack.pop();
  double total = profiler_time(t, self) - ended.start;
  if (!self.stack.empty()) self.stack.back().in_callees += total;
  ended.function->finish_call(total, total - ended.in_callees);
  if (ended.from_caller) ended.from_caller->finish_call(total, total - ended.in_callees);
}

Result<void> profile_event(Thread& t, Profiler& self, FrameObject& frame, Str& event, Object& argument) {
  if (event.equals("call")) return profile_entry(t, self, frame.frame->code, *frame.frame->code);
  if (!event.equals("return") && !(self.tallies_builtins && is<NativeFunction>(argument))) return {};
  if (event.equals("c_call")) return profile_entry(t, self, argument.as<NativeFunction>().method, argument);
  profile_exit(t, self);
  return {};
}

void set_up_profiler(Thread& t, Profiler& self, Object* timer, double unit, bool callees, bool builtins) {
  self.timer = retain(timer != nullptr && t.is_none(*timer) ? nullptr : timer);
  self.unit = unit;
  self.tallies_callees = callees;
  self.tallies_builtins = builtins;
}

Result<void> install_profiler(Thread& t, Object* profiler) {
  TRY(audit(t, "sys.setprofile"));
  Ref<> previous = std::exchange(t.profile_function, retain(profiler));
  reveal_everything(t);
  t.tracing_changed();
  return {};
}

Result<void> enable_profiler(Thread& t, Profiler& self, std::optional<bool> callees, std::optional<bool> builtins) {
  self.tallies_callees = callees.value_or(self.tallies_callees);
  self.tallies_builtins = builtins.value_or(self.tallies_builtins);
  return install_profiler(t, &self);
}

Result<void> disable_profiler(Thread& t, Profiler& self) {
  TRY(install_profiler(t, nullptr));
  while (!self.stack.empty()) profile_exit(t, self);
  return {};
}

void clear_profiler(Thread&, Profiler& self) {
  self.stack.truncate(0);
  self.functions = nullptr;
}

constexpr const char* kEntryFields[] = {"code", "callcount", "reccallcount", "totaltime", "inlinetime", "calls"};
constexpr const char* kSubentryFields[] = {"code", "callcount", "reccallcount", "totaltime", "inlinetime"};
constinit const TypeSpec kEntrySpec = struct_sequence<kEntryFields>("_lsprof.profiler_entry");
constinit const TypeSpec kSubentrySpec = struct_sequence<kSubentryFields>("_lsprof.profiler_subentry");

Result<Ref<List>> list_tallies(Thread& t, Dict* tallies, bool are_callees) {
  Ref<List> entries = TRY(List::make(t));
  if (tallies == nullptr) return entries;
  Ref<List> items = TRY(mapping_items(t, *tallies));
  for (Object* item : *items) {
    Object& value = item->as<Tuple>()[1];
    if (!is<Tally>(value)) continue;  // The gc module can give the dict out.
    auto& tally = value.as<Tally>();
    if (tally.calls == 0) continue;
    Ref<List> callees = tally.callees && !are_callees ? TRY(list_tallies(t, tally.callees.get(), true)) : nullptr;
    TRY(entries->append(
        t, TRY(are_callees
                   ? make_struct_sequence<kSubentryFields>(t, kSubentrySpec, tally.label, tally.calls,
                                                           tally.recursive_calls, tally.total_time, tally.own_time)
                   : make_struct_sequence<kEntryFields>(t, kEntrySpec, tally.label, tally.calls, tally.recursive_calls,
                                                        tally.total_time, tally.own_time, callees))));
  }
  return entries;
}

Result<Ref<List>> profiler_statistics(Thread& t, Profiler& self) {
  return list_tallies(t, self.functions.get(), false);
}

constexpr Method kProfilerMethods[] = {
    method<enable_profiler>("enable($self, /, subcalls=?, builtins=?)"),
    method<disable_profiler>("disable($self, /)"),
    method<clear_profiler>("clear($self, /)"),
    method<profiler_statistics>("getstats($self, /)"),
};

constinit const TypeSpec Tally::spec = {
    .name = "_lsprof.tally", .flags = type_flag::kNoInstances, .layout = layout_of<Tally>()};
constinit const TypeSpec Profiler::spec = {
    .name = "_lsprof.Profiler",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Profiler>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Profiler>;
          s.init = initializer<set_up_profiler, "Profiler(timer=?, timeunit=0.0, subcalls=True, builtins=True)">;
          s.call = caller<profile_event, "Profiler(frame, event, arg, /)">;
        },
    .methods = kProfilerMethods,
};

Result<void> set_up_lsprof(Thread& t, Module& module) {
  return module.add_types(t, {&Profiler::spec, &kEntrySpec, &kSubentrySpec});
}

}  // namespace

extern constinit const ModuleSpec kProfilerModule = {"_lsprof", {}, set_up_lsprof};

}  // namespace imugi
