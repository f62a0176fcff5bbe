"""Copy trained checkpoints into this folder: python -m pretrained.bundle FILE ...

The hashes of their training texts are left out. They would add megabytes to the wheel.
"""

import sys
from pathlib import Path

from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.model import load_checkpoint

for path in map(Path, sys.argv[1:]):
    model = load_checkpoint(path, "cpu")
    metadata = model.metadata.model_copy(update={"learnt_from": ""})
    data = checkpoint_bytes(metadata, model.network.half())
    Path(__file__).with_name(path.name).write_bytes(data)
