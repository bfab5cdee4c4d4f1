"""Runs a command with the test servers up and their URLs in DRUMLIN_TEST_ENGINE_URL.

usage: python -m harness.serve [--only=ENGINE,...] COMMAND...

An engine whose variable is already set is not started: the tests use that server.
"""

import os
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from harness import cluster, guarded, kafka, servers

SERVERS: dict[str, Callable[[], AbstractContextManager[str]]] = {
    "postgres": servers.postgres,
    "clickhouse": servers.clickhouse,
    "snowflake": servers.snowflake,
    "cluster": cluster.cluster,
    "guarded_postgres": guarded.postgres,
    "guarded_clickhouse": guarded.clickhouse,
    "kafka": kafka.broker,
    "connect": kafka.connect,
}


def main(command: list[str]) -> int:
    engines = list(SERVERS)
    if command[0].startswith("--only="):
        engines = command.pop(0).removeprefix("--only=").split(",")

    driver = Path(
        sysconfig.get_path("platlib"), "adbc_driver_snowflake/libadbc_driver_snowflake.so"
    )
    os.environ.setdefault("DRUMLIN_SNOWFLAKE_DRIVER", str(driver))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with ExitStack() as stack:
        for engine in engines:
            variable = f"DRUMLIN_TEST_{engine.upper()}_URL"
            if variable not in os.environ:
                os.environ[variable] = stack.enter_context(SERVERS[engine]())
        return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
