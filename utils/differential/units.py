"""The command line of the checks that compare one unit with what nvcc makes of it."""

import argparse
import shutil
import subprocess
import sys

# Called by a bare name, nvcc may take another nvcc's directory for its own.
NVCC = shutil.which("nvcc") or "nvcc"


def parse_unit(description: str | None, program: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tool", help=f"the path of {program}")
    parser.add_argument("unit")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="nvcc's, for both")
    return parser.parse_args()


def output(command: list[str], passing: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
    """Ends with status 2 if the command fails."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode not in passing:
        print(f"{command[0]} failed:\n{done.stderr}", file=sys.stderr)
        sys.exit(2)
    return done
