import errno  # noqa: F401
import os  # noqa: F401
import stat  # noqa: F401

from transcript import transcribe

transcribe(r"""
os.makedirs("a/b"); os.symlink("b", "a/link"); fd = os.open("a/f", os.O_RDWR | os.O_CREAT, 0o600)
os.write(fd, b"hello"), os.lseek(fd, 1, 0), os.read(fd, 3), os.pread(fd, 2, 0), os.get_inheritable(fd), os.close(fd)
os.utime("a/f", ns=(1, 2_500_000_000)); s = os.stat("a/f")
s.st_size, s.st_mtime, s[stat.ST_MTIME], s.st_atime_ns, stat.filemode(s.st_mode), stat.S_ISREG(s.st_mode)
sorted(os.listdir("a")), sorted(os.listdir(b"a")), os.readlink("a/link"), os.path.isdir("a/link"), os.access("no", os.F_OK)
sorted((e.path, e.is_dir(), e.is_dir(follow_symlinks=False), e.is_symlink()) for e in os.scandir("a"))
os.rename("no", "where")
os.rmdir("a")
os.mkdir("a")
os.stat(1.5)
os.mkdir(None)
os.stat("a\0")
os.close(99)
os.stat_result(range(10)), os.stat_result(range(10)).st_mtime, errno.errorcode[errno.EAGAIN], os.strerror(errno.ENOENT)
""")  # noqa: E501
