// OSError, which picks its subclass by the error number.
#include <cerrno>

#include "types/exceptions/parts.h"

namespace imugi {
namespace {

using OSError = OSErrorException;

exc os_error_class(int64_t number) {
  switch (number) {
    case EAGAIN:
    case EALREADY:
    case EINPROGRESS: return exc::BlockingIOError;
    case EPIPE:
    case ESHUTDOWN: return exc::BrokenPipeError;
    case ECHILD: return exc::ChildProcessError;
    case ECONNABORTED: return exc::ConnectionAbortedError;
    case ECONNREFUSED: return exc::ConnectionRefusedError;
    case ECONNRESET: return exc::ConnectionResetError;
    case EEXIST: return exc::FileExistsError;
    case ENOENT: return exc::FileNotFoundError;
    case EISDIR: return exc::IsADirectoryError;
    case ENOTDIR: return exc::NotADirectoryError;
    case EINTR: return exc::InterruptedError;
    case EACCES:
    case EPERM: return exc::PermissionError;
    case ESRCH: return exc::ProcessLookupError;
    case ETIMEDOUT: return exc::TimeoutError;
    default: return exc::OSError;
  }
}

// (errno, strerror[, filename[, winerror[, filename2]]])
bool has_error_number(const Args& args) { return args.count >= 2 && args.count <= 5; }

Result<void> store_os_error(Thread& t, OSError& self, const Args& args) {
  TRY(refuse_keywords(t, self.type->name(), args));
  Args kept = args;
  if (has_error_number(args)) {
    self.fields[OSError::kNumber] = retain(args[0]);
    self.fields[OSError::kDescription] = retain(args[1]);
    if (args.count > 2 && self.type == &t.type(exc::BlockingIOError) && is_number(args[2])) {
      self.characters_written = TRY(to_size(t, args[2], exc::ValueError));
    } else if (args.count > 2 && !t.is_none(args[2])) {
      self.fields[OSError::kFilename] = retain(args[2]);
      if (args.count == 5 && !t.is_none(args[4])) self.fields[OSError::kOtherFilename] = retain(args[4]);
      kept.count = 2;
    }
  }
  return init_base_exception(t, self, kept);
}

// A subclass that defines only __init__ may take other arguments, so __new__ leaves them to it.
bool leaves_arguments_to_init(Thread& t, Type& type) {
  const Slots& original = t.type(exc::OSError).slots;
  return type.slots.init != original.init && type.slots.construct == original.construct;
}

Result<Ref<>> construct_os_error(Thread& t, Type& type, const Args& args) {
  bool picks_class = &type == &t.type(exc::OSError) && has_error_number(args) && is<Int>(args[0]);
  Type& actual = picks_class ? t.type(os_error_class(args[0].as<Int>().to_int64().value_or(0))) : type;
  Ref<> self = TRY(construct_exception<OSError>(t, actual, {}));
  if (!leaves_arguments_to_init(t, type)) TRY(store_os_error(t, self->as<OSError>(), args));
  return self;
}

Result<void> init_os_error(Thread& t, OSError& self, const Args& args) {
  return leaves_arguments_to_init(t, *self.type) ? store_os_error(t, self, args) : Result<void>();
}

Result<Ref<>> os_error_text(Thread& t, OSError& self) {
  auto& [number, description, filename, other] = self.fields;
  if (!filename && !(number && description)) return base_exception_text(t, self);
  const char* format = !filename ? "[Errno {}] {}" : other ? "[Errno {}] {}: {} -> {}" : "[Errno {}] {}: {}";
  return Str::format(t, format, Text{*t.or_none(number.get())}, Text{*t.or_none(description.get())},
                     Repr{*t.or_none(filename.get())}, Repr{*t.or_none(other.get())});
}

Result<Ref<Tuple>> reduce_os_error(Thread& t, OSError& self) {
  Ref<Tuple> args = retain(self.args);
  Field<>&filename = self.fields[OSError::kFilename], &other = self.fields[OSError::kOtherFilename];
  if (args && args->size == 2 && filename) {
    args = TRY(other ? tuple_of(t, (*args)[0], (*args)[1], filename, nullptr, other)
                     : tuple_of(t, (*args)[0], (*args)[1], filename));
  }
  return self.dict ? tuple_of(t, self.type, args, self.dict) : tuple_of(t, self.type, args);
}

Result<Size> get_characters_written(Thread& t, OSError& self) {
  if (self.characters_written == -1) return t.raise(exc::AttributeError, "characters_written");
  return self.characters_written;
}

Result<void> set_characters_written(Thread& t, OSError& self, Object* value) {
  if (value == nullptr) TRY(get_characters_written(t, self));
  self.characters_written = value != nullptr ? TRY(to_size(t, *value, exc::ValueError)) : -1;
  return {};
}

}  // namespace

void fill_os_error_slots(Slots& s) {
  s.construct = construct_os_error;
  s.init = slot<init_os_error>;
  s.str = slot<os_error_text>;
}

constinit const Method kOSErrorMethods[] = {method<reduce_os_error>("__reduce__($self, /)")};
constinit const Accessor kOSErrorAccessors[] = {
    exception_field<OSError::kNumber>("errno"),
    exception_field<OSError::kDescription>("strerror"),
    exception_field<OSError::kFilename>("filename"),
    exception_field<OSError::kOtherFilename>("filename2"),
    property<get_characters_written, set_characters_written>("characters_written"),
};

}  // namespace imugi
