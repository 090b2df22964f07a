"""Times Filldown beside numexpr, Polars, NumPy and SciPy in one run, on two threads.

The peers' side is tools/time_arrays.py in $FILLDOWN_REFERENCE_DIR, which needs those libraries in
the Python that runs this script. Each side generates its own data, from the same distributions.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

# The peers' script fixes its own number of threads.
THREADS = 2


def json_lines(*command: str | Path) -> list[dict[str, Any]]:
    """Ends the script with the command's own status if it fails."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.returncode)
    return [json.loads(line) for line in done.stdout.splitlines()]


def main() -> None:
    built = Path(__file__).resolve().parent.parent / "build" / "release" / "filldown-bench"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="workloads; by default all that have a peer")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--backend", default="cpu,opencl,auto", help="with commas between")
    parser.add_argument("--program", type=Path, default=built, help="the filldown-bench to run")
    parser.add_argument("--json", action="store_true", help="print JSON lines instead of a table")
    args = parser.parse_args()
    peers_script = Path(os.environ.get("FILLDOWN_REFERENCE_DIR", ""), "tools", "time_arrays.py")
    if not peers_script.is_file():
        parser.error("FILLDOWN_REFERENCE_DIR must name a folder that holds tools/time_arrays.py")
    if not args.program.is_file():
        parser.error(f"{args.program} does not exist; ./dev build makes it")

    rows = f"--rows={args.rows}"
    peers = json_lines(sys.executable, "-B", peers_script, rows, *args.names)
    if not args.json:
        print(
            f"{'workload':<15}{'best peer':<15}{'ns/cell':>8}  {'backend':<8}{'ns/cell':>8}", end=""
        )
        print(f"{'faster by':>11}")
    for name in dict.fromkeys(peer["workload"] for peer in peers):
        best = min((p for p in peers if p["workload"] == name), key=lambda p: p["ns_per_cell"])
        options = [rows, f"--backend={args.backend}", f"--threads={THREADS}", "--json"]
        for ours in json_lines(args.program, name, *options):
            ratio = best["ns_per_cell"] / ours["ns_per_cell"]
            if args.json:
                peer = {"peer": best["library"], "peer_ns_per_cell": best["ns_per_cell"]}
                print(json.dumps(ours | peer | {"faster_by": ratio}), flush=True)
            else:
                print(f"{name:<15}{best['library']:<15}{best['ns_per_cell']:>8.2f}", end="  ")
                print(f"{ours['backend']:<8}{ours['ns_per_cell']:>8.2f}{ratio:>10.2f}x", flush=True)


if __name__ == "__main__":
    main()
