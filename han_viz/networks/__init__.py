"""The two networks: tensors in, tensors out. Parameters have the reference layouts' names."""
