from types import SimpleNamespace

from bookgist.server import views


def test_time_left_is_not_fooled_by_the_leap_over_saved_answers(monkeypatch):
    left = views.TimeLeft()

    def poll(second, progress, status="running"):
        monkeypatch.setattr(views, "time", SimpleNamespace(monotonic=lambda: second))
        found = SimpleNamespace(job="job", status=status, queued=False, ran=["read"], progress=progress)
        return left.seconds(found)

    assert [poll(0, 0.03), poll(1, 0.5), poll(2, 0.51), poll(11, 0.6)] == [None, None, None, 40]
    assert poll(21, 0.6) == 80
    assert [poll(22, 0.6, "cancelled"), poll(500, 0.61)] == [None, None]
