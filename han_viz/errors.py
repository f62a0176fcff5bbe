"""The one exception that users meet."""


class HanVizError(Exception):
    """Input that cannot be used. The message gives the cause and the remedy."""


def is_gpu_full(error: RuntimeError) -> bool:
    """CUDA, cuDNN and MPS each have their own error, and only the words in common."""
    return "out of memory" in str(error) or "STATUS_ALLOC_FAILED" in str(error)
