"""Compiling every kernel before it is needed. `python -m engine.compiling` prints the folders that then hold them."""

from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

# Those with a `warm_up`, in the order in which a first network needs them. Only the last uses the others' kernels.
PACKAGES = ("states", "structure", "inference", "blanks")


def warm_up(package: str) -> None:
    import_module(f"engine.{package}").warm_up()


def compile_everything() -> None:
    """numba compiles one kernel at a time, so only processes can share the work."""
    *independent, last = PACKAGES
    with ProcessPoolExecutor(len(independent)) as pool:
        list(pool.map(warm_up, independent))
    warm_up(last)


def cache_folders() -> list[Path]:
    from engine.kernel_cache import cache_folder, has_kernels  # It imports numba, for which no first page should wait.

    packages = {path.parent for path in Path(__file__).parent.glob("*/**/*.py") if has_kernels(path.read_bytes())}
    return sorted(cache_folder(package).absolute() for package in packages)


if __name__ == "__main__":
    compile_everything()
    print(*cache_folders(), sep="\n")
