// Without a grant, a script gets to none of this test's files, descriptors, listener or environment.
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "helpers.h"

namespace {

namespace fs = std::filesystem;
using imugi::Interpreter;

class Grants : public testing::Test {
 protected:
  Grants() {
    folder.write("secret/key.py", "PASSWORD = 1");
    folder.write("open/note.txt", "note");
    folder.write("open-not/key.txt", "beside");
    fs::create_directory(folder.path / "work");
    fs::create_symlink("../secret/key.py", folder.path / "open/file-link");
    fs::create_symlink(folder.path / "secret", folder.path / "work/folder-link");
    fs::create_symlink("../secret/new.txt", folder.path / "work/dangling-link");
    fs::create_symlink("../open/note.txt", folder.path / "work/note-link");
    fs::create_symlink("open", folder.path / "alias");
    descriptor = open((folder.path / "secret/key.py").c_str(), O_RDWR);
    setenv("IMUGI_TEST_SECRET", "hidden", 1);
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(listener, reinterpret_cast<sockaddr*>(&address), size), 0);
    EXPECT_EQ(listen(listener, 1), 0);
    getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
    port = ntohs(address.sin_port);
  }
  ~Grants() override {
    EXPECT_EQ(close(descriptor), 0);
    EXPECT_EQ(close(listener), 0);
  }

  Interpreter start(imugi::Grants grants = {}) {
    grants.read.push_back(folder.path / "open");
    grants.write.push_back(folder.path / "work");
    Interpreter python({.grants = grants});
    python.set_global("root", folder.path.native());
    python.set_global("descriptor", descriptor);
    python.set_global("listener", listener);
    python.set_global("address", std::pair("127.0.0.1", port));
    python.run(
        "import io, os, select, socket, sys\n"
        "secret, readable, work = (f'{root}/{name}' for name in ('secret', 'open', 'work'))\n"
        "key, note = secret + '/key.py', readable + '/note.txt'");
    return python;
  }

  void expect_denied(std::initializer_list<const char*> sources) {
    Interpreter python = start();
    for (const char* source : sources) {
      SCOPED_TRACE(source);
      EXPECT_EQ(error_of(python, source).type(), "PermissionError");
    }
    EXPECT_EQ(folder.read("secret/key.py"), "PASSWORD = 1");
    EXPECT_EQ(folder.read("open/note.txt"), "note");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path / "secret"), {}), 1);
    EXPECT_LT(accept(listener, nullptr, nullptr), 0);
  }

  TemporaryFolder folder;
  int descriptor, port, listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
};

TEST_F(Grants, DenyOtherFiles) {
  expect_denied({"open(key)",
                 "open(key.encode(), 'rb')",
                 "open(key, 'a')",
                 "open(secret + '/new', 'x')",
                 "io.FileIO(key)",
                 "io.open_code(key)",
                 "os.open(key, os.O_PATH)",
                 "os.stat(key)",
                 "os.lstat(secret)",
                 "os.stat(secret + '/absent')",
                 "os.listdir(secret)",
                 "os.listdir(root)",
                 "os.scandir(secret)",
                 "os.readlink(key)",
                 "os.remove(key)",
                 "os.rename(key, work + '/taken')",
                 "os.mkdir(secret + '/new')",
                 "os.truncate(key, 0)",
                 "os.chmod(key, 0)",
                 "os.utime(key)",
                 "os.statvfs(secret)",
                 "os.chdir(secret)",
                 "open(root + '/open-not/key.txt')",
                 "import pathlib; pathlib.Path(key).read_text()",
                 "import shutil; shutil.copy(key, work)",
                 "import runpy; runpy.run_path(key)",
                 "import sqlite3; sqlite3.connect(secret + '/new')"});
}

TEST_F(Grants, DenyEscapesByDotsAndLinks) {
  expect_denied({"open(readable + '/../secret/key.py')", "open(work + '/./../open/../secret/key.py')",
                 "open(secret + '/../open/note.txt')", "open(os.path.relpath(key))",
                 "os.open('../secret/key.py', 0, dir_fd=os.open(readable, 0))", "open(readable + '/file-link')",
                 "os.stat(readable + '/file-link')", "open(work + '/folder-link/key.py')",
                 "os.listdir(work + '/folder-link')", "os.lstat(work + '/folder-link/')",
                 "open(work + '/folder-link/../secret/key.py')", "open(work + '/dangling-link', 'w')",
                 "open(work + '/note-link', 'w')", "os.remove(work + '/folder-link/key.py')",
                 "next(entry for entry in os.scandir(readable) if entry.is_symlink()).stat()",
                 "os.symlink(key, work + '/new')", "os.link(key, work + '/new')",
                 "open(f'/proc/self/fd/{descriptor}')"});
}

