// The origins of objects, and the audit's findings, as Python values.
#include "modules/imugi/explain.h"
#include "object/convert.h"
#include "regcode/identity_audit.h"

namespace imugi {
namespace {

Result<Ref<Tuple>> export_origin(Thread& t, Origin origin) {
  constexpr const char* kNames[] = {"small-int", "singleton", "interned", "constant", "run-time"};
  return tuple_of(t, kNames[static_cast<int>(origin.kind)], origin.compilation);
}

Result<Ref<>> export_outcome(Thread& t, const IdentityAudit::Outcome& outcome) {
  if (outcome.count == 0) return t.none();
  return tuple_of(t, outcome.count, outcome.left.copy, TRY(export_origin(t, outcome.left.origin)), outcome.right.copy,
                  TRY(export_origin(t, outcome.right.origin)));
}

}  // namespace

Result<Ref<Tuple>> object_origin(Thread& t, Object& object) { return export_origin(t, origin_of(t, object)); }

Result<Ref<>> compilation_record(Thread& t, uint64_t number, Str* filename) {
  const CompilationRecord* record =
      filename != nullptr ? compilation_before(t, number, *filename) : find_compilation(t, number);
  if (record == nullptr) return t.none();
  Ref<> source;
  if (record->is_decoded) {
    source = TRY(Str::make(t, record->source));
  } else {
    source = TRY(Bytes::make(t, record->source));
  }
  return tuple_of(t, record->number, record->filename, source);
}

void start_audit(Thread& t) { t.state<IdentityAudit>().start(); }

Result<Ref<List>> stop_audit(Thread& t) {
  Ref<List> found = TRY(List::make(t));
  for (const auto& [instruction, site] : t.state<IdentityAudit>().stop()) {
    if (site.same.count + site.different.count == 0) continue;
    TRY(found->append(t, TRY(tuple_of(t, site.code, site.code_unit, site.is_negated, TRY(export_outcome(t, site.same)),
                                      TRY(export_outcome(t, site.different))))));
  }
  return found;
}

}  // namespace imugi
