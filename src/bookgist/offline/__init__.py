"""Reports without a model: the book's own sentences and terms, chosen the same way every time."""

from bookgist.offline.engine import VERSION, OfflineEngine, SharedEngine

__all__ = ["VERSION", "OfflineEngine", "SharedEngine"]
