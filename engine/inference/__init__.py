"""The network, and the what-if questions that it answers."""

from engine.inference.network import Beliefs, Network
from engine.inference.scenario import Scenario

__all__ = ["Beliefs", "Network", "Scenario"]
