"""Spares bulk work the page faults of getting the same memory from the system again and again."""

_BLOCK_BYTES = 16 << 20


def reuse_freed_memory() -> None:
    """Not for the watcher, which would stay larger.

    Once glibc has freed a block this large, it keeps smaller ones (M_MMAP_THRESHOLD in mallopt(3)).
    """
    bytes(_BLOCK_BYTES)
