"""A lookup refuses a name with an empty or overlong label before it asks anyone."""

import socket

for look_up in (lambda host: socket.getaddrinfo(host, 80, flags=socket.AI_NUMERICHOST),
                socket.gethostbyname, socket.gethostbyname_ex, socket.gethostbyaddr):
    for name in "a..invalid", ".invalid", "a" * 64 + ".invalid":
        try:
            look_up(name)
        except UnicodeError as error:
            assert "label empty or too long" in str(error), error
        else:
            raise AssertionError(name)
