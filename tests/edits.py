"""Random edits to a taxonomy, and what to compare after it has been saved."""

import json

import networkx as nx

from raytaxo.formats import dump_taxonomy
from raytaxo.taxonomy import Concept, Edge, Taxonomy

SHAPE = ("add", "add", "move", "move", "free", "rename", "remove")
WORDS = ("synonym", "propose")
ODD = ["", " & co", " (x)", " é猫", ' "q"', " 1.10", ": x", " #1", "/x", " > y", " {z}"]


def links(tree):
    return sorted((tree.concepts[e.child].label, tree.concepts[e.parent].label) for e in tree.edges)


def contents(tree):
    concepts = [
        (c.label, c.definition or "", sorted(c.synonyms), bool(c.metadata.get("proposed")))
        for c in tree.concepts.values()
    ]
    return sorted(concepts), links(tree)


def id_of(tree, label):
    return next(concept.id for concept in tree.concepts.values() if concept.label == label)


def saved(tree, format):
    """As the server does it: by way of JSON."""
    return dump_taxonomy(Taxonomy.from_dict(json.loads(json.dumps(tree.to_dict()))), format)


def add(tree, label, parent):
    tree.concepts[label] = Concept(label, label)
    tree.edges.append(Edge(label, id_of(tree, parent)))


def move(tree, label, parent):
    tree.edges = [edge for edge in tree.edges if edge.child != id_of(tree, label)]
    tree.edges += [Edge(id_of(tree, label), id_of(tree, parent))] if parent else []


def remove(tree, label):
    id = tree.concepts.pop(id_of(tree, label)).id
    tree.edges = [edge for edge in tree.edges if id not in (edge.child, edge.parent)]


def edit_at_random(tree, random, actions):
    for step in range(random.randint(1, 4)):
        action, concept = random.choice(actions), random.choice(list(tree.concepts.values()))
        text = f"{action} {step}{random.choice(ODD)}"
        if action == "add":
            add(tree, text, concept.label)
        elif action == "rename":
            concept.label = text
        elif action == "remove" and len(tree) > 3:
            remove(tree, concept.label)
        elif action == "define":
            concept.definition = random.choice([text, text, None])
        elif action == "synonym":
            concept.synonyms = [*concept.synonyms[random.randint(0, 1) :], text]
        elif action == "propose":
            concept.metadata["proposed"] = True
        elif action in ("move", "free") and len(tree.edges) > 1:
            below = {concept.id, *nx.descendants(tree.to_networkx(), concept.id)}
            outside = [c.label for c in tree.concepts.values() if c.id not in below]
            parent = random.choice(outside) if action == "move" and outside else None
            move(tree, concept.label, parent)
    return tree
