"""The HTTP listener's sockets."""

import socket

from monitor.web.server import listen


def test_a_connection_sends_small_writes_at_once():
    with (
        listen("127.0.0.1", 0, "--port") as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
