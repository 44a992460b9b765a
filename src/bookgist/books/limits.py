"""The limits on a book, each far above the largest real ones, and the errors that refuse a file."""

from bookgist.errors import BadInput, EncodingNeeded, PasswordNeeded

MB = 1024 * 1024

FILE_BYTES = 500 * MB  # illustrated and scanned books are mostly pictures
TEXT_BYTES = 64 * MB  # a text file, or all the markup unpacked from an EPUB or a DOCX
ARCHIVE_ENTRIES = 20_000
BLOCKS = 1_000_000
NESTING = 250
PAGES = 10_000
PAGE_SECONDS = 60
OCR_PAGE_SECONDS = 300
PDF_MEMORY = 2048 * MB
OCR_MEMORY = 6144 * MB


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


def check_text_size(size: int) -> None:
    if size > TEXT_BYTES:
        raise Unreadable(f"it holds more than the limit of {TEXT_BYTES // MB} MB of text")


def check_blocks(count: int) -> None:
    if count > BLOCKS:
        raise Unreadable(f"it has more than the limit of {BLOCKS:,} lines or paragraphs")


def check_nesting(depth: int) -> None:
    if depth > NESTING:
        raise Unreadable(f"its markup is nested deeper than the limit of {NESTING} levels")
