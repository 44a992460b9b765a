"""What the command and the server do under rules that Windows has."""

import mimetypes

from fastapi.testclient import TestClient
from support.command import Shell

from bookgist import Library
from bookgist.server.access import Access
from bookgist.server.app import create_app
from bookgist.server.routes.site import STATIC
from bookgist.server.targets import Targets


def test_redirected_output_keeps_every_script(tmp_path):
    shell = Shell(tmp_path, {"PYTHONIOENCODING": "cp1252"})
    (tmp_path / "灯塔.md").write_text("# 灯塔\n\n## 第一章\n\n" + "守塔人在黄昏点亮了灯。" * 60, "utf-8")
    assert "灯塔" in shell.run("inspect", "灯塔.md", encoding="utf-8").stdout
    assert "港口" in shell.run("inspect", "港口.md", encoding="utf-8", exits=2).stderr


def test_the_apps_script_has_its_type_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    library = Library.open()
    app = create_app(library, Access("a-token-for-this-test"), Targets(library.environment, ()), 1000)
    script = next((STATIC / "assets").glob("*.js"))
    response = TestClient(app, "http://localhost").get(f"/assets/{script.name}")
    assert response.headers["content-type"].startswith("text/javascript")
