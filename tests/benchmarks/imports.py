"""The time of `import saywell` as a share of the time of importing openai-agents.

    python -m tests.benchmarks.imports [--peer-python PATH] [--runs 15]

PATH is the Python of an environment that has openai-agents; by default, this one. Each import is timed inside
a new process, the two in turn, with bytecode already compiled.
"""

import argparse
import os
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory

TIMER = """
from time import perf_counter, process_time
wall, cpu = perf_counter(), process_time()
{}
print(perf_counter() - wall, process_time() - cpu)
"""


def seconds(python, statement, bytecode):
    """By the clock, and of CPU."""
    env = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
    printed = subprocess.check_output([python, "-c", TIMER.format(statement)], env=env, text=True)
    return [float(figure) for figure in printed.split()]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--runs", type=int, default=15)
    arguments = parser.parse_args()
    pythons = {
        "import agents": arguments.peer_python,
        "import saywell": sys.executable,
        "from saywell import Server, tool": sys.executable,
    }
    with TemporaryDirectory() as bytecode:
        _, *rounds = [
            [seconds(python, statement, bytecode) for statement, python in pythons.items()]
            for _ in range(arguments.runs + 1)
        ]
    medians = [[median(column) for column in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]
    peer_wall, peer_cpu = medians[0]
    print(f"Medians of {arguments.runs}{'':<23}  clock ms  share    CPU ms  share")
    for statement, (wall, cpu) in zip(pythons, medians, strict=True):
        print(
            f"{statement:<36}{wall * 1e3:10.0f}{wall / peer_wall:7.2f}{cpu * 1e3:10.0f}{cpu / peer_cpu:7.2f}"
        )


if __name__ == "__main__":
    main()
