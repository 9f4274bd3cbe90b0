"""A real Kafka broker on loopback: the shared one of `scripts/services`, or a test's own."""

import asyncio
import base64
import json
import os
import shutil
import signal
import socket
import subprocess
import uuid
from contextlib import contextmanager

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic, RecordsToDelete
from aiokafka.errors import (
    GroupCoordinatorNotAvailableError,
    GroupLoadInProgressError,
    NotCoordinatorError,
)

from tests.support.needs import TOOLS, missing, program
from tests.support.service import free_port, wait_for

VERSION = "4.3.2"
LIBRARIES = TOOLS / f"kafka-{VERSION}"
SHARED = TOOLS / "kafka"
USER, PASSWORD = "monitor", "only-for-tests"
LISTENERS = ("PLAINTEXT", "SASL_PLAINTEXT", "SSL", "SASL_SSL")
"""SSL asks for a client certificate. Both SASL listeners take PLAIN and SCRAM."""

_JAVA = "-Xms64m -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xshare:auto".split()
_POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>local</groupId><artifactId>broker</artifactId><version>1</version><dependencies>
<dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
<version>{VERSION}</version></dependency>
<dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId>
<version>1.7.36</version></dependency>
</dependencies></project>"""
_LOGIN = "org.apache.kafka.common.security"


def install():
    """Copy Kafka's jars from Maven Central."""
    if not (LIBRARIES / "jars").exists():
        LIBRARIES.mkdir(parents=True, exist_ok=True)
        (LIBRARIES / "pom.xml").write_text(_POM)
        goal = ["dependency:copy-dependencies", "-DoutputDirectory=partial"]
        subprocess.run([program("mvn"), "-q", "-B", *goal], cwd=LIBRARIES, check=True, stdout=2)
        (LIBRARIES / "partial").rename(LIBRARIES / "jars")


