// C++ exceptions as Python ones.
#include <system_error>

#include "api/world.h"
#include "object/exception.h"
#include "object/protocols.h"

namespace imugi::v1::detail {
namespace {

Failure raise_python_error(World& world, Thread& t, const PythonError& error) {
  if (world.holds(error.exception())) return t.raise(retain(world.object_of(error.exception())));
  Ref<> type = retain(t.interpreter.builtins->find(t, *TRY(Str::make(t, error.type()))));
  if (!type || !is_exception_class(*type)) return t.raise(exc::RuntimeError, "{}", error.what());
  return t.raise(TRY(call(t, *type, error.message())));
}

}  // namespace

Failure raise_current_exception(World& world, Thread& t) {
  if (t.tripped != imugi::Limit::None || t.interpreter.is_stopped()) {
    (void)t.check_signals();
    return {};
  }
  auto raise = [&](exc type, const std::exception& error) { return t.raise(type, "{}", error.what()); };
  try {
    throw;
  } catch (const PythonError& error) {
    return raise_python_error(world, t, error);
  } catch (const ConversionError& error) {
    return raise(error.is_overflow() ? exc::OverflowError : exc::TypeError, error);
  } catch (const std::bad_alloc&) {
    return t.raise(exc::MemoryError);
  } catch (const std::out_of_range& error) {
    return raise(exc::IndexError, error);
  } catch (const std::invalid_argument& error) {
    return raise(exc::ValueError, error);
  } catch (const std::domain_error& error) {
    return raise(exc::ValueError, error);
  } catch (const std::length_error& error) {
    return raise(exc::ValueError, error);
  } catch (const std::range_error& error) {
    return raise(exc::ValueError, error);
  } catch (const std::overflow_error& error) {
    return raise(exc::OverflowError, error);
  } catch (const std::system_error& error) {
    std::error_condition condition = error.code().default_error_condition();
    if (condition.category() != std::generic_category()) return raise(exc::OSError, error);
    return t.raise(TRY(call(t, t.type(exc::OSError), condition.value(), error.what())));
  } catch (const std::exception& error) {
    return raise(exc::RuntimeError, error);
  } catch (...) {
    return t.raise(exc::RuntimeError, "the host threw something that is not a std::exception");
  }
}

}  // namespace imugi::v1::detail
