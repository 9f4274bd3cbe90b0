"""A real nginx that ends TLS, and passes requests to replicas in turn."""

import socket
import subprocess
from contextlib import contextmanager, suppress
from typing import NamedTuple

from tests.support.needs import program
from tests.support.service import free_port, wait_for

ADDRESS = "127.0.0.2"
"""What it connects from, so that it differs from a client that goes around it."""
PASSWORD = "password"

_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    ssl_certificate cert.pem;
    ssl_certificate_key key.pem;
    upstream replicas { %(replicas)s }
    proxy_bind %(address)s;
    proxy_set_header Host $http_host;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    proxy_set_header X-Forwarded-Email $person;
    add_header X-Replica $upstream_addr always;
    map $server_port $person { %(signing_in)d $remote_user; default ""; }
    server {
        listen 127.0.0.1:%(plain)d ssl;
        location / { proxy_pass http://replicas; }
        location = /other-site {
            default_type text/html;
            return 200 '<form method="post"><button>Send</button></form>';
        }
    }
    server {
        listen 127.0.0.1:%(signing_in)d ssl;
        auth_basic team;
        auth_basic_user_file people;
        location / { proxy_pass http://replicas; }
    }
}
"""


class Proxy(NamedTuple):
    plain: str
    """The address at which it only ends TLS."""
    signing_in: str
    """The one at which it also asks for a password, and names the person in a header."""


@contextmanager
def tls_proxy(folder, replicas, people):
    ports = {"plain": free_port(), "signing_in": free_port()}
    upstream = " ".join(f"server 127.0.0.1:{replica.port};" for replica in replicas)
    (folder / "nginx.conf").write_text(
        _CONFIG % {"replicas": upstream, "address": ADDRESS, **ports}
    )
    (folder / "people").write_text("".join(f"{n}:{{PLAIN}}{PASSWORD}\n" for n in people), "utf-8")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
    request = f"req -x509 {key} -subj /CN=localhost -out cert.pem".split()
    subprocess.run([program("openssl"), *request], cwd=folder, check=True, capture_output=True)
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:

        def listens():
            assert process.poll() is None, "nginx has ended"
            with suppress(OSError), socket.create_connection(("127.0.0.1", ports["signing_in"])):
                return True

        try:
            wait_for(listens, what="nginx")
            yield Proxy(**{name: f"https://localhost:{port}" for name, port in ports.items()})
        finally:
            process.terminate()
