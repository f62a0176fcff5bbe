"""What a model said, as plain values that need no torch."""
