"""Input past each limit, under a memory cap: python -m benchmarks.limits

Run it from the checkout, on Linux. Each must exit with 2 and one line.
"""

import gzip
import json
import os
import resource
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import torch

from benchmarks.timing import COMMAND
from han_viz import limits

CAP = 2_000_000_000


def write_files(folder: Path) -> None:
    (folder / "long.txt").write_text("word " * limits.MAX_CHARACTERS)
    (folder / "marks.txt").write_text("a" + "\u0301\u0316" * 40_000)
    (folder / "dense.txt").write_text("a," * 40_000)
    for name, start in (("huge.txt", b"a"), ("huge.json", b'{"format_version": 1, "text": "')):
        (folder / name).write_bytes(start.ljust(100_000, b"a"))
        os.truncate(folder / name, 10_000_000_000)  # sparse
    (folder / "row.csv.gz").write_bytes(gzip.compress(b"a" * 10_000_000) * 500)
    item = b'{"text": "a"},\n'
    (folder / "array.gz").write_bytes(gzip.compress(b"[") + gzip.compress(item * 10**6) * 300)
    (folder / "wide.jsonl").write_text(json.dumps(dict.fromkeys(map(str, range(100_000)))))
    with zipfile.ZipFile(
        folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("a/data.pkl", bytes(limits.MAX_UNPACKED_BYTES + 1))
    torch.save({"weight": torch.zeros(1).expand(10**6, 10**6)}, folder / "shapes.pt")


CASES = {
    "a long text": "explain --file long.txt",
    "a text file of 10 GB": "explain --file huge.txt",
    "stacked accents": "explain --file marks.txt",
    "occlusion, SASE": "explain --file dense.txt --model sase-en --method occlusion",
    "an explanation of 10 GB": "explain --model huge.json",
    "a row that unpacks to 5 GB": "predict row.csv.gz --model han-en",
    "a JSON array of 4 GB": "predict array.gz --model han-en",
    "100,000 columns": "predict wide.jsonl --model han-en",
    "a workbook that unpacks too far": "predict bomb.zip --model han-en",
    "a checkpoint that unpacks too far": "import bomb.zip -o out",
    "shapes for 4 TB": "import shapes.pt -o out",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        for title, arguments in CASES.items():
            start = time.perf_counter()
            done = subprocess.run(
                [COMMAND, *arguments.split()],
                cwd=folder,
                capture_output=True,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
            )
            assert (done.returncode, done.stderr.count("\n")) == (2, 1), (title, done.stderr)
            print(
                f"{title}, {time.perf_counter() - start:.1f} s: {done.stderr}", end="", flush=True
            )


if __name__ == "__main__":
    main()
