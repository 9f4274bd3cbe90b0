"""How throughput grows from one replica to two, on one Kafka backlog and one PostgreSQL.

scripts/services start && python -m benchmarks.replicas [--traces N]
"""

import argparse
import time
from contextlib import ExitStack

from benchmarks import scenarios, shapes
from tests.support.kafka import shared_broker
from tests.support.postgres import fresh_database

PARTITIONS = 4


def measure(replicas, records, traces):
    """Traces a second by the clock, and per CPU-second of the replicas."""
    broker = shared_broker()
    topic = broker.fresh_topic("otlp_spans", PARTITIONS)
    config = {"kafka": broker.config(topic), "store": {"url": fresh_database()}}
    with ExitStack() as stack:
        group = [stack.enter_context(scenarios.running(config)) for _ in range(replicas)]
        time.sleep(8)  # for the group to settle

        def progress():
            done = sum(scenarios.finished(service) for service, _ in group)
            return done, time.monotonic(), sum(tree.cpu() for _, tree in group)

        broker.produce(topic, records)
        # From the end of producing until nearly done: the last runs only wait out their grace.
        first = last = progress()
        while last[0] < 0.85 * traces:
            time.sleep(0.25)
            last = progress()
    done, seconds, cpu = (after - before for before, after in zip(first, last, strict=True))
    return done / seconds, done / cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--traces", type=int, default=80_000)
    traces = parser.parse_args().traces
    bodies = shapes.regrouped(scenarios.plain(traces), 6 * 17)
    records = [{"value": body, "key": str(n).encode()} for n, body in enumerate(bodies)]
    print("| replicas | traces a second | against one | per CPU-second |\n|--:|--:|--:|--:|")
    rates = [measure(replicas, records, traces) for replicas in (1, 2)]
    for replicas, (rate, per_cpu) in enumerate(rates, 1):
        print(f"| {replicas} | {rate:,.0f} | {rate / rates[0][0]:.2f} | {per_cpu:,.0f} |")


if __name__ == "__main__":
    main()
