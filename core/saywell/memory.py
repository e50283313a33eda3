import sys


def give_back_freed_memory() -> None:
    """glibc keeps what a big job has freed, for good. After indexing, that is a tenth of the process."""
    import ctypes

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
