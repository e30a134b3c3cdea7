"""A chess engine for the nets of Leela Chess Zero.

with leeward.Engine(weights="maia-1900.pb.gz") as engine:
    print(engine.evaluate(["startpos moves e2e4"]).moves(0))
    print(engine.search("startpos", nodes=800).bestmove)
"""

from ._native import VERSION as __version__
from ._positions import Board, Position
from .engine import Engine, Info
from .errors import Error, Stopped
from .evaluation import POLICY_MOVES, Evaluation
from .result import Analysis, Move, Result
from .review import Line, Review, Verdict, review_page

__all__ = [
    "POLICY_MOVES",
    "Analysis",
    "Board",
    "Engine",
    "Error",
    "Evaluation",
    "Info",
    "Line",
    "Move",
    "Position",
    "Result",
    "Review",
    "Stopped",
    "Verdict",
    "__version__",
    "review_page",
]
