"""Trains the classifier and its shortlist together, then sets the threshold on dev pairs."""

import time
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from raytaxo.entities.classifier.examples import Batch, Examples, Labelled
from raytaxo.entities.classifier.model import Classifier, indexed
from raytaxo.entities.classifier.network import SplitEncoder
from raytaxo.entities.classifier.settings import FitSettings

_WARM_UP = 0.06
_SHORTLIST_WEIGHT = 0.07
# Not cuDNN's attention, which plans anew for each shape: no two batches here have the same.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def updates(
    classifier: Classifier, examples: Examples, settings: FitSettings
) -> Iterator[dict[str, float]]:
    """Change the classifier in place, and yield the losses of each step."""
    network, rng = classifier.network, Random(settings.seed)
    network.head.train()  # it has no dropout, but cuDNN's LSTM has no gradient otherwise
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, weight_decay=0.01, fused=True)
    began, step, done = time.monotonic(), 0, 0.0
    while done < 1:
        step += 1
        rate = min((done + 1 / settings.steps) / _WARM_UP, 1 - done) * settings.learning_rate
        optimizer.param_groups[0]["lr"] = rate
        batch = examples.draw(rng, settings.batch_size)
        if batch.pairs:
            with sdpa_kernel(_ATTENTION):
                pair_loss, shortlist_loss = _losses(network, batch, rng, settings.whole_encoder)
            (pair_loss + _SHORTLIST_WEIGHT * shortlist_loss).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            yield {"loss": pair_loss.item(), "shortlist_loss": shortlist_loss.item()}
        spent = (time.monotonic() - began) / settings.seconds if settings.seconds else 0
        done = max(step / settings.steps, spent)


def set_threshold(classifier: Classifier, dev: Sequence[Labelled]) -> dict[str, float]:
    """Choose the threshold with the best F1 on `dev`, and return it with its scores."""
    probabilities = classifier.probabilities([pair[:2] for pair in dev])
    classifier.settings.threshold = threshold = best_threshold(probabilities, dev)
    return pair_scores(probabilities >= threshold, dev) | {"threshold": threshold}


def pair_scores(accepted: np.ndarray, pairs: Sequence[Labelled]) -> dict[str, float]:
    """Precision, recall and F1 of the "is a" class, in percent."""
    gold = np.array([pair.is_a for pair in pairs])
    right, found, wanted = (int(flags.sum()) for flags in (accepted & gold, accepted, gold))
    return {
        "precision": 100 * right / max(found, 1),
        "recall": 100 * right / max(wanted, 1),
        "f1": 200 * right / max(found + wanted, 1),
    }


def best_threshold(probabilities: np.ndarray, pairs: Sequence[Labelled]) -> float:
    """The threshold with the best F1; of several, the nearest to one half."""
    candidates = sorted((k / 20 for k in range(2, 19)), key=lambda value: abs(value - 0.5))
    return max(candidates, key=lambda value: pair_scores(probabilities >= value, pairs)["f1"])


def _losses(
    network: SplitEncoder, batch: Batch, rng: Random, whole_encoder: bool
) -> tuple[Tensor, Tensor]:
    terms, children, parents = indexed([pair[:2] for pair in batch.pairs])
    labels = torch.tensor([float(pair.is_a) for pair in batch.pairs], device=network.device)
    with torch.set_grad_enabled(whole_encoder):
        reading = network.read(terms)
    if not batch.ancestors:
        rough = network.glance(reading.vectors[children], reading.vectors[parents]).diagonal()
        return log_loss(network(reading, children, parents), labels), log_loss(rough, labels)

    # Every child meets every parent of the batch, and so the shortlist learns from all of them.
    place = {term: i for i, term in enumerate(terms)}
    rows, columns = np.array([place[child] for child in batch.ancestors]), np.unique(parents)
    names = [terms[i] for i in columns]
    true = _table(list(batch.ancestors.values()), names).to(network.device)
    counted = true | ~_table(list(batch.synonyms.values()), names).to(network.device)
    rough = network.glance(reading.vectors[rows.tolist()], reading.vectors[columns.tolist()])
    shortlist_loss = log_loss(rough, true.float(), counted.float(), reduction="sum") / len(rows)

    # The classifier will only meet what the shortlist lets through, so it trains on such pairs.
    noise = np.random.default_rng(rng.getrandbits(32)).gumbel(size=rough.shape)
    tempting = rough.detach().masked_fill(~counted, -torch.inf).cpu().numpy() + noise
    picked = tempting.argmax(1)
    labels = torch.cat([labels, true[torch.arange(len(rows)), picked].float()])
    odds = network(reading, np.append(children, rows), np.append(parents, columns[picked]))
    return log_loss(odds, labels), shortlist_loss


def _table(rows: Sequence[set[str]], columns: Sequence[str]) -> Tensor:
    """Whether each row holds each column."""
    place = {name: i for i, name in enumerate(columns)}
    table = np.zeros((len(rows), len(columns)), dtype=bool)
    for flags, names in zip(table, rows, strict=True):
        flags[[place[name] for name in names if name in place]] = True
    return torch.from_numpy(table)
