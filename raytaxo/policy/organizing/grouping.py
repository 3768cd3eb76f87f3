"""Proposes one level of named parents for a set of terms."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from raytaxo.policy.network.base import Network
from raytaxo.policy.organizing.clustering import cluster
from raytaxo.policy.organizing.crowd import Crowd, read_alone
from raytaxo.policy.organizing.naming import ranked_names
from raytaxo.policy.organizing.style import Style
from raytaxo.policy.term_set import Impressions
from raytaxo.text.terms import spelling_key


class Group(NamedTuple):
    """`members` are places in the labels that were grouped."""

    name: str
    other_names: list[str]
    members: list[int]


def propose_groups(
    network: Network,
    labels: Sequence[str],
    language: str,
    width: int | None = None,
    taken: Collection[str] = (),
    impressions: Impressions | None = None,
    hidden: Collection[str] | None = (),
) -> list[Group]:
    """Disjoint groups of two or more. A label that is in none fits nowhere.

    No name is a spelling of one of the `labels` or of those `taken`. `impressions` saves reading
    the labels again, and `hidden` names sources of the lexicon that may not be used.
    """
    if len(labels) < 2:
        return []
    crowd = Crowd(
        network, labels, language, impressions or read_alone(network, labels, hidden), hidden
    )
    if not (clusters := cluster(crowd, width)):
        return []
    style, barred = Style.of(labels, language), set(map(spelling_key, [*labels, *taken]))
    groups: dict[str, Group] = {}
    for members, ranked in zip(clusters, ranked_names(crowd, clusters, barred), strict=True):
        written = (style.write(name, crowd.bank.endings) for name in ranked)
        names = [n for key, n in {spelling_key(n): n for n in written}.items() if key not in barred]
        if names:
            group = groups.setdefault(spelling_key(names[0]), Group(names[0], names[1:3], []))
            group.members.extend(members)
    return list(groups.values())
