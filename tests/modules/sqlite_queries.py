import datetime
import sqlite3


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error, getattr(error, "sqlite_errorname", ""))


db = sqlite3.connect("shop.db", detect_types=sqlite3.PARSE_DECLTYPES | sqlite3.PARSE_COLNAMES)
db.execute("create table item(id integer primary key, name text unique, price real, photo blob, added date)")
rows = [("차", 1.5, b"abcdef", datetime.date(2020, 1, 2)), ("a\0b", None, b"", None)]
print(db.executemany("insert into item values(null, ?, ?, ?, ?)", rows).rowcount, db.in_transaction)
db.commit()
print(db.execute("select * from item").fetchall())
sqlite3.register_converter("twice", lambda data: data * 2)
cursor = db.execute('select :x as "x [twice]"', {"x": 12})
print(cursor.description, cursor.fetchone(), cursor.fetchone())

try:
    with db:
        print(db.execute("insert into item(name) values('new')").lastrowid)
        db.execute("insert into item(name) values('new')")
except sqlite3.IntegrityError as error:
    print(error.sqlite_errorcode, error.sqlite_errorname, db.execute("select count(*) from item").fetchone())

for sql, parameters in [("selec", ()), ("select ?", ()), ("select ?", [object()]), ("select ?", [2**63]),
                        ("select :a", {}), ("select 1; select 2", ()), ("-- nothing", ()), ("select ?", 1),
                        ("select cast(x'ff' as text) as bad", ())]:
    show(lambda: db.execute(sql, parameters).fetchall())

with db.blobopen("item", "photo", 1) as blob:
    blob[::2] = b"XYZ"
    print(len(blob), blob.read(2), blob.tell(), blob[-1], blob[1:6:2], blob[:])
    show(lambda: blob.write(b"too long"))
show(blob.read)


class Total:
    total = 0

    def step(self, value):
        self.total += value

    def inverse(self, value):
        self.total -= value

    def value(self):
        return self.total

    finalize = value


db.create_function("half", 1, lambda value: value / 2)
db.create_aggregate("whole", 1, Total)
db.create_window_function("moving", 1, Total)
db.create_collation("backwards", lambda left, right: (left < right) - (left > right))
for sql in ["half(id) from item", "half(name) from item", "whole(id) from item",
            "moving(id) over (rows 0 preceding) from item", "name from item order by name collate backwards"]:
    show(lambda: db.execute("select " + sql).fetchall())

copy = sqlite3.connect(":memory:")
db.backup(copy)
copy.deserialize(copy.serialize())
copy.row_factory = sqlite3.Row
copy.set_trace_callback(print)
row = copy.execute("select id, name from item where id = ?", [1]).fetchone()
print(dict(row), row["NAME"], row[-1], row[:1])
copy.set_authorizer(lambda *request: sqlite3.SQLITE_DENY)
show(lambda: copy.execute("select 1"))
db.close()
show(db.cursor)
