// The extended attributes of files.
#include <linux/limits.h>
#include <sys/xattr.h>

#include "modules/posix/posix.h"

namespace imugi::posix {
namespace {

// Picks among a call's three forms: for a path, for a link itself and for a descriptor.
template <auto OnPath, auto OnLink, auto OnDescriptor, class... Arguments>
Result<Size> on_file(Thread& t, const char* name, const Path& path, bool follow, Arguments... arguments) {
  TRY(check_descriptor_options(t, name, path, {AT_FDCWD}, follow));
  auto run = [&]() -> Size {
    return path.encoded ? (follow ? OnPath : OnLink)(path.text(), arguments...)
                        : OnDescriptor(path.descriptor, arguments...);
  };
  return system_call(t, run, path.given.get());
}

Result<Ref<Bytes>> get_extended(Thread& t, PathOrDescriptor path, Path name, bool follow) {
  TRY(audit(t, "os.getxattr", path.given, name.given));
  Ref<Bytes> value = TRY(Bytes::uninitialized(t, XATTR_SIZE_MAX));
  auto size =
      on_file<getxattr, lgetxattr, fgetxattr>(t, "getxattr", path, follow, name.text(), value->data, value->size);
  return Bytes::make(t, value->view().substr(0, TRY(std::move(size))));
}

Result<void> set_extended(Thread& t, PathOrDescriptor path, Path name, const Buffer& value, int flags, bool follow) {
  TRY(audit(t, "os.setxattr", path.given, name.given, TRY(Bytes::make(t, value.view())), flags));
  TRY((on_file<setxattr, lsetxattr, fsetxattr>(t, "setxattr", path, follow, name.text(), value.data, value.size,
                                               flags)));
  return {};
}

Result<void> remove_extended(Thread& t, PathOrDescriptor path, Path name, bool follow) {
  TRY(audit(t, "os.removexattr", path.given, name.given));
  TRY((on_file<removexattr, lremovexattr, fremovexattr>(t, "removexattr", path, follow, name.text())));
  return {};
}

Result<Ref<List>> list_extended(Thread& t, std::optional<PathOrDescriptor> given, bool follow) {
  Path path = given ? std::move(*given) : TRY(Path::from(t, t.name(".")));
  TRY(audit(t, "os.listxattr", path.given));
  Ref<Bytes> buffer = TRY(Bytes::uninitialized(t, XATTR_LIST_MAX));
  char* text = reinterpret_cast<char*>(buffer->data);
  char* end =
      text + TRY((on_file<listxattr, llistxattr, flistxattr>(t, "listxattr", path, follow, text, buffer->size)));
  Ref<List> names = TRY(List::make(t));
  for (; text < end; text += std::strlen(text) + 1) TRY(names->append(t, TRY(system_text(t, text))));
  return names;
}

constexpr Method kExtendedFunctions[] = {
    function<get_extended>("getxattr($module, /, path, attribute, *, follow_symlinks=True)"),
    function<set_extended>("setxattr($module, /, path, attribute, value, flags=0, *, follow_symlinks=True)"),
    function<remove_extended>("removexattr($module, /, path, attribute, *, follow_symlinks=True)"),
    function<list_extended>("listxattr($module, /, path=None, *, follow_symlinks=True)"),
};
constexpr Module::IntConstant kExtendedConstants[] = {
    IMUGI_CONSTANT(XATTR_CREATE),
    IMUGI_CONSTANT(XATTR_REPLACE),
    IMUGI_CONSTANT(XATTR_SIZE_MAX),
};

}  // namespace

Result<void> add_extended_attributes(Thread& t, Module& module) {
  TRY(module.add_functions(t, kExtendedFunctions));
  return module.add_constants(t, kExtendedConstants);
}

}  // namespace imugi::posix
