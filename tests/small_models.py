"""Fixtures for a real but tiny encoder and policy."""

import string

import pytest
from released.hub import fill_cache


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a random two-layer BERT that reads letters."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *",:;-"]
    pieces += [f"##{letter}" for letter in letters]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_policy(tiny_encoder, tmp_path_factory):
    """The folder of an untrained policy on the tiny encoder."""
    from raytaxo.policy.policy import Policy
    from raytaxo.policy.settings import PolicySettings

    folder = tmp_path_factory.mktemp("policy")
    Policy.create(PolicySettings(encoder=tiny_encoder), seed=0).save(folder)
    return str(folder)


@pytest.fixture
def stored_encoder(tmp_path, monkeypatch):
    """Makes `released.hub.ENCODER` a name on the hub, for as long as the test runs."""
    from huggingface_hub import constants

    for name, value in fill_cache(tmp_path / "hub").items():
        monkeypatch.setenv(name, value)
    # This process has read the variables already.
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
