"""One module for each family of checkpoints that we convert."""

from han_viz.importing.families import (
    explorerfreda,
    reference_bert,
    reference_han,
    reference_sase,
    sgrvinod,
    uvipen,
)

FAMILIES = tuple(
    module.FAMILY
    for module in (reference_han, reference_bert, reference_sase, sgrvinod, explorerfreda, uvipen)
)
