// _stat: native versions of the tests that the `stat` module applies to a file's mode.
#include "modules/posix/posix.h"

namespace imugi {
namespace {

Result<mode_t> to_mode(Thread& t, Object& given) {
  if (!is<Int>(given)) return t.raise(exc::TypeError, "an integer is required");
  uint64_t mode = TRY(convert_uint64(t, given));
  if (mode > UINT32_MAX) return t.raise(exc::OverflowError, "mode out of range");
  return static_cast<mode_t>(mode);
}

template <mode_t kMask>
Result<mode_t> mode_bits(Thread& t, Object& mode) {
  return TRY(to_mode(t, mode)) & kMask;
}

template <mode_t kKind>
Result<bool> mode_is(Thread& t, Object& mode) {
  return TRY(mode_bits<S_IFMT>(t, mode)) == kKind;
}

constexpr Method kModeFunctions[] = {
    function<mode_is<S_IFDIR>>("S_ISDIR($module, mode, /)"),   function<mode_is<S_IFCHR>>("S_ISCHR($module, mode, /)"),
    function<mode_is<S_IFBLK>>("S_ISBLK($module, mode, /)"),   function<mode_is<S_IFREG>>("S_ISREG($module, mode, /)"),
    function<mode_is<S_IFIFO>>("S_ISFIFO($module, mode, /)"),  function<mode_is<S_IFLNK>>("S_ISLNK($module, mode, /)"),
    function<mode_is<S_IFSOCK>>("S_ISSOCK($module, mode, /)"), function<mode_bits<07777>>("S_IMODE($module, mode, /)"),
    function<mode_bits<S_IFMT>>("S_IFMT($module, mode, /)"),
};

}  // namespace

extern constinit const ModuleSpec kStatModule = {"_stat", kModeFunctions};

}  // namespace imugi
