"""Which words really moved a verdict: by deleting them, or by gradients."""
