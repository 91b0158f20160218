import asyncio
import ssl

from loopback import HOST, tls_contexts

server_context, client_context = tls_contexts()
server_context.set_alpn_protocols(["echo"])
client_context.set_alpn_protocols(["h2", "echo"])


async def echo(reader, writer):
    while data := await reader.read(10000):
        writer.write(data)
        await writer.drain()
    writer.close()


async def talk(port, message):
    reader, writer = await asyncio.open_connection(HOST, port, ssl=client_context, server_hostname="shop.test")
    assert writer.get_extra_info("peercert")["subjectAltName"] == (("DNS", "shop.test"), ("IP Address", HOST))
    assert writer.get_extra_info("ssl_object").selected_alpn_protocol() == "echo"
    writer.write(message)
    answer = await reader.readexactly(len(message))
    writer.close()
    await writer.wait_closed()
    return answer


async def main():
    async with await asyncio.start_server(echo, HOST, 0, ssl=server_context) as server:
        port = server.sockets[0].getsockname()[1]
        messages = [bytes([number]) * 10 ** number for number in range(7)]
        assert await asyncio.gather(*(talk(port, message) for message in messages)) == messages
        for name in "other.test", "127.0.0.2":
            try:
                await asyncio.open_connection(HOST, port, ssl=client_context, server_hostname=name)
            except ssl.SSLCertVerificationError as error:
                assert f"mismatch, certificate is not valid for '{name}'" in error.verify_message
            else:
                raise AssertionError(name)


asyncio.run(main())
