"""A client for any OpenAI-compatible endpoint, which retries until it has a usable answer.

client.py runs the attempts for one question. The other modules decide what is sent (prompt,
request), when (limiter, congestion, retry), how (caller, http), what it costs (prices), and
whether the reply can be used (replies, answers, refusal, language, window, truncation).
"""

from bookgist.models.checkup import book_micros, check_up, try_model
from bookgist.models.client import connect
from bookgist.models.endpoint import Endpoint, EndpointConfig, find_endpoint, key_name, plain_address
from bookgist.models.limiter import MAX_CONCURRENCY
from bookgist.models.listing import list_models
from bookgist.models.presets import PRESETS
from bookgist.models.prices import ASSUMED_PRICE
from bookgist.models.profile import EndpointProfile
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
    "book_micros",
    "check_up",
    "connect",
    "find_endpoint",
    "key_name",
    "list_models",
    "plain_address",
    "prompt_tokens",
    "try_model",
]
