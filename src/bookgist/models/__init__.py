"""The one door to a language model: any OpenAI-compatible endpoint, asked until it answers.

client.py runs one question's attempts. Around it: what is sent (prompt, dialect), when (limiter,
pace, patience), how (caller, wire), and what came back (replies, answers, language,
window, truncation).
"""

from bookgist.models.checkup import check_up
from bookgist.models.client import connect
from bookgist.models.endpoint import Endpoint, EndpointConfig, find_endpoint
from bookgist.models.learned import EndpointProfile
from bookgist.models.limiter import MAX_CONCURRENCY
from bookgist.models.presets import PRESETS
from bookgist.models.prices import ASSUMED_PRICE
from bookgist.models.prompt import prompt_tokens
from bookgist.models.question import Answer, Model, NoAnswer, Question, Refused, TooLong, Unusable

__all__ = [
    "ASSUMED_PRICE",
    "MAX_CONCURRENCY",
    "PRESETS",
    "Answer",
    "Endpoint",
    "EndpointConfig",
    "EndpointProfile",
    "Model",
    "NoAnswer",
    "Question",
    "Refused",
    "TooLong",
    "Unusable",
    "check_up",
    "connect",
    "find_endpoint",
    "prompt_tokens",
]
