"""Damaged files through each of our readers: python -m benchmarks.fuzz [SECONDS_EACH [SEED]]

It fails on the first exception that is not a HanVizError.
"""

import sys
import time

from tests.fuzzing import READERS, attempts


def main(seconds: int = 120, seed: int = 0) -> None:
    for name in READERS:
        end, outcomes = time.process_time() + seconds, []
        for was_read in attempts(name, seed):
            outcomes.append(was_read)
            if time.process_time() > end:
                break
        print(f"{name}: {len(outcomes):,} files, of which {sum(outcomes):,} were read", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
