"""Files of texts, with or without labels, read a row at a time."""
