"""Files as their authors save them."""

import io

import torch
from torch import nn


class Layer(nn.Module):
    """Stands for an author's own class, which han-viz does not have."""


def as_module(weights, **attributes):
    root = Layer()
    for key, tensor in weights.items():
        *path, name = key.split(".")
        module = root
        for part in path:
            if part not in module._modules:
                module.add_module(part, Layer())
            module = module._modules[part]
        module.register_parameter(name, nn.Parameter(tensor))
    for name, value in attributes.items():
        setattr(root, name, value)
    return root


def saved(value, **options):
    buffer = io.BytesIO()
    torch.save(value, buffer, **options)
    return buffer.getvalue()


def saved_before_zip(value):
    return saved(value, _use_new_zipfile_serialization=False)
