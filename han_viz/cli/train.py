"""han-viz train"""

from argparse import ArgumentParser, Namespace

import han_viz
from han_viz.cli.data_flags import add_data
from han_viz.cli.flags import add_device


def add_flags(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--arch", choices=["han", "sase"], help="default: the recipe's, or han")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a .safetensors file")
    parser.add_argument("--language", choices=["ko", "en"], help="default: detected")
    parser.add_argument("--epochs", type=int, metavar="N")
    parser.add_argument(
        "--patience", type=int, metavar="N", help="stop after N epochs in a row that are no better"
    )
    parser.add_argument(
        "--hops", type=int, metavar="N", help="SASE's rows of attention; default: 8"
    )
    parser.add_argument(
        "--penalty",
        type=float,
        metavar="X",
        help="the weight of SASE's penalty, as in its paper, in place of overlap and guide",
    )
    parser.add_argument(
        "--keep-epochs",
        metavar="DIR",
        help="write a checkpoint here at the start and after each epoch",
    )
    parser.add_argument("--seed", type=int, metavar="N")
    parser.add_argument(
        "--seeds", type=int, metavar="N", help="train N models on one split; OUT is the best"
    )
    parser.add_argument("--recipe", metavar="R", help="a TOML file, or a bundled model's name")
    parser.add_argument(
        "--from",
        dest="start_from",
        metavar="M",
        help="a model to fine-tune; auto, which chooses a start; or none, for word2vec"
        "; default: auto, unless a recipe, vectors or an encoder is given",
    )
    parser.add_argument(
        "--vectors", metavar="FILE", help="word vectors: word2vec, GloVe or a model"
    )
    parser.add_argument("--validation", metavar="FILE", help="default: a tenth of DATA")
    parser.add_argument("--unlabelled", metavar="FILE", help="more texts to learn words from")
    parser.add_argument(
        "--extra",
        action="append",
        default=[],
        metavar="FILE",
        help="more labelled texts, never used for validation; may be repeated",
    )
    parser.add_argument(
        "--teacher",
        dest="teachers",
        action="append",
        default=[],
        metavar="M",
        help="a model that labels the unlabelled texts; may be repeated",
    )
    parser.add_argument(
        "--encoder", metavar="E", help="a BERT to read HAN's words: a Hugging Face name or a folder"
    )
    parser.add_argument(
        "--fine-tune-encoder", action="store_true", help="train the BERT too; default: it is frozen"
    )
    parser.add_argument(
        "--work-dir", metavar="DIR", help="keep tokens, vectors and epochs here, for other runs too"
    )
    add_device(parser)


def run(arguments: Namespace) -> None:
    options = {k: v for k, v in vars(arguments).items() if k not in ("command", "output")}
    han_viz.train(out=arguments.output, **options)
