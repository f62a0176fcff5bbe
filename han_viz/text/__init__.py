"""From a string to a Document: language, sentences, and tokens with offsets."""
