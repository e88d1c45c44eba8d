"""What was learned, as tables."""

from __future__ import annotations

import numpy as np

from engine.data import Encoded, describe_bins
from engine.inference.rows import rows_by_state
from engine.libraries import pd
from engine.model.graph import arcs, markov_blankets, v_structures
from engine.runs.neighbours import allowed_anywhere, allowed_for, effective_rows
from engine.runs.results import Results


def overview(run: Results) -> pd.DataFrame:
    records = []
    for scale, learned in run.learned.items():
        parents = learned.structure.parents
        nodes, edge_count = len(parents), len(arcs(parents))
        records.append(
            {
                "scale": scale,
                "rows": learned.rows,
                "nodes": nodes,
                "edges": edge_count,
                "density": edge_count / (nodes * (nodes - 1) / 2),
                "total_bic": learned.fit.bic,
                "score": learned.fit.score,
                "mean_blanket_size": sum(map(len, markov_blankets(parents))) / nodes,
                "finished": learned.structure.finished,
            }
        )
        if allowed_anywhere(run):
            alike = allowed_for(run, scale)
            records[-1]["effective_rows"] = round(alike.effective_rows) if alike else learned.rows
    return pd.DataFrame(records)


def edges(run: Results) -> pd.DataFrame:
    """By scale, then by falling gain.

    `further` needs further links to be on, and `confidence` the bootstrap.
    `effective_rows` and `look_alike` need neighbouring rows that are alike.
    """
    records = []
    for scale, learned in run.learned.items():
        variables, reversible = learned.variables, set(learned.structure.reversible)
        confidence = run.checks.bootstrap[scale].confidence() if run.checks.bootstrap else {}
        alike = allowed_for(run, scale)
        further = {(link.parent, link.child) for link in learned.structure.further}
        gains = [gain for family in learned.fit.gains for gain in family]
        for gain, (a, b) in sorted(zip(gains, arcs(learned.structure.parents), strict=True), reverse=True):
            parent, child = variables[a], variables[b]
            share = confidence.get(frozenset((a, b)), 0.0)
            weighed = effective_rows(run, scale, a, b), bool(alike and alike.by_chance(a, b))
            link = scale, parent.name, child.name, gain, (a, b) in reversible
            records.append((*link, parent.role, child.role, (a, b) in further, share, *weighed))
    columns = ["scale", "parent", "child", "gain", "reversible", "parent_role", "child_role", "further", "confidence"]
    columns += ["effective_rows", "look_alike"]
    table = pd.DataFrame(records, columns=columns).astype({"gain": float, "reversible": bool, "further": bool})
    applies = {
        "further": run.settings.further_links,
        "confidence": run.checks.bootstrap,
        "effective_rows": allowed_anywhere(run),
        "look_alike": allowed_anywhere(run),
    }
    return table.drop(columns=[name for name, present in applies.items() if not present])


def blankets(run: Results) -> pd.DataFrame:
    records = []
    for scale, learned in run.learned.items():
        names, parents = learned.network.names, learned.structure.parents
        for node, blanket in enumerate(markov_blankets(parents)):
            children = {member for member in blanket if node in parents[member]}
            groups = parents[node], children, blanket - children - set(parents[node])
            listings = ("; ".join(names[member] for member in sorted(group)) for group in groups)
            records.append((scale, names[node], learned.network.variables[node].role, len(blanket), *listings))
    return pd.DataFrame(records, columns=["scale", "variable", "role", "size", "parents", "children", "co_parents"])


def blanket_across_scales(run: Results, target: str) -> pd.DataFrame:
    """One row for each member of the target's blanket at each scale, with its part there."""
    records = []
    for scale, learned in run.learned.items():
        network, target = learned.network, learned.network.variable(target).name
        own = set(network.edges)
        for member in network.blanket(target):
            if (member, target) in own:
                part = "parent"
            elif (target, member) in own:
                part = "child"
            else:
                part = "co-parent"
            records.append((scale, member, part))
    return pd.DataFrame(records, columns=["scale", "variable", "relation"])


def cpts(run: Results, scale: str) -> pd.DataFrame:
    network = run.network(scale)
    table = pd.concat([network.cpt(name) for name in network.names], ignore_index=True)
    table.insert(0, "scale", scale)
    return table


def states(run: Results, scale: str) -> pd.DataFrame:
    """Each state's range and rows. Those come from the counts, which a copy without rows still has."""
    network = run.network(scale)
    no_rows = Encoded(network.variables, np.empty((len(network.names), 0), np.uint8))
    rows = rows_by_state(network, network.given()) or []
    return describe_bins(no_rows).assign(rows=np.concatenate(rows))


def colliders(run: Results, scale: str) -> pd.DataFrame:
    """The v-structures: two unlinked parents of one child."""
    network = run.network(scale)
    triples = [[network.names[node] for node in triple] for triple in v_structures(network.parents)]
    return pd.DataFrame(triples, columns=["parent", "child", "other_parent"])


def trace(run: Results, scale: str) -> pd.DataFrame:
    """The accepted steps of the best restart, with the score after each."""
    learned = run.learned[run.scale(scale)]
    names, structure = (*learned.network.names, ""), learned.structure
    table = pd.DataFrame(
        [
            (number, step.action, names[step.parent], names[step.child], step.gain)
            for number, step in enumerate(structure.trace, 1)
        ],
        columns=["step", "action", "parent", "child", "gain"],
    )
    return table.assign(score=max(structure.restart_scores, default=0.0) - table["gain"].sum() + table["gain"].cumsum())
