"""Compiling the kernels before the first question needs them."""

import numpy as np

from engine.inference.cases import predict_codes
from engine.inference.network import Network
from engine.inference.sampling import anneal, estimate
from engine.inference.scenario import Scenario
from engine.inference.uncertainty import credible_interval
from engine.model.encoded import Encoded
from engine.model.estimation import Estimator
from engine.model.variable import Variable


def warm_up() -> None:
    """Run every kernel of fitting and inference once on a tiny network, those of an ordinary click first."""
    variables = tuple(Variable(name, ("no", "yes")) for name in "abc")
    every_case = np.indices((2, 2, 2), np.uint8).reshape(3, -1)
    network = Network.fit(Encoded(variables, every_case), [(), (0,), (0, 1)], Estimator("shrinkage"))
    network.posteriors()
    credible_interval(network, Scenario(target="c"))
    predict_codes(network, "a", network.sample(1).codes)
    solver = network.solver
    solver.explain(solver.no_evidence)
    estimate(solver.factors, solver.no_evidence, solver.everything, 20)
    anneal(solver.factors, solver.no_evidence, 20)
