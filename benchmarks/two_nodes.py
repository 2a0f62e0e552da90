"""An evaluation on a Ray cluster of two nodes on loopback, against the same in one process.

    python benchmarks/two_nodes.py [--agent ppo] [--deals 50000]

It plays on both nodes, and again with one of them killed half-way. It prints the times as JSON,
and fails unless every number agrees with those of the single process.
"""

import argparse
import json
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import ray
from ray.cluster_utils import Cluster

import kc_eval
from kc_eval.cluster import loopback_only


@contextmanager
def two_nodes() -> Iterator[tuple[Any, Any]]:
    """A throwaway cluster with one core on each node, and the node that is not its head."""
    with tempfile.TemporaryDirectory() as folder, loopback_only():
        os.environ.update(RAY_TMPDIR=folder, RAY_AUTH_TOKEN=secrets.token_hex(32))
        cluster = Cluster()
        try:
            cluster.add_node(num_cpus=1, include_dashboard=False)
            yield cluster, cluster.add_node(num_cpus=1)
        finally:
            cluster.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="ppo")
    parser.add_argument("--deals", type=int, default=50_000)
    arguments = parser.parse_args()
    seconds: dict[str, float] = {}
    results: dict[str, kc_eval.Evaluation] = {}

    def run(name: str, **options: Any) -> None:
        start = time.perf_counter()
        results[name] = kc_eval.evaluate(
            arguments.agent, deals=arguments.deals, keep="losses", keep_limit=20, **options
        )
        seconds[name] = round(time.perf_counter() - start, 2)

    def half_way(act: Callable[[], None]) -> Callable[[int, int], None]:
        waiting = [act]
        return lambda done, total: waiting.pop()() if waiting and 2 * done >= total else None

    kc_eval.evaluate(arguments.agent, deals=1)  # compile first
    run("one process", workers=1)
    # Ray prints a dead node's last words.
    with (
        redirect_stdout(sys.stderr),
        two_nodes() as (cluster, second),
        kc_eval.connect(cluster.address),
    ):
        kc_eval.evaluate(arguments.agent, deals=2048, ray=cluster.address)  # start the workers
        run("two nodes", ray=cluster.address)
        busy: list[bool] = []

        def kill() -> None:
            free = ray._private.state.available_resources_per_node()[second.node_id]
            busy.append(not free.get("CPU"))
            cluster.remove_node(second, allow_graceful=False)

        run("one node killed half-way", ray=cluster.address, progress=half_way(kill))
    same = all(result == results["one process"] for result in results.values())
    report = {"same": same, "killed_while_playing": busy == [True], "seconds": seconds}
    print(json.dumps(report | {"share": results["one process"].share}, indent=2))
    sys.exit(not same)


if __name__ == "__main__":
    main()
