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

// As `ls -l` shows it.
Result<Ref<Str>> mode_as_text(Thread& t, Object& given) {
  mode_t mode = TRY(to_mode(t, given));
  char text[] = "?rwxrwxrwx";
  text[0] = "?pc?d?b?-?l?s???"[(mode & S_IFMT) >> 12];
  for (int i = 1; i <= 9; ++i) {
    if ((mode & (01000 >> i)) == 0) text[i] = '-';
  }
  if ((mode & S_ISUID) != 0) text[3] = text[3] == 'x' ? 's' : 'S';
  if ((mode & S_ISGID) != 0) text[6] = text[6] == 'x' ? 's' : 'S';
  if ((mode & S_ISVTX) != 0) text[9] = text[9] == 'x' ? 't' : 'T';
  return Str::from_ascii(t, text);
}

constexpr Method kModeFunctions[] = {
    function<mode_as_text>("filemode($module, mode, /)"),    function<mode_is<S_IFDIR>>("S_ISDIR($module, mode, /)"),
    function<mode_is<S_IFCHR>>("S_ISCHR($module, mode, /)"), function<mode_is<S_IFBLK>>("S_ISBLK($module, mode, /)"),
    function<mode_is<S_IFREG>>("S_ISREG($module, mode, /)"), function<mode_is<S_IFIFO>>("S_ISFIFO($module, mode, /)"),
    function<mode_is<S_IFLNK>>("S_ISLNK($module, mode, /)"), function<mode_is<S_IFSOCK>>("S_ISSOCK($module, mode, /)"),
    function<mode_bits<07777>>("S_IMODE($module, mode, /)"), function<mode_bits<S_IFMT>>("S_IFMT($module, mode, /)"),
};

}  // namespace

extern constinit const ModuleSpec kStatModule = {"_stat", kModeFunctions};

}  // namespace imugi
