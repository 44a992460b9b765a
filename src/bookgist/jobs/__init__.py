"""The application layer. Front ends import `Library` from `bookgist.library`, and all else from here."""

from bookgist.books import Book, decode, format_names, load_file
from bookgist.books.edits import Edits, Level
from bookgist.books.limits import FILE_BYTES, MB
from bookgist.engine import Decision, Halt, Usage, fingerprint
from bookgist.export import FORMATS
from bookgist.jobs.across_books import MOST_PASSAGES, LeftOut, LibraryReply, SearchResults
from bookgist.jobs.batch import Batch
from bookgist.jobs.config import Environment
from bookgist.jobs.connection import (
    ConnectedModel,
    Connection,
    ListedModel,
    LocalServer,
    ModelChoice,
    PassedTest,
    Provider,
)
from bookgist.jobs.conversations import Conversation, Turn
from bookgist.jobs.corrections import LONGEST as LONGEST_CORRECTION
from bookgist.jobs.deck import Rating
from bookgist.jobs.delivery import Delivery, default_folder, unicode_name
from bookgist.jobs.finding import holds_books
from bookgist.jobs.job import Job, Revision
from bookgist.jobs.posts import PostStatus
from bookgist.jobs.questions import LONGEST_QUESTION
from bookgist.jobs.quiz import Quiz
from bookgist.jobs.records import JobRecord, State
from bookgist.jobs.runner import Busy
from bookgist.jobs.search_index import Passage
from bookgist.jobs.settings import OUTPUTS, BadOption, Options, OverLimit, RunOptions, first_problem
from bookgist.jobs.setup import preset, read_table, save_endpoint
from bookgist.jobs.status import JobCard, ReviewTicket, Status, StepView
from bookgist.jobs.storage import NoReport, NotFound
from bookgist.jobs.study import Study, StudyCard, StudyProgress, WeakChapter
from bookgist.jobs.text import Outline, SourceText
from bookgist.models import ASSUMED_PRICE, PRESETS, check_up
from bookgist.publish import checked_target
from bookgist.report.cards import CardKind
from bookgist.report.content import Report
from bookgist.steps.ask import Reply
from bookgist.steps.estimate import Estimate
from bookgist.steps.preview import ChaptersSoFar
from bookgist.store import StoreError

__all__ = [
    "ASSUMED_PRICE",
    "FILE_BYTES",
    "FORMATS",
    "LONGEST_CORRECTION",
    "LONGEST_QUESTION",
    "MB",
    "MOST_PASSAGES",
    "OUTPUTS",
    "PRESETS",
    "BadOption",
    "Batch",
    "Book",
    "Busy",
    "CardKind",
    "ChaptersSoFar",
    "ConnectedModel",
    "Connection",
    "Conversation",
    "Decision",
    "Delivery",
    "Edits",
    "Environment",
    "Estimate",
    "Halt",
    "Job",
    "JobCard",
    "JobRecord",
    "LeftOut",
    "Level",
    "LibraryReply",
    "ListedModel",
    "LocalServer",
    "ModelChoice",
    "NoReport",
    "NotFound",
    "Options",
    "Outline",
    "OverLimit",
    "Passage",
    "PassedTest",
    "PostStatus",
    "Provider",
    "Quiz",
    "Rating",
    "Reply",
    "Report",
    "ReviewTicket",
    "Revision",
    "RunOptions",
    "SearchResults",
    "SourceText",
    "State",
    "Status",
    "StepView",
    "StoreError",
    "Study",
    "StudyCard",
    "StudyProgress",
    "Turn",
    "Usage",
    "WeakChapter",
    "check_up",
    "checked_target",
    "decode",
    "default_folder",
    "fingerprint",
    "first_problem",
    "format_names",
    "holds_books",
    "load_file",
    "preset",
    "read_table",
    "save_endpoint",
    "unicode_name",
]  # fmt: skip
