#include <lua.hpp>
#include <memory>

#include "measuring.h"

namespace {

auto running(const char* source) {
  return [source] {
    std::unique_ptr<lua_State, decltype(&lua_close)> lua(luaL_newstate(), lua_close);
    luaL_openlibs(lua.get());
    if (luaL_dostring(lua.get(), source) != LUA_OK) std::abort();
    return lua;
  };
}

int host_add(lua_State* lua) {
  lua_pushinteger(lua, luaL_checkinteger(lua, 1) + luaL_checkinteger(lua, 2));
  return 1;
}

}  // namespace

int main() {
  report_creation("create and run one line, ms", "idle, KiB", 1000, running("x = 1 + 1"));
  report_scaling(running("local total = 0 for n = 1, 1000000 do total = total + #tostring(n) end"));

  auto owner = running(
      "function add(a, b) return a + b end function call_host(count) for n = 1, count do host_add(n, 1) end end")();
  lua_State* lua = owner.get();
  lua_register(lua, "host_add", host_add);
  auto call = [&](const char* name, int a, int b) {
    lua_getglobal(lua, name);
    lua_pushinteger(lua, a);
    lua_pushinteger(lua, b);
    if (lua_pcall(lua, 2, 1, 0) != LUA_OK) std::abort();
    auto result = static_cast<int>(lua_tointeger(lua, -1));
    lua_pop(lua, 1);
    return result;
  };
  report_call_into_script("call of the script, ns", [&](int a, int b) { return call("add", a, b); });
  report_call_into_host([&] { call("call_host", kCalls, 0); });
}
