"""The files through which the page and its worker talk, in a folder of their own."""

from pydantic import BaseModel, ConfigDict

ORDER, STATUS, STOP, MODEL, EPOCHS = (
    "order.json",
    "status.json",
    "stop",
    "model.safetensors",
    "epochs",
)


class Order(BaseModel):
    rows: list[tuple[str, str]]  # a text and its label
    arch: str
    language: str
    start_from: str | None
    description: str
    page_language: str


class Line(BaseModel):
    """Of the history."""

    epoch: int
    loss: float | None
    validation_loss: float
    validation_accuracy: float


class Status(BaseModel):
    model_config = ConfigDict(validate_assignment=True)

    stage: str = ""  # before the epochs
    share: float = 0  # of that stage, or of all the epochs
    seconds_left: float | None = None
    epochs: int = 0
    reason: str = ""
    history: list[Line] = []
    problem: str = ""
