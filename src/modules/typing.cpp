// _typing: the identity function that makes calling a NewType cheap.
#include "bind/bind.h"

namespace imugi {
namespace {

Object* identity_function(Thread&, Object& value) { return &value; }

constexpr Method kTypingFunctions[] = {function<identity_function>("_idfunc(x, /)")};

}  // namespace

extern constinit const ModuleSpec kTypingModule = {"_typing", kTypingFunctions};

}  // namespace imugi
