# Callbacks that close or reuse what called them get an exception. CPython 3.11 crashes on some of these.
import gc
import sqlite3
import threading
import weakref


def refused(action, message):
    try:
        action()
    except sqlite3.Error as error:
        assert message in str(error), error
    else:
        raise AssertionError(message)


def numbers(**options):
    db = sqlite3.connect(":memory:", **options)
    db.executescript("create table t(x); insert into t values (1), (2), (3)")
    return db


for install in [lambda db: db.create_function("abs", 1, lambda x: db.close()),
                lambda db: db.set_progress_handler(db.close, 1),
                lambda db: db.set_trace_callback(lambda sql: db.close()),
                lambda db: db.set_authorizer(lambda *request: db.close() or sqlite3.SQLITE_OK),
                lambda db: setattr(db, "text_factory", lambda data: db.close())]:
    db = numbers()
    install(db)
    refused(lambda: db.execute("select abs(x), 'text' from t").fetchall(), "closed database")

db = numbers()
refused(lambda: db.executemany("insert into t values (?)", ([db.close()] for _ in "ab")), "closed database")

db = numbers()
cursor = db.cursor()
for misuse in [cursor.close, cursor.fetchone, lambda: cursor.execute("select 1"), lambda: cursor.__init__(db)]:
    db.text_factory = lambda data: misuse()
    refused(lambda: cursor.execute("select 'text'").fetchone(), "Recursive use")

db = numbers()
cursor = db.execute("select x from t")
refused(lambda: db.deserialize(db.serialize()), "locked")
assert cursor.fetchall() == [(1,), (2,), (3,)]

db.create_function("depth", 1, lambda n: n and db.execute("select depth(?) + 1", [n - 1]).fetchone()[0])
assert db.execute("select depth(20)").fetchone() == (20,)
refused(lambda: db.execute("select depth(-1)"), "raised exception")


class Holder:
    def __call__(self):
        return 1


holder = Holder()
holder.db = numbers()
holder.db.create_function("one", 0, holder)
holder.cursor = holder.db.execute("select one() from t")
alive = weakref.ref(holder)
del holder
gc.collect()
assert alive() is None

shared = numbers(check_same_thread=False)
shared.create_function("me", 0, lambda: str(threading.get_ident()))
results = []


def work():
    mine = [(str(threading.get_ident()),)] * 3
    refused(db.cursor, "same thread")
    results.append(all(shared.execute("select me() from t").fetchall() == mine for _ in range(200)))


threads = [threading.Thread(target=work) for _ in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
assert results == [True] * 4