TEST_F(Grants, DenyChangesToWhatIsOnlyReadable) {
  expect_denied({"open(note, 'w')", "open(note, 'r+')", "os.open(note, os.O_RDONLY | os.O_TRUNC)", "os.remove(note)",
                 "os.rename(note, work + '/taken')", "os.mkdir(readable + '/new')", "os.chmod(note, 0)",
                 "os.fchmod(os.open(note, 0), 0)", "os.utime(os.open(note, 0))", "os.rename(work, work + '2')",
                 "open(os.path.dirname(os.__file__) + '/planted.py', 'w')"});
}

TEST_F(Grants, DenyTheHostsDescriptors) {
  expect_denied({"os.read(descriptor, 9)", "os.write(descriptor, b'x')", "open(descriptor)", "os.dup(descriptor)",
                 "os.close(descriptor)", "os.closerange(descriptor, descriptor + 1)", "os.fstat(descriptor)",
                 "os.ftruncate(descriptor, 0)", "os.lseek(descriptor, 1, 0)", "os.dup2(os.pipe()[0], descriptor)",
                 "open('any', opener=lambda *_: descriptor)", "os.sendfile(os.pipe()[1], descriptor, 0, 9)",
                 "select.select([descriptor], [], [], 0)", "select.epoll.fromfd(descriptor)",
                 "socket.socket(fileno=listener)", "socket.close(listener)",
                 "socket.send_fds(socket.socketpair()[0], [b'x'], [descriptor])",
                 "import fcntl; fcntl.fcntl(descriptor, fcntl.F_DUPFD)", "import mmap; mmap.mmap(descriptor, 0)"});
}

TEST_F(Grants, DenyADescriptorThatHasBecomeTheHosts) {
  Interpreter python = start();
  python.run("stale = open(note, 'rb', buffering=0)\nnumber = stale.fileno()\nos.close(number)");
  int reused = dup2(descriptor, python.global("number").as<int>());
  EXPECT_EQ(error_of(python, "stale.read()").type(), "PermissionError");
  EXPECT_EQ(error_of(python, "stale.close()").type(), "PermissionError");
  EXPECT_EQ(close(reused), 0);
}

TEST_F(Grants, DenyTheNetwork) {
  expect_denied({"socket.socket().connect(address)", "socket.create_connection(address)",
                 "socket.create_server(address)", "socket.getaddrinfo(*address)",
                 "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
                 "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', work + '/socket')",
                 "socket.socketpair()[0].bind(work + '/socket')",
                 "import http.client; http.client.HTTPConnection(*address).connect()",
                 "import asyncio; asyncio.run(asyncio.open_connection(*address))"});
}

TEST_F(Grants, DenyProcessesAndNativeCode) {
  expect_denied({"os.system('true')", "os.fork()", "os.posix_spawn('/bin/true', ['true'], {})",
                 "os.kill(os.getpid(), 0)", "import subprocess; subprocess.run(['true'])", "os.umask(0)",
                 "import signal; signal.raise_signal(0)",
                 "import resource; resource.setrlimit(4, resource.getrlimit(4))", "import ctypes"});
}

TEST_F(Grants, CannotBeUndoneByMakingModulesAnew) {
  expect_denied({"del sys.modules['posix']; import posix; posix.system('true')",
                 "import importlib; importlib.reload(os); os.stat(key)",
                 "import _imp, types; _imp.create_builtin(types.SimpleNamespace(name='_socket')).socket()",
                 "import gc\n[f for f in gc.get_objects() if callable(f) and 'system' in repr(getattr(f, '__self__', "
                 "''))[:20]][0]('true')"});
}

TEST_F(Grants, HideWhatIsNotGranted) {
  Interpreter python = start();
  EXPECT_EQ(python.eval("dict(os.environ), os.getenv('IMUGI_TEST_SECRET'), __import__('pwd').getpwall()").repr(),
            "({}, None, [])");
  EXPECT_EQ(python.eval("os.path.exists(key), os.access(key, os.R_OK), os.access(note, os.W_OK)").repr(),
            "(False, False, False)");
  EXPECT_EQ(error_of(python, "sys.path.append(secret); import key").type(), "ModuleNotFoundError");
  for (const char* source : {"exec(compile('1 / 0', key, 'exec'))", "compile('return', key, 'exec')"})
    EXPECT_EQ(error_of(python, source).traceback().find("PASSWORD"), std::string::npos);
  expect_denied({"os.environ['IMUGI_TEST_SECRET'] = 'changed'", "os.unsetenv('IMUGI_TEST_SECRET')",
                 "open('/proc/self/environ')"});
  EXPECT_STREQ(getenv("IMUGI_TEST_SECRET"), "hidden");
}

