"""Runs Kafka and PostgreSQL on free loopback ports. Tests find them through .tools/.

start  install what is missing, and start what is not running
stop   end both, and delete their data
env    print their addresses as shell variables, for use by hand
"""

import argparse
import shutil
import sys

from tests.support import kafka, postgres

BROKER, DATABASE = kafka.Broker(kafka.SHARED), postgres.Postgres(postgres.SHARED)


def start():
    absent = [name for name in ("java", "mvn", "openssl") if not shutil.which(name)]
    absent += [] if postgres.programs() else ["PostgreSQL"]
    if absent:
        packages = "default-jre-headless maven openssl postgresql"
        sys.exit(f"not installed: {', '.join(absent)}. On Debian: apt-get install {packages}")
    kafka.install()
    if not BROKER.is_running():
        _remove_broker()
        BROKER.start()
    if not DATABASE.is_running():
        _remove_database()
        postgres.SHARED.symlink_to(postgres.Postgres.create().folder)
        DATABASE.start()
    env()


def stop():
    _remove_broker()
    _remove_database()


def env():
    if not (BROKER.is_running() and DATABASE.is_running()):
        sys.exit("the services are not running: run scripts/services start")
    print(f"export KAFKA_BROKERS={BROKER.address()}")
    print(f"export POSTGRES_URL={DATABASE.url()}")


def _remove_broker():
    BROKER.stop()
    shutil.rmtree(kafka.SHARED, ignore_errors=True)


def _remove_database():
    DATABASE.remove()
    postgres.SHARED.unlink(missing_ok=True)


if __name__ == "__main__":
    actions = {"start": start, "stop": stop, "env": env}
    parser = argparse.ArgumentParser(
        "scripts/services", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=actions)
    actions[parser.parse_args().action]()
