// What the API's tests share.
#pragma once

#include <gtest/gtest.h>
#include <imugi/imugi.h>
#include <stdlib.h>

#include <fstream>

using namespace std::chrono_literals;

// The error that `work` throws. If there is none, the test fails.
template <class Error, class Work>
Error thrown_by(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("nothing was thrown");
}

inline imugi::PythonError error_of(imugi::Interpreter& python, std::string_view source) {
  return thrown_by<imugi::PythonError>([&] { python.run(source); });
}

inline std::string complaint_of(imugi::Interpreter& python, std::string_view source) {
  return error_of(python, source).what();
}

inline imugi::Limit limit_of(imugi::Interpreter& python, std::string_view source, const imugi::Limits& limits = {}) {
  return thrown_by<imugi::LimitError>([&] { python.run(source, limits); }).limit();
}

inline auto appending_to(std::string& text) {
  return [&text](std::string_view piece) { text += piece; };
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "imugi-test-XXXXXX";
    path = std::filesystem::canonical(mkdtemp(name.data()));
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path); }

  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << contents;
    return path / name;
  }
  std::string read(const std::filesystem::path& name) const {
    std::ifstream file(path / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::filesystem::path path;
};
