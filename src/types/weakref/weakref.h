// weakref.ref and the two kinds of proxy.
#pragma once

#include "object/thread.h"
#include "object/weak_reference.h"

namespace imugi {

extern const TypeSpec kWeakReferenceSpec, kWeakProxySpec, kCallableWeakProxySpec;

// Without a callback (null or None), an object has at most one of each, which these share.
Result<Ref<WeakReference>> make_weak_reference(Thread& t, Object& target, Object* callback = nullptr);
Result<Ref<WeakReference>> make_weak_proxy(Thread& t, Object& target, Object* callback);

}  // namespace imugi
