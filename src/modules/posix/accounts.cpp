// pwd and grp: the system's users and groups. Without a grant of the environment there are none.
#include <grp.h>
#include <pwd.h>

#include "modules/posix/posix.h"
#include "types/struct_sequence.h"

namespace imugi {
namespace posix {
namespace {

constexpr const char* kUserFields[] = {"pw_name", "pw_passwd", "pw_uid", "pw_gid", "pw_gecos", "pw_dir", "pw_shell"};
constexpr const char* kGroupFields[] = {"gr_name", "gr_passwd", "gr_gid", "gr_mem"};
constinit const TypeSpec kUserSpec = struct_sequence<kUserFields>("pwd.struct_passwd");
constinit const TypeSpec kGroupSpec = struct_sequence<kGroupFields>("grp.struct_group");

Result<Ref<Tuple>> describe_account(Thread& t, const passwd& user) {
  Ref<> name = TRY(system_text(t, user.pw_name)), password = TRY(system_text(t, user.pw_passwd));
  Ref<> comment = TRY(system_text(t, user.pw_gecos)), home = TRY(system_text(t, user.pw_dir));
  return make_struct_sequence<kUserFields>(t, kUserSpec, name, password, id_as_int(user.pw_uid), id_as_int(user.pw_gid),
                                           comment, home, TRY(system_text(t, user.pw_shell)));
}

Result<Ref<Tuple>> describe_account(Thread& t, const group& entry) {
  Ref<List> members = TRY(List::make(t));
  for (char** member = entry.gr_mem; *member != nullptr; ++member)
    TRY(members->append(t, TRY(system_text(t, *member))));
  Ref<> name = TRY(system_text(t, entry.gr_name)), password = TRY(system_text(t, entry.gr_passwd));
  return make_struct_sequence<kGroupFields>(t, kGroupSpec, name, password, id_as_int(entry.gr_gid), members);
}

// Null if there is none.
template <class Key, class Entry>
Result<Ref<Tuple>> find_account(Thread& t, int (*find)(Key, Entry*, char*, size_t, Entry**), Key key) {
  if (!is_granted(t, Permission::Environment)) return nullptr;
  Entry entry, *found = nullptr;
  Vector<char> strings;
  for (int error = ERANGE; error == ERANGE;) {
    TRY(strings.resize(t, 2 * strings.size() + 1024));
    Unlocked unlocked(t);
    error = find(key, &entry, strings.data(), strings.size(), &found);
  }
  return found != nullptr ? describe_account(t, *found) : nullptr;
}

template <auto Find, binding::SignatureText Complaint>
Result<Ref<Tuple>> account_by_id(Thread& t, Object& given) {
  Result<Id> id = Id::convert(t, given);
  if (id.failed() && !t.catch_error(exc::OverflowError)) return Failure{};
  if (Ref<Tuple> account = id.failed() ? nullptr : TRY(find_account(t, Find, id.take().value))) return account;
  return t.raise(exc::KeyError, Complaint.text, Text{given});
}

template <auto Find, binding::SignatureText Complaint>
Result<Ref<Tuple>> account_by_name(Thread& t, Str& name) {
  Path encoded = TRY(Path::from(t, name));
  if (Ref<Tuple> account = TRY(find_account(t, Find, encoded.text()))) return account;
  return t.raise(exc::KeyError, Complaint.text, Repr{name});
}

template <auto Rewind, auto Next, auto Finish>
Result<Ref<List>> all_accounts(Thread& t) {
  Ref<List> accounts = TRY(List::make(t));
  if (!is_granted(t, Permission::Environment)) return accounts;
  Rewind();
  while (const auto* entry = Next()) TRY(accounts->append(t, TRY(describe_account(t, *entry))));
  Finish();
  return accounts;
}

constexpr Method kUserFunctions[] = {
    function<account_by_id<getpwuid_r, "getpwuid(): uid not found: {}">>("getpwuid($module, uidobj, /)"),
    function<account_by_name<getpwnam_r, "getpwnam(): name not found: {}">>("getpwnam($module, name, /)"),
    function<all_accounts<setpwent, getpwent, endpwent>>("getpwall($module, /)"),
};

constexpr Method kGroupFunctions[] = {
    function<account_by_id<getgrgid_r, "getgrgid(): gid not found: {}">>("getgrgid($module, /, id)"),
    function<account_by_name<getgrnam_r, "getgrnam(): name not found: {}">>("getgrnam($module, /, name)"),
    function<all_accounts<setgrent, getgrent, endgrent>>("getgrall($module, /)"),
};

Result<void> set_up_users(Thread& t, Module& module) { return module.add_types(t, {&kUserSpec}); }
Result<void> set_up_groups(Thread& t, Module& module) { return module.add_types(t, {&kGroupSpec}); }

}  // namespace
}  // namespace posix

extern constinit const ModuleSpec kPwdModule = {"pwd", posix::kUserFunctions, posix::set_up_users};
extern constinit const ModuleSpec kGrpModule = {"grp", posix::kGroupFunctions, posix::set_up_groups};

}  // namespace imugi
