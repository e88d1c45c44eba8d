"""Searching for the graph."""


def warm_up() -> None:
    """Compile the search kernels, or load them from the cache, so that the first real search need not."""
    import numpy as np

    from engine.model.encoded import Encoded
    from engine.model.variable import Variable
    from engine.progress import Progress
    from engine.settings import Settings, Shape, resolve
    from engine.structure.search import Search
    from engine.structure.stratified import StratifiedTests

    table = Encoded((Variable("a", ("0", "1")), Variable("b", ("0", "1"))), np.eye(2, dtype=np.uint8))
    for algorithm in ("order", "hill-climb"):
        search = Search(table, resolve(Settings.of(algorithm=algorithm, score="bic"), Shape(2, 2, 1))[0])
        search.measure(search.quick(Progress()).parents)
    search.resampled(np.random.default_rng(0))
    StratifiedTests(search.problem.rows).test(0, ())
