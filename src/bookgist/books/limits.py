"""The limits on a book, each far above the largest real ones, and the errors that refuse a file."""

from bookgist.errors import BadInput, EncodingNeeded, PasswordNeeded

MB = 1024 * 1024

# Together, the limits keep the reading of any file under 1 GB of memory, apart from OCR.
FILE_BYTES = 300 * MB  # Scanned books are mostly pictures.
PARSED_FILE_BYTES = 200 * MB  # Any file but a PDF stays in memory beside its parsed markup.
TEXT_BYTES = 32 * MB  # This is for a text file, or for all the markup unpacked from an EPUB or a DOCX.
CHARACTERS = 16_000_000  # This is five times War and Peace.
ARCHIVE_ENTRIES = 20_000
BLOCKS = 400_000
PARAGRAPH_LENGTH = 3_000_000  # Some books come as one line, and its words are split apart all at once.
RUN_LENGTH = 10  # Each change of look in a paragraph takes as much memory as this many characters.
MARKUP = 2_000_000  # This counts tags and attributes.
MARKDOWN_TOKENS = 1_000_000
NESTING = 250
PICTURE_BYTES = 30 * MB
PICTURE_PIXELS = 25_000_000
PICTURED_PAGES_BYTES = 120 * MB
PAGES = 10_000
PAGE_SECONDS = 60
OCR_PAGE_SECONDS = 300
CONVERSION_SECONDS = 600
PDF_MEMORY = 1000 * MB
OCR_MEMORY = 6144 * MB
CONVERSION_MEMORY = 1000 * MB

DRM = "it is protected by DRM; use a DRM-free copy"


class Unreadable(Exception):
    """Why a file is refused, worded to follow "Cannot read FILE: "."""

    def for_file(self, name: str) -> BadInput:
        """Returns the error that the user sees."""
        return self._error(f"Cannot read {name}: {self}.")

    def _error(self, problem: str) -> BadInput:
        return BadInput(problem)


class Undecodable(Unreadable):
    def _error(self, problem: str) -> BadInput:
        return EncodingNeeded(problem)


class PasswordProtected(Unreadable):
    def __init__(self, wrong: bool) -> None:
        super().__init__("it is password-protected" + (", and that password is wrong" if wrong else ""))
        self.wrong = wrong

    def _error(self, problem: str) -> BadInput:
        return PasswordNeeded(problem, self.wrong)


class Budget:
    """Adds up what the parts of one file hold, and refuses the file once they pass a limit together."""

    def __init__(self) -> None:
        self._entries = self._text = self._markup = self._blocks = self._characters = 0

    def add_entries(self, count: int) -> None:
        self._entries += count
        if self._entries > ARCHIVE_ENTRIES:
            raise Unreadable(f"it has more than the limit of {ARCHIVE_ENTRIES:,} entries")

    def add_text(self, size: int) -> None:
        self._text += size
        check_text_size(self._text)

    def add_markup(self, markup: bytes) -> None:
        """Counts before parsing, because a parser needs far more memory than the markup itself."""
        self._markup += markup.count(b"<") + markup.count(b"=")
        if self._markup > MARKUP:
            raise Unreadable(f"it has more than the limit of {MARKUP:,} tags and attributes")

    def add_characters(self, count: int) -> None:
        self._characters += count
        check_characters(self._characters)

    def add_blocks(self, count: int) -> None:
        self._blocks += count
        check_blocks(self._blocks)


def check_file_size(size: int, limit: int = PARSED_FILE_BYTES) -> None:
    if not size:
        raise Unreadable("the file is empty")
    if size > limit:
        raise Unreadable(f"it is larger than the limit of {limit // MB} MB")


def check_text_size(size: int) -> None:
    if size > TEXT_BYTES:
        raise Unreadable(f"it holds more than the limit of {TEXT_BYTES // MB} MB of text")


def check_characters(count: int) -> None:
    if count > CHARACTERS:
        raise Unreadable(f"its text is longer than the limit of {CHARACTERS:,} characters")


def check_blocks(count: int) -> None:
    if count > BLOCKS:
        raise Unreadable(f"it has more than the limit of {BLOCKS:,} lines or paragraphs")


def check_paragraph(length: int) -> None:
    if length > PARAGRAPH_LENGTH:
        raise Unreadable(f"one of its paragraphs is longer than the limit of {PARAGRAPH_LENGTH:,} characters")


def check_nesting(depth: int) -> None:
    if depth > NESTING:
        raise Unreadable(f"its markup is nested deeper than the limit of {NESTING} levels")
