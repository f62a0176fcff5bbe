"""Files of texts: reading their rows, and a model's predictions and scores over them."""
