"""The 15 dialog acts of the AMI corpus, and the features that predict them."""

from collections.abc import Sequence
from itertools import pairwise

from agent_nod.languages.lexeme import Lexeme
from agent_nod.text.network import Network
from agent_nod_bridge import InputError

ACTS = (
    "assess",
    "backchannel",
    "be-negative",
    "be-positive",
    "comment-about-understanding",
    "elicit-assessment",
    "elicit-comment-understanding",
    "elicit-inform",
    "elicit-offer-or-suggestion",
    "fragment",
    "inform",
    "offer",
    "other",
    "stall",
    "suggest",
)


def parse_act(name: str) -> str:
    act = name.lower().replace("_", "-").replace(" ", "-")
    if act not in ACTS:
        raise InputError(f"unknown `act` {name!r}; the acts are: {', '.join(ACTS)}")
    return act


def act_features(lexemes: Sequence[Lexeme]) -> list[str]:
    norms = [lexeme.norm for lexeme in lexemes]
    mark, size = lexemes[-1].mark, len(norms).bit_length()
    return [
        *norms,
        *map("+".join, pairwise(norms)),
        f"first={norms[0]}",
        f"first={' '.join(norms[:2])}+",
        f"first={' '.join(norms[:3])}++{mark}",
        f"last={norms[-1]}{mark}",
        f"shape={size}{mark}{lexemes[0].capital:d}",
    ]


def predict_act(network: Network, lexemes: Sequence[Lexeme]) -> str:
    return network.labels[network.scores(act_features(lexemes)).argmax()]
