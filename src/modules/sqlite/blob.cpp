// sqlite3.Blob: one stored value, read and written in place like a file of fixed length.
#include <climits>
#include <cstdio>

#include "modules/sqlite/sqlite.h"
#include "object/iterators.h"

namespace imugi::sqlite {
namespace {

struct Blob : Object {
  Field<Connection> connection;
  Field<Resource> resource;
  Size size = 0;
  Size offset = 0;
  WeakList weak_references;
  void edges(auto& visit) { visit(resource, connection); }
};

Result<void> check_blob(Thread& t, Blob& self) {
  TRY(self.connection->usable(t));
  if (self.resource->blob == nullptr) return t.raise(fault(t, Fault::Programming), "Cannot operate on a closed blob.");
  return {};
}

// Applies blob_read or blob_write to a range that lies within the blob.
Result<void> transfer(Thread& t, Blob& self, auto Library::*operation, uint8_t* data, Size count, Size offset) {
  Database& database = *self.resource->database;
  Lock lock(t, database);
  TRY(check_blob(t, self));
  sqlite3_blob* blob = self.resource->blob;
  return database.check(t, database.blocking([&] {
    return (database.library.*operation)(blob, data, static_cast<int>(count), static_cast<int>(offset));
  }));
}

Result<Ref<Bytes>> read_range(Thread& t, Blob& self, Size count, Size offset) {
  if (count == 0) return Bytes::make(t, "");
  auto bytes = TRY(Bytes::uninitialized(t, count));
  TRY(transfer(t, self, &Library::blob_read, bytes->data, count, offset));
  return bytes;
}

Result<Ref<Bytes>> read_blob(Thread& t, Blob& self, int count) {
  TRY(check_blob(t, self));
  Size start = self.offset, left = self.size - start;
  auto bytes = TRY(read_range(t, self, count < 0 || count > left ? left : count, start));
  self.offset = start + bytes->size;
  return bytes;
}

Result<void> write_blob(Thread& t, Blob& self, const Buffer& data) {
  TRY(check_blob(t, self));
  Size start = self.offset;
  if (data.size > self.size - start) return t.raise(exc::ValueError, "data longer than blob length");
  TRY(transfer(t, self, &Library::blob_write, data.data, data.size, start));
  self.offset = start + data.size;
  return {};
}

Result<void> seek_blob(Thread& t, Blob& self, int offset, int origin) {
  TRY(check_blob(t, self));
  if (origin != SEEK_SET && origin != SEEK_CUR && origin != SEEK_END)
    return t.raise(exc::ValueError, "'origin' should be os.SEEK_SET, os.SEEK_CUR, or os.SEEK_END");
  Size target = offset + (origin == SEEK_SET ? 0 : origin == SEEK_CUR ? self.offset : self.size);
  if (target > INT_MAX) return t.raise(exc::OverflowError, "seek offset results in overflow");
  if (target < 0 || target > self.size) return t.raise(exc::ValueError, "offset out of blob range");
  self.offset = target;
  return {};
}

Result<Size> tell_blob(Thread& t, Blob& self) {
  TRY(check_blob(t, self));
  return self.offset;
}

Result<Size> blob_length(Thread& t, Blob& self) {
  TRY(check_blob(t, self));
  return self.size;
}

Result<void> close_blob(Thread& t, Blob& self) {
  TRY(self.connection->usable(t));
  Lock lock(t, *self.resource->database);
  self.resource->dispose();
  return {};
}

Result<Ref<>> enter_blob(Thread& t, Blob& self) {
  TRY(check_blob(t, self));
  return retain(self);
}

Result<bool> exit_blob(Thread& t, Blob& self, Object&, Object&, Object&) {
  TRY(check_blob(t, self));
  TRY(close_blob(t, self));
  return false;
}

Result<Size> byte_position(Thread& t, Blob& self, Object& key) {
  if (!has_index(key)) return t.raise(exc::TypeError, "Blob indices must be integers");
  Size index = TRY(to_size(t, key, exc::IndexError));
  if (index < 0) index += self.size;
  if (index < 0 || index >= self.size) return t.raise(exc::IndexError, "Blob index out of range");
  return index;
}

// The bytes that a slice selects, and the range of the blob that covers them.
struct Selection {
  Size count, step, lowest, extent;
  Size place(Size index) const { return (step < 0 ? extent - 1 : 0) + index * step; }
};

Result<Selection> select_bytes(Thread& t, Blob& self, Slice& slice) {
  auto bounds = TRY(slice.bounds(t));
  Size count = bounds.clip(self.size);
  if (count == 0) return Selection{0, 1, 0, 0};
  Size last = bounds.start + (count - 1) * bounds.step;
  return Selection{count, bounds.step, std::min(bounds.start, last), std::abs(last - bounds.start) + 1};
}

Result<Ref<>> blob_item(Thread& t, Blob& self, Object& key) {
  TRY(check_blob(t, self));
  if (!is<Slice>(key)) return Int::make(t, TRY(read_range(t, self, 1, TRY(byte_position(t, self, key))))->data[0]);
  Selection selection = TRY(select_bytes(t, self, key.as<Slice>()));
  auto range = TRY(read_range(t, self, selection.extent, selection.lowest));
  if (selection.step == 1) return range;
  auto picked = TRY(Bytes::uninitialized(t, selection.count));
  for (Size i = 0; i < selection.count; ++i) picked->data[i] = range->data[selection.place(i)];
  return picked;
}

Result<void> set_blob_slice(Thread& t, Blob& self, Slice& slice, Object* value) {
  if (value == nullptr) return t.raise(exc::TypeError, "Blob doesn't support slice deletion");
  Selection selection = TRY(select_bytes(t, self, slice));
  if (selection.count == 0) return {};
  Buffer data = TRY(get_buffer(t, *value));
  if (data.size != selection.count) return t.raise(exc::IndexError, "Blob slice assignment is wrong size");
  if (selection.step == 1) return transfer(t, self, &Library::blob_write, data.data, data.size, selection.lowest);
  auto range = TRY(read_range(t, self, selection.extent, selection.lowest));
  for (Size i = 0; i < selection.count; ++i) range->data[selection.place(i)] = data.data[i];
  return transfer(t, self, &Library::blob_write, range->data, range->size, selection.lowest);
}

Result<void> set_blob_item(Thread& t, Blob& self, Object& key, Object* value) {
  TRY(check_blob(t, self));
  if (is<Slice>(key)) return set_blob_slice(t, self, key.as<Slice>(), value);
  Size index = TRY(byte_position(t, self, key));
  if (value == nullptr) return t.raise(exc::TypeError, "Blob doesn't support item deletion");
  if (!is<Int>(*value)) return t.raise(exc::TypeError, "'{}' object cannot be interpreted as an integer", *value->type);
  int64_t number = value->as<Int>().to_int64().value_or(-1);
  if (number < 0 || number > UINT8_MAX) return t.raise(exc::ValueError, "byte must be in range(0, 256)");
  auto byte = static_cast<uint8_t>(number);
  return transfer(t, self, &Library::blob_write, &byte, 1, index);
}

constexpr Method kBlobMethods[] = {
    method<read_blob>("read($self, length=-1, /)"),
    method<write_blob>("write($self, data, /)"),
    method<seek_blob>("seek($self, offset, origin=0, /)"),
    method<tell_blob>("tell($self, /)"),
    method<close_blob>("close($self, /)"),
    method<enter_blob>("__enter__($self, /)"),
    method<exit_blob>("__exit__($self, type, val, tb, /)"),
};

}  // namespace

Result<Ref<>> open_blob(Thread& t, Connection& self, CString table, CString column, int64_t row, bool readonly,
                        CString name) {
  IMUGI_LOCK_DATABASE(database, self);
  auto resource = TRY(Resource::make(t, database));
  TRY(database.check(t, database.blocking([&] {
    return database.library.blob_open(database.handle, name.text, table.text, column.text, row, readonly ? 0 : 1,
                                      &resource->blob);
  })));
  auto blob = TRY(allocate<Blob>(t, t.type(kBlobSpec)));
  blob->size = database.library.blob_bytes(resource->blob);
  blob->connection = retain(self);
  blob->resource = std::move(resource);
  return blob;
}

constinit const TypeSpec kBlobSpec = {
    .name = "sqlite3.Blob",
    .layout = layout_of<Blob>(),
    .slots =
        [](Slots& s) {
          s.length = slot<blob_length>;
          s.get_item = slot<blob_item>;
          s.set_item = slot<set_blob_item>;
          s.iter = [](Thread& t, Object& self) -> Result<Ref<>> {
            return t.raise(exc::TypeError, "'{}' object is not iterable", *self.type);
          };
        },
    .methods = kBlobMethods,
};

}  // namespace imugi::sqlite
