"""The HTTP listener's sockets."""

import resource
import signal
import socket
import time
from contextlib import ExitStack

from monitor.web.server import listen
from tests.support.interactions import good
from tests.support.service import wait_for


def test_a_connection_sends_small_writes_at_once():
    with (
        listen("127.0.0.1", 0, "--port") as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def connect(service, count, stack):
    for _ in range(count):
        stack.enter_context(socket.create_connection(("127.0.0.1", service.port), timeout=5))


def test_a_burst_of_connections_waits_while_the_process_is_busy(serve):
    service = serve()
    with ExitStack() as stack:
        service.process.send_signal(signal.SIGSTOP)
        stack.callback(service.process.send_signal, signal.SIGCONT)
        connect(service, 120, stack)
    assert service.result(service.send(good("after"))[0])["passed"]


def test_running_out_of_file_descriptors_is_logged_once_and_passes(serve):
    service, complaint = serve(), "out of system resource"
    resource.prlimit(service.process.pid, resource.RLIMIT_NOFILE, (100, 100))
    with ExitStack() as stack:
        connect(service, 120, stack)
        wait_for(lambda: complaint in service.log)
        time.sleep(2.5)  # asyncio tries again each second
    assert service.result(service.send(good("after"))[0])["passed"]
    assert service.log.count(complaint) == 1
