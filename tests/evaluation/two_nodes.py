"""A throwaway Ray cluster on loopback, with one core on each of two nodes."""

import os
import secrets
import tempfile
from contextlib import contextmanager

from ray.cluster_utils import Cluster

from kc_eval.cluster import loopback_only


@contextmanager
def two_nodes():
    """Yields the cluster, and the node that is not its head."""
    with tempfile.TemporaryDirectory() as folder, loopback_only():
        os.environ.update(RAY_TMPDIR=folder, RAY_AUTH_TOKEN=secrets.token_hex(32))
        cluster = Cluster()
        try:
            cluster.add_node(num_cpus=1, include_dashboard=False)
            yield cluster, cluster.add_node(num_cpus=1)
        finally:
            cluster.shutdown()
