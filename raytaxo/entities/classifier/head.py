"""BiLSTM, attention and softmax over the token states of a pair."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

WIDTH = 128
ATTENTION_WIDTH = 100


class TokenHead(nn.Module):
    def __init__(self, encoder_width: int, *, bilstm: bool, attention: bool) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Linear(encoder_width, WIDTH), nn.GELU())
        self.bilstm = (
            nn.LSTM(WIDTH, WIDTH, batch_first=True, bidirectional=True) if bilstm else None
        )
        width = 2 * WIDTH if bilstm else WIDTH
        self.attention = (
            nn.Sequential(
                nn.Linear(width, ATTENTION_WIDTH), nn.Tanh(), nn.Linear(ATTENTION_WIDTH, 1)
            )
            if attention
            else None
        )
        self.classes = nn.Linear(width, 2)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """The log-odds of "is a": their sigmoid is the softmax over the two classes."""
        states = self.narrow(states)
        if self.bilstm is not None:
            packed = pack_padded_sequence(
                states, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False
            )
            states, _ = pad_packed_sequence(self.bilstm(packed)[0], batch_first=True)
        salience = torch.zeros_like(states[..., :1])
        if self.attention is not None:
            salience = self.attention(states)
        weights = salience.masked_fill(~mask[..., None], -torch.inf).softmax(1)
        no, yes = self.classes((weights * states).sum(1)).unbind(-1)
        return yes - no