class Broker:
    """All its state is in `folder`, so it keeps its ports and records when started again."""

    def __init__(self, folder):
        self.folder = folder
        self.certificate, self.key = folder / "certificate.pem", folder / "key.pem"

    def address(self, listener="PLAINTEXT"):
        return f"127.0.0.1:{self._port(listener)}"

    def is_running(self):
        try:
            socket.create_connection(("127.0.0.1", self._port("PLAINTEXT")), 5).close()
        except OSError:
            return False
        return True

    def prepare(self):
        """Choose the ports and format the storage, without starting."""
        if not (LIBRARIES / "jars").exists():
            missing("Kafka is not installed: run scripts/services start")
        if (self.folder / "data").exists():
            return self
        self.folder.mkdir(parents=True, exist_ok=True)
        ports = {name: free_port() for name in (*LISTENERS, "CONTROLLER")}
        (self.folder / "ports.json").write_text(json.dumps(ports))
        self._make_certificate()
        (self.folder / "server.properties").write_text(self._properties(ports))
        cluster = base64.urlsafe_b64encode(b"a" + os.urandom(15)).decode().rstrip("=")
        arguments = ["format", "--standalone", "-t", cluster, "-c", "server.properties"]
        for bits in (256, 512):
            arguments += ["--add-scram", f"SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]"]
        assert self._java("kafka.tools.StorageTool", *arguments).wait() == 0, self._log()
        return self

    def start(self):
        process = self.prepare()._java("kafka.Kafka", "server.properties")
        (self.folder / "pid").write_text(str(process.pid))

        def has_started():
            assert process.poll() is None, self._log()
            return "Kafka Server started" in self._log()

        wait_for(has_started, 180, self._log)
        return self

    def stop(self):
        """As a crash would: what it acknowledged is in the page cache, and survives."""
        if self.is_running():
            os.kill(int((self.folder / "pid").read_text()), signal.SIGKILL)
            wait_for(lambda: not self.is_running(), what="the broker to end")

    def fresh_topic(self, name="topic", partitions=1):
        """Create a topic that no other test uses, and return its full name."""
        topic = f"{uuid.uuid4().hex[:8]}.{name}"
        self.create_topic(topic, partitions)
        return topic

    def create_topic(self, topic, partitions=1):
        self._admin(lambda admin: admin.create_topics([NewTopic(topic, partitions, 1)]))

    def produce(self, topic, records, **options):
        """A record is bytes, or a dict of `send`'s arguments. `options` are the producer's."""

        async def send():
            async with AIOKafkaProducer(
                bootstrap_servers=self.address(),
                enable_idempotence=True,
                max_request_size=2**25,
                **options,
            ) as producer:
                sent = [
                    await producer.send(topic, **(r if isinstance(r, dict) else {"value": r}))
                    for r in records
                ]
                await asyncio.gather(*sent)

        asyncio.run(send())

    def expire(self, topic, below):
        """Delete the first partition's oldest records, as retention would."""
        doomed = {TopicPartition(topic, 0): RecordsToDelete(below)}
        self._admin(lambda admin: admin.delete_records(doomed))

    def committed(self, group):
        """The group's offsets, by topic and partition."""
        try:
            offsets = self._admin(lambda admin: admin.list_consumer_group_offsets(group))
        except (GroupCoordinatorNotAvailableError, GroupLoadInProgressError, NotCoordinatorError):
            return {}  # the broker is still setting up its offsets topic
        return {tuple(partition): at.offset for partition, at in offsets.items()}

    def config(self, *topics, **settings):
        """A monitor's `kafka` section, with a group of its own."""
        group = f"group-{uuid.uuid4().hex[:8]}"
        return {"brokers": self.address(), "topics": list(topics), "group": group} | settings

    def _admin(self, request):
        async def ask():
            admin = AIOKafkaAdminClient(bootstrap_servers=self.address())
            try:
                await admin.start()
                return await request(admin)
            finally:
                await admin.close()

        return asyncio.run(ask())

    def _port(self, listener):
        return json.loads((self.folder / "ports.json").read_text())[listener]

    def _log(self):
        return (self.folder / "log").read_text()

    def _java(self, *arguments):
        with (self.folder / "log").open("wb") as log:
            return subprocess.Popen(
                [program("java"), *_JAVA, "-cp", f"{LIBRARIES}/jars/*", *arguments],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _make_certificate(self):
        """Self-signed, it serves as the authority, the broker's and the client's."""
        options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 3650"
        options += " -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", self.key, "-out", self.certificate]
        command = [program("openssl"), *options.split(), *files]
        subprocess.run(command, check=True, capture_output=True)
        (self.folder / "keystore.pem").write_text(
            self.key.read_text() + self.certificate.read_text()
        )

    def _properties(self, ports):
        listeners = [f"{name}://127.0.0.1:{port}" for name, port in ports.items()]
        protocols = ",".join(f"{name}:{name}" for name in LISTENERS)
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "log.dirs": "data",
            "listeners": ",".join(listeners),
            "advertised.listeners": ",".join(listeners),
            "listener.security.protocol.map": f"{protocols},CONTROLLER:PLAINTEXT",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.bootstrap.servers": f"127.0.0.1:{ports['CONTROLLER']}",
            "auto.create.topics.enable": "false",
            "message.max.bytes": 2**25,
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.min.isr": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "broker.heartbeat.interval.ms": 500,
            "log.cleaner.dedupe.buffer.size": 2**21,
            "num.network.threads": 1,
            "num.io.threads": 2,
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": "keystore.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificate.name,
            "listener.name.ssl.ssl.client.auth": "required",
        }
        for listener in ("sasl_plaintext", "sasl_ssl"):
            scram = "scram.ScramLoginModule required"
            plain = f'plain.PlainLoginModule required user_{USER}="{PASSWORD}"'
            for name, login in {
                "plain": plain,
                "scram-sha-256": scram,
                "scram-sha-512": scram,
            }.items():
                settings[f"listener.name.{listener}.{name}.sasl.jaas.config"] = f"{_LOGIN}.{login};"
        return "".join(f"{key}={value}\n" for key, value in settings.items())


def shared_broker():
    """The broker of `scripts/services start`. Use fresh topics and groups on it."""
    broker = Broker(SHARED)
    if not broker.is_running():
        missing("Kafka is not running: run scripts/services start")
    return broker


@contextmanager
def private_broker(folder):
    """A broker that is not yet started, and that the test may start and stop as it likes."""
    broker = Broker(folder).prepare()
    try:
        yield broker
    finally:
        broker.stop()
        shutil.rmtree(folder)
