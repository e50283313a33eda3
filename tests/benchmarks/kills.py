"""Kill workers at random moments under traffic, and audit the store: `python -m tests.benchmarks.kills`."""

import argparse
import asyncio
import sys
import tempfile

from tests.support.http_kills import kill_under_traffic
from tests.support.postgres import running_postgres


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = vars(parser.parse_args())
    faults = 0
    with tempfile.TemporaryDirectory() as folder, running_postgres() as postgres:
        for name, store, workers in [
            ("SQLite, one worker", f"sqlite:///{folder}/sessions.db", 1),
            ("PostgreSQL, two workers", postgres.new_url(), 2),
        ]:
            facts, found = asyncio.run(kill_under_traffic(store, workers=workers, **options))
            print(f"{name}, {options['kills']} kills")
            for what, number in (facts | found).items():
                print(f"  {number:>6,} {what}", flush=True)
            faults += found.total()
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