TEST_F(Grants, OpenTheirFolders) {
  start().run(R"(
import pathlib, shutil, tempfile
assert open(note).read() == open(root + "/alias/../work/note-link").read() == "note"
os.makedirs(work + "/a/b/")
os.makedirs(work, exist_ok=True)
shutil.copy2(note, work + "/a/b")
shutil.copytree(work + "/a", work + "/c")
os.replace(work + "/c/b/note.txt", work + "/moved.txt")
os.truncate(work + "/moved.txt", 2)
os.chmod(work + "/moved.txt", 0o4644)
assert os.stat(work + "/moved.txt").st_mode & 0o7777 == 0o644
assert [path.name for path in pathlib.Path(work, "a").rglob("*.txt")] == ["note.txt"]
shutil.rmtree(work + "/a")
os.remove(work + "/folder-link")
with tempfile.TemporaryFile(dir=work) as scratch, open(os.devnull, "w") as nowhere:
    scratch.write(b"x"), nowhere.write("x")
assert not os.path.exists(work + "/a") and os.readlink(work + "/note-link") == "../open/note.txt"
unclosed = open(work + "/unclosed.txt", "w")
unclosed.write("kept")
)");
  EXPECT_EQ(folder.read("work/moved.txt"), "no");
  EXPECT_EQ(folder.read("work/unclosed.txt"), "kept");
  EXPECT_EQ(folder.read("secret/key.py"), "PASSWORD = 1");
}

TEST_F(Grants, OpenOneThingEach) {
  Interpreter networked = start({.network = true});
  networked.run("with socket.create_connection(address) as link: link.sendall(b'x')");
  EXPECT_EQ(close(accept(listener, nullptr, nullptr)), 0);
  EXPECT_EQ(error_of(networked, "os.system('true')").type(), "PermissionError");
  EXPECT_EQ(start({.environment = true}).eval("os.environ['IMUGI_TEST_SECRET']").as<std::string>(), "hidden");
}

TEST_F(Grants, OfProcessesAndNativeCodeWork) {
  Interpreter parent = start({.processes = true}), native = start({.native_code = true}),
              free = start({.everything = true});
  EXPECT_EQ(parent.eval("__import__('subprocess').check_output(['echo', 'hi']), os.system('exit 1')").repr(),
            "(b'hi\\n', 256)");
  EXPECT_EQ(native.eval("__import__('ctypes').CDLL(None).abs(-3)").as<int>(), 3);
  EXPECT_EQ(free.eval("open(key).read()").as<std::string>(), "PASSWORD = 1");
}

TEST_F(Grants, LeaveNoDescriptorOpenAndAllowOnlySoMany) {
  auto count = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  auto before = count();
  for (const char* source : {"while True: os.pipe()", "[os.scandir(readable) for _ in range(999)]"}) {
    Interpreter python = start();
    EXPECT_EQ(error_of(python, source).exception().attribute("errno").as<int>(), EMFILE);
  }
  EXPECT_EQ(count(), before);
}

// A new native module must be looked at, and given a rule in sandbox/functions.cpp if it reaches outside.
TEST_F(Grants, KnowEveryNativeModule) {
  Interpreter python = start();
  EXPECT_EQ(python.eval("' '.join(sys.builtin_module_names)").str(),
            "_abc _ast _asyncio _bisect _blake2 _bz2 _cjk _codecs _collections _contextvars _csv _datetime _decimal "
            "_elementtree _faulthandler _functools _hashlib _heapq _imp _imugi _imugi_registers _imugi_trace _io "
            "_json _libedit _libffi _locale _lsprof _lzma _md5 _multiprocessing _opcode _operator _pickle _posixshmem"
            " _posixsubprocess _queue _random _sha1 _sha256 _sha3 _sha512 _signal _socket _sqlite3 _sre _stat "
            "_statistics _string _struct _symtable _thread _tokenize _tracemalloc _typing _warnings _weakref "
            "_zonetable array atexit binascii builtins cmath errno fcntl gc grp itertools marshal math mmap posix pwd"
            " pyexpat resource select sys termios time unicodedata zlib");
}

TEST_F(Grants, LetTheLibraryBeImported) {
  Interpreter python = start();
  python.run(R"(
import asyncio, concurrent.futures, csv, dataclasses, datetime, decimal, email.message, gzip, hashlib, logging, pathlib
import pickle, platform, random, secrets, statistics, string, tomllib, typing, unittest, urllib.request, uuid
import xml.etree.ElementTree, zipfile
async def answer(): return await asyncio.to_thread(lambda: len(uuid.uuid4().hex))
)");
  EXPECT_EQ(python.eval("asyncio.run(answer())").as<int>(), 32);
}

}  // namespace
