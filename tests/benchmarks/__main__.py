"""Every benchmark that needs no other server, one after another.

    python -m tests.benchmarks [--data PATH]

Without `--data`, those that need the public data sets are left out.
"""

import argparse
import subprocess
import sys

ON_THEIR_OWN = ("turns", "long_session", "imports", "features", "catalogue_files", "load", "kills")
ON_DATA = ("selection", "vector_stores", "grounding", "policies", "checking")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    data = parser.parse_args().data
    failed = []
    for name, *arguments in [*zip(ON_THEIR_OWN), *((name, "--data", data) for name in ON_DATA if data)]:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *arguments]).returncode:
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
