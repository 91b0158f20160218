// The callables of the operator module: itemgetter, attrgetter and methodcaller.
#pragma once

#include "object/type.h"

namespace imugi {

extern const TypeSpec kItemGetterSpec, kAttributeGetterSpec, kMethodCallerSpec;

}  // namespace imugi
