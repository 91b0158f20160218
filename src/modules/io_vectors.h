// Several buffers, on loan for one scattering read or gathering write.
#pragma once

#include <sys/uio.h>

#include "object/bytes.h"
#include "object/protocols.h"
#include "object/vector.h"

namespace imugi {

class IoVectors {
 public:
  Result<void> add(Thread& t, void* data, Size size) { return pieces_.push(t, {data, static_cast<size_t>(size)}); }
  Result<void> add_all(Thread& t, Object& iterable, bool writable) {
    Ref<Tuple> items = TRY(Tuple::from_iterable(t, iterable));
    for (Object* item : *items) {
      TRY(buffers_.push(t, TRY(get_buffer(t, *item, writable))));
      TRY(add(t, buffers_.back().data, buffers_.back().size));
    }
    return {};
  }
  iovec* data() { return pieces_.data(); }
  int count() const { return static_cast<int>(pieces_.size()); }

 private:
  Vector<Buffer> buffers_;
  Vector<iovec> pieces_;
};

}  // namespace imugi
