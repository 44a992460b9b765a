"""Resumable pipelines whose outputs are the checkpoint. Nothing here knows about books."""

from bookgist.engine.actions import Actions, Attempt, Intent, NotDone, Receipt, Target, Unknown
from bookgist.engine.answers import answer_name
from bookgist.engine.checkpoint import Checkpoint, StepRecord, StepStatus
from bookgist.engine.clock import Clock
from bookgist.engine.context import Context
from bookgist.engine.fingerprint import digest, fingerprint
from bookgist.engine.graph import Graph, Step
from bookgist.engine.guard import Guard, explain
from bookgist.engine.halt import Halt
from bookgist.engine.ledger import Budget, Ledger, Tab, Totals, Usage
from bookgist.engine.place import Place
from bookgist.engine.run import Run
from bookgist.engine.tickets import Decision, Ticket, Tickets

__all__ = [
    "Actions",
    "Attempt",
    "Budget",
    "Checkpoint",
    "Clock",
    "Context",
    "Decision",
    "Graph",
    "Guard",
    "Halt",
    "Intent",
    "Ledger",
    "NotDone",
    "Place",
    "Receipt",
    "Run",
    "Step",
    "StepRecord",
    "StepStatus",
    "Tab",
    "Target",
    "Ticket",
    "Tickets",
    "Totals",
    "Unknown",
    "Usage",
    "answer_name",
    "digest",
    "explain",
    "fingerprint",
]
