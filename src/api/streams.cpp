#include "api/streams.h"

#include <cstdio>

#include "modules/io/text.h"

namespace imugi::v1::detail {
namespace {

enum class Channel : uint8_t { Input, Output, Errors };

struct HostStream : io::Stream {
  static const TypeSpec spec;
  World* world = nullptr;
  Channel channel = Channel::Input;

  const auto& sink() const { return channel == Channel::Output ? world->options.output : world->options.error_output; }
  std::FILE* file() const { return channel == Channel::Output ? stdout : stderr; }
};

bool is_readable(Thread&, HostStream& self) { return self.channel == Channel::Input; }
bool is_writable(Thread&, HostStream& self) { return self.channel != Channel::Input; }
Size read_nothing(Thread&, HostStream&, Object&) { return 0; }

Result<Size> write_to_host(Thread& t, HostStream& self, const Buffer& bytes) {
  if (self.channel == Channel::Input) return io::raise_unsupported(t, "not writable");
  TRY(t.charge(bytes.size / 64));
  return run_host_code(*self.world, t, [&]() -> Result<Size> {
    if (self.sink()) {
      self.sink()(bytes.view());
    } else if (std::fwrite(bytes.data, 1, bytes.size, self.file()) != bytes.view().size()) {
      return t.raise_os_error(errno);
    }
    return bytes.size;
  });
}

void flush_to_host(Thread&, HostStream& self) {
  if (self.channel != Channel::Input && !self.sink()) std::fflush(self.file());
}

constexpr Method kStreamMethods[] = {
    method<is_readable>("readable($self, /)"),          method<is_writable>("writable($self, /)"),
    method<read_nothing>("readinto($self, buffer, /)"), method<write_to_host>("write($self, b, /)"),
    method<flush_to_host>("flush($self, /)"),
};

constinit const TypeSpec HostStream::spec = {
    .name = "imugi.host_stream",
    .base = &io::kRawStreamSpec,
    .flags = type_flag::kNoInstances,
    .layout = layout_of<HostStream>(),
    .methods = kStreamMethods,
};

}  // namespace

Result<void> install_streams(World& world, Thread& t) {
  struct Row {
    Channel channel;
    Literal attribute, original;
    const char* errors;
  };
  static constexpr Row kRows[] = {{Channel::Input, "stdin", "__stdin__", "strict"},
                                  {Channel::Output, "stdout", "__stdout__", "strict"},
                                  {Channel::Errors, "stderr", "__stderr__", "backslashreplace"}};
  for (const Row& row : kRows) {
    auto raw = TRY(allocate<HostStream>(t));
    raw->world = &world;
    raw->channel = row.channel;
    Ref<> text = TRY(call(t, t.type(io::TextWrapper::spec), raw, "utf-8", row.errors, "\n", false, true));
    TRY(t.interpreter.sys->set(t, row.original, retain(text)));
    TRY(t.interpreter.sys->set(t, row.attribute, std::move(text)));
  }
  return {};
}

}  // namespace imugi::v1::detail
