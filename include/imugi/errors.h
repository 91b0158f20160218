// What the API throws.
#pragma once

#include <imugi/value.h>

#include <stdexcept>

namespace IMUGI_NAMESPACE {

class IMUGI_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The host's own mistake, such as a Value whose interpreter is gone.
class IMUGI_API UsageError : public Error {
 public:
  using Error::Error;
};

// A value that does not fit the other language's type. A script sees a TypeError or an OverflowError.
class IMUGI_API ConversionError : public Error {
 public:
  explicit ConversionError(const std::string& message, bool is_overflow = false)
      : Error(message), is_overflow_(is_overflow) {}
  bool is_overflow() const { return is_overflow_; }

 private:
  bool is_overflow_;
};

// An exception that Python code did not catch. what() is the line "type: message".
class IMUGI_API PythonError : public Error {
 public:
  // A host's function throws one of these to raise the built-in exception of that name.
  PythonError(std::string type, std::string message, std::string traceback = {}, Value exception = {})
      : Error(message.empty() ? type : type + ": " + message),
        type_(std::move(type)),
        message_(std::move(message)),
        traceback_(std::move(traceback)),
        exception_(std::move(exception)) {}

  const std::string& type() const { return type_; }  // "KeyError", "json.decoder.JSONDecodeError"
  const std::string& message() const { return message_; }
  const std::string& traceback() const { return traceback_; }  // All that Python would print.
  const Value& exception() const { return exception_; }

 private:
  std::string type_, message_, traceback_;
  Value exception_;
};

enum class Limit : uint8_t { Memory, Steps, Time, Interrupt };

// The script was stopped. The interpreter can be used again.
class IMUGI_API LimitError : public Error {
 public:
  LimitError(Limit limit, const std::string& message, std::string traceback)
      : Error(message), limit_(limit), traceback_(std::move(traceback)) {}

  Limit limit() const { return limit_; }
  const std::string& traceback() const { return traceback_; }  // Where it was.

 private:
  Limit limit_;
  std::string traceback_;
};

}  // namespace IMUGI_NAMESPACE
