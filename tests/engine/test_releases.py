"""An upgrade buys nothing by itself."""

from pydantic import BaseModel

from bookgist.engine import Graph, Place, Run, Step, explain
from bookgist.store import FolderStore


class Text(BaseModel):
    text: str


def graph(prompt, style="plain"):
    def write(context):
        return Text(text=f"{prompt} {style}")

    return Graph("g", 1, [Step("write", Text, write, recipe={"style": style}, release={"prompt": prompt})])


def written(run):
    run.advance()
    return run.outputs["write"].text


def test_an_output_of_an_earlier_release_is_kept_until_it_is_refreshed(tmp_path):
    place = Place(FolderStore(tmp_path), "job")
    assert written(Run(graph("old"), place)) == "old plain"
    assert explain(graph("new"), place) == {}
    assert written(Run(graph("new"), place)) == "old plain"
    assert explain(graph("new"), place, refresh=True) == {"write": "prompt changed"}
    assert written(Run(graph("new"), place, refresh=True)) == "new plain"
    assert written(Run(graph("new"), place)) == "new plain"


def test_a_new_revision_keeps_what_the_user_did_not_change(tmp_path):
    first, second, third = (Place(FolderStore(tmp_path), "job", name) for name in "abc")
    written(Run(graph("old"), first))
    assert written(Run(graph("new"), second, earlier=first)) == "old plain"
    assert written(Run(graph("new", "grand"), third, earlier=second)) == "new grand"
