"""What tokens cost, in micro-dollars: the user's own prices, or those of genai-prices."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pydantic import BaseModel, Field

from bookgist.engine import Usage
from bookgist.engine.ledger import ASSUMED_INPUT_PRICE, ASSUMED_OUTPUT_PRICE

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo


class Tokens(NamedTuple):
    input: int
    output: int  # with hidden reasoning
    cache_read: int = 0  # this and the next are parts of the input
    cache_write: int = 0


class Pricing(Protocol):
    def micros(self, tokens: Tokens, later: timedelta = ...) -> int: ...


class Prices(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Dollars for a million tokens, which is also micro-dollars for one."""

    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0)
    cached_input: Decimal | None = Field(default=None, ge=0)

    @property
    def is_zero(self) -> bool:
        return self.input == self.output == 0

    def micros(self, tokens: Tokens, later: timedelta = timedelta()) -> int:
        cached = self.input if self.cached_input is None else self.cached_input
        fresh = tokens.input - tokens.cache_read
        return math.ceil(fresh * self.input + tokens.cache_read * cached + tokens.output * self.output)


FREE = Prices(input=Decimal(0), output=Decimal(0))
ASSUMED_PRICE = Prices(input=Decimal(ASSUMED_INPUT_PRICE), output=Decimal(ASSUMED_OUTPUT_PRICE))
# The presets' models at addresses that genai-prices does not cover.
_UNLISTED = {
    ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "qwen3.8-flash"): Prices(
        input=Decimal("0.15"), output=Decimal("0.47"), cached_input=Decimal("0.016")
    ),
}


@dataclass(frozen=True)
class _ListPrice:
    model: "ModelInfo"

    def micros(self, tokens: Tokens, later: timedelta = timedelta()) -> int:
        import genai_prices

        usage = genai_prices.Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
        )
        prices = self.model.get_prices(datetime.now(UTC) + later)
        return math.ceil(prices.calc_price(usage)["total_price"] * 1_000_000)


def find_pricing(url: str, model: str) -> Pricing | None:
    """Return the vendor's price at a known address, or else that of the model's maker."""
    from genai_prices.data_snapshot import get_snapshot

    snapshot, vendor = get_snapshot(), None
    with suppress(LookupError):
        vendor = snapshot.find_provider(None, None, url)
    lookups = [(model, vendor)]
    if (bare := _without_vendor(model)) != model:
        lookups += [(bare, vendor), (bare, None)]
    for name, provider in lookups:
        if provider is None and ":" in name:
            continue  # a tag such as deepseek-r1:8b names a local build, not the hosted model
        with suppress(LookupError):
            return _ListPrice(snapshot.find_provider_model(name, provider, None, None)[1])
    return _UNLISTED.get((url, model))


def _without_vendor(model: str) -> str:
    """Remove what gateways add to a name, as in openai/gpt-4o and us.anthropic.claude-opus-4-1-v1:0."""
    return re.sub(r"^([a-z-]+\.)+|-v\d+:\d+$", "", model.rpartition("/")[2])


def bill(pricing: Pricing | None, tokens: Tokens) -> Usage:
    cost = pricing.micros(tokens) if pricing else 0
    uncached = pricing.micros(tokens._replace(cache_read=0)) if pricing and tokens.cache_read else cost
    return Usage(
        calls=1,
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cost_micros=cost,
        unpriced_tokens=0 if pricing else tokens.input + tokens.output,
        cached_tokens=tokens.cache_read,
        cache_saved_micros=max(0, uncached - cost),
    )


def worst_bill(pricing: Pricing | None, most: Tokens) -> Usage:
    """Return the highest bill. Cache writes cost extra, and an off-peak rate may end during the call."""
    usage = bill(pricing, most)
    if pricing is None:
        return usage
    written = most._replace(cache_write=most.input)
    dearest = max(usage.cost_micros, pricing.micros(written), pricing.micros(written, timedelta(hours=1)))
    return usage.model_copy(update={"cost_micros": dearest})
