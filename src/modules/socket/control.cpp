// Ancillary data, which travels beside a message: lists of (level, type, bytes).
#include <climits>
#include <cstring>

#include "modules/socket/socket.h"

namespace imugi::net {
namespace {

constexpr Size kLargestItem = INT_MAX - CMSG_SPACE(1);

template <bool kPadded>
Result<Size> control_size(Thread& t, Size size) {
  if (size < 0 || size > (kPadded ? kLargestItem : INT_MAX - Size{CMSG_LEN(0)}))
    return t.raise(exc::OverflowError, "CMSG_{}() argument out of range", kPadded ? "SPACE" : "LEN");
  return kPadded ? CMSG_SPACE(size) : CMSG_LEN(size);
}

constexpr Method kControlFunctions[] = {
    function<control_size<false>>("CMSG_LEN($module, length, /)"),
    function<control_size<true>>("CMSG_SPACE($module, length, /)"),
};

}  // namespace

Result<void> pack_control(Thread& t, Object& items, Vector<char>& packed) {
  Ref<Tuple> all = TRY(Tuple::from_iterable(t, items));
  for (Object* item : *all) {
    Ref<Tuple> parts = TRY(Tuple::from_iterable(t, *item));
    if (parts->size != 3)
      return t.raise(exc::TypeError, "[sendmsg ancillary data items]() argument must be sequence of length 3, not {}",
                     parts->size);
    cmsghdr header{.cmsg_level = TRY(to_int32(t, (*parts)[0])), .cmsg_type = TRY(to_int32(t, (*parts)[1]))};
    Buffer data = TRY(get_buffer(t, (*parts)[2]));
    if (data.size > kLargestItem) return t.raise(exc::OSError, "ancillary data item too large");
    header.cmsg_len = CMSG_LEN(data.size);
    TRY(packed.append(t, reinterpret_cast<const char*>(&header), sizeof header));
    TRY(packed.append(t, data.view().data(), data.size));
    while (packed.size() % sizeof(size_t) != 0) TRY(packed.push(t, 0));
  }
  return {};
}

Result<Ref<List>> unpack_control(Thread& t, msghdr& message) {
  Ref<List> items = TRY(List::make(t));
  for (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr; header = CMSG_NXTHDR(&message, header)) {
    Ref<Bytes> data = TRY(Bytes::make(t, {reinterpret_cast<char*>(CMSG_DATA(header)), header->cmsg_len - CMSG_LEN(0)}));
    TRY(items->append(t, TRY(tuple_of(t, header->cmsg_level, header->cmsg_type, data))));
  }
  return items;
}

Result<void> add_control_functions(Thread& t, Module& module) { return module.add_functions(t, kControlFunctions); }

}  // namespace imugi::net
