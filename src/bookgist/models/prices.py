"""What tokens cost, in micro-dollars: the user's own prices, or those of genai-prices."""

import math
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


class Tariff(Protocol):
    def micros(self, tokens: Tokens, later: timedelta = ...) -> int: ...


class Prices(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Dollars for a million tokens, which is also micro-dollars for one."""

    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0)
    cached_input: Decimal | None = Field(default=None, ge=0)

    def micros(self, tokens: Tokens, later: timedelta = timedelta()) -> int:
        cached = self.input if self.cached_input is None else self.cached_input
        fresh = tokens.input - tokens.cache_read
        return math.ceil(fresh * self.input + tokens.cache_read * cached + tokens.output * self.output)


ASSUMED_PRICE = Prices(input=Decimal(ASSUMED_INPUT_PRICE), output=Decimal(ASSUMED_OUTPUT_PRICE))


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


def find_tariff(url: str, model: str) -> Tariff | None:
    """The vendor's price at a known address; elsewhere, as at a gateway, that of the model's maker."""
    from genai_prices.data_snapshot import get_snapshot

    snapshot, vendor = get_snapshot(), None
    with suppress(LookupError):
        vendor = snapshot.find_provider(None, None, url)
    if vendor is None and ":" in model:
        return None  # a tag such as deepseek-r1:8b names a local build, not the hosted model
    try:
        return _ListPrice(snapshot.find_provider_model(model, vendor, None, None)[1])
    except LookupError:
        return None


def bill(tariff: Tariff | None, tokens: Tokens) -> Usage:
    cost = tariff.micros(tokens) if tariff else 0
    uncached = tariff.micros(tokens._replace(cache_read=0)) if tariff and tokens.cache_read else cost
    return Usage(
        calls=1,
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cost_micros=cost,
        unpriced_tokens=0 if tariff else tokens.input + tokens.output,
        cached_tokens=tokens.cache_read,
        cache_saved_micros=max(0, uncached - cost),
    )


def worst_bill(tariff: Tariff | None, most: Tokens) -> Usage:
    """Cache writes cost more than plain input, and a night rate may end while the call runs."""
    usage = bill(tariff, most)
    if tariff is None:
        return usage
    written = most._replace(cache_write=most.input)
    dearest = max(usage.cost_micros, tariff.micros(written), tariff.micros(written, timedelta(hours=1)))
    return usage.model_copy(update={"cost_micros": dearest})
