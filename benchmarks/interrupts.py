"""Ctrl-C at many moments of each long command, on Korean text: python -m benchmarks.interrupts

Run it from the checkout, on Linux. It fails on a traceback, a crash or a file left half written.
"""

import json
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.timing import COMMAND
from han_viz.ui.examples import EXAMPLES

MOMENTS = 0.3, 0.7, 1.2, 1.8, 2.5, 3.5, 5, 7, 12  # importing, starting the analysers, working
COMMANDS = [
    "explain --file long.txt --model sase-ko --method gradients -o out.json",
    "compare han-ko sase-ko --file long.txt --method gradients -o out.json",
    "predict rows.jsonl --model han-ko -o out.csv",
    "evaluate rows.jsonl --model han-ko --faithfulness",
    "train rows.jsonl --arch han -o out",
]


def write_files(folder: Path) -> None:
    texts = [*EXAMPLES["Films"].values()][5:]
    (folder / "long.txt").write_text((" ".join(texts) + "\n\n") * 220, "utf-8")
    rows = (
        {"text": f"{row} {texts[row % len(texts)]}", "label": ("negative", "positive")[row % 2]}
        for row in range(50_000)
    )
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))


def seconds_to_end(arguments: str, moment: float, folder: Path) -> float:
    with subprocess.Popen(
        [COMMAND, *arguments.split()],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as from a terminal
    ) as process:
        time.sleep(moment)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    case = arguments, moment, process.returncode, said
    assert (process.returncode, "Traceback" in said) == (130, False), case
    assert {path.name for path in folder.iterdir()} <= {"long.txt", "rows.jsonl", "out.work"}, case
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        for arguments in COMMANDS:
            waits = [seconds_to_end(arguments, moment, Path(folder)) for moment in MOMENTS]
            print(f"{arguments.split()[0]}: ended within {max(waits):.1f} s", flush=True)


if __name__ == "__main__":
    main()
