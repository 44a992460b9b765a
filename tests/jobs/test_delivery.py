"""An output folder holds one report, and nobody's own file is lost."""

import pytest
from support.jobs import Desk, novel

from bookgist import BadInput, Library, NoReport

OTHER = novel([3, 3]).replace("The Valley", "The Coast")


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "data")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("change", [{"text": OTHER}, {"style": "study"}, {"chapters": "1-2"}])
def test_no_file_of_another_report_stays_beside_a_new_one(desk, tmp_path, change):
    desk.summarize(formats="md,html,json")
    desk.job.save(out := tmp_path / "out")
    (out / "report.html").write_text("Edited by hand.")
    desk.summarize(formats="md", **change)
    assert desk.job.save(out).removed == [out / "report.json"]
    assert names(out) == ["report.kept-1.html", "report.md"]


def test_another_format_of_the_same_report_joins_the_files_that_are_there(desk, tmp_path):
    desk.summarize()
    desk.job.save(out := tmp_path / "out")
    (out / "report.pdf").write_text("Someone else's.")
    desk.job.save(out, "anki")
    desk.job.save(out, "html")
    assert names(out) == ["report.anki.txt", "report.html", "report.json", "report.md", "report.pdf"]


def test_a_book_named_like_a_report_is_left_alone(tmp_path, fake):
    (book := tmp_path / "report.md").write_text(novel())
    library = Library.open(tmp_path / "data", environ=fake.environ)
    with pytest.raises(BadInput, match="is a book"):
        library.add(book, out=tmp_path)
    assert (library.ids(), fake.requests) == ([], [])
    job = library.add(book, formats="html")
    job.run()
    job.save(tmp_path)
    with pytest.raises(BadInput, match="is a book"):
        job.save(tmp_path, "md")
    assert book.read_text() == novel()


def test_any_format_of_any_finished_revision_needs_no_endpoint(tmp_path, fake):
    desk = Desk(tmp_path, fake)
    with pytest.raises(NoReport):
        desk.add().render("md")
    first = desk.summarize(formats="md").revision
    desk.summarize(style="study", formats="md")
    desk.endpoint, calls = {}, len(fake.requests)
    assert b'"executive"' in desk.job.render("json", first)
    assert desk.job.update(formats="epub").run().downloads == ["md", "epub"]
    assert len(fake.requests) == calls
