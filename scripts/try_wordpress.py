"""Publish to a real WordPress on loopback, through kills, lost replies and changes by the site's owner.

    apt-get install wordpress php-cli php-mysql mariadb-server
    python scripts/try_wordpress.py

The site, its database and the data folder are temporary, and the site makes no outside request.
"""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx2

import bookgist

BOOKGIST = [sys.executable, "-m", "bookgist"]
SAMPLE = Path(bookgist.__file__).parent / "sample" / "the-lighthouse-ledger.md"
AWKWARD_TITLE = r"Lamps [gallery] \<b>and\</b> Lenses"
FORMULA = r"E = \frac{I}{r^2}"
EVERY_STATUS = "publish,future,draft,pending,private,trash"

CONFIG = """<?php
define('DB_NAME', 'site'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{socket}'); define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{url}'); define('WP_SITEURL', '{url}');
define('WP_ENVIRONMENT_TYPE', 'local');  // application passwords otherwise need HTTPS
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
# An author, unlike an editor, has every post passed through WordPress's HTML filter.
INSTALL = """
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
wp_install('Site', 'admin', 'admin@site.example', false, '', wp_generate_password());
wp_delete_post(1, true);
$id = wp_insert_user(['user_login' => 'author', 'user_pass' => wp_generate_password(), 'role' => 'author']);
echo "\\n" . WP_Application_Passwords::create_new_application_password($id, ['name' => 'Bookgist'])[0];
"""
# Files in the site's folder cause faults. `hold` delays the reply to a post saved with the status that it
# names. `lose` answers an update with 504, `before` or `after` saving it. `down` answers everything with 503.
FAULTS = """<?php
function fail_with($status) { http_response_code($status); exit; }
if (file_exists(ABSPATH . 'down')) fail_with(503);
add_filter('rest_pre_insert_post', function ($post) {
    if (@file_get_contents(ABSPATH . 'lose') === 'before') fail_with(504);
    return $post;
});
add_action('rest_after_insert_post', function () {
    if (@file_get_contents(ABSPATH . 'lose') !== 'after') return;
    rename(ABSPATH . 'lose', ABSPATH . 'down');
    fail_with(504);
});
add_action('rest_after_insert_post', function ($post) {
    if (@file_get_contents(ABSPATH . 'hold') !== $post->post_status) return;
    rename(ABSPATH . 'hold', ABSPATH . 'held');
    sleep(3);
});
"""


def wait_until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


@contextmanager
def running(*command: object, **options: Any) -> Iterator[None]:
    """Killed, with its children, when the block ends."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), start_new_session=True, **quiet, **options) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def start_site(stack: ExitStack, site: Path) -> tuple[str, str]:
    """Its address, and the author's application password."""
    database, link = site.with_name("database"), site.with_name("database.sock")
    options = ["--no-defaults", f"--datadir={database}", f"--user={getpass.getuser()}"]
    subprocess.run(["mariadb-install-db", *options], check=True, capture_output=True)
    stack.enter_context(
        running("mariadbd", *options, f"--socket={link}", "--skip-networking", "--skip-grant-tables")
    )
    create = ["mariadb", "--no-defaults", f"--socket={link}", "-e", "create database site"]
    wait_until(lambda: subprocess.run(create, capture_output=True).returncode == 0)

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    subprocess.run(["cp", "-rL", "/usr/share/wordpress", site], capture_output=True)  # some links dangle
    (site / "wp-config.php").write_text(CONFIG.format(socket=link, url=f"http://{address}"))
    (site / "wp-content/mu-plugins").mkdir(exist_ok=True)
    (site / "wp-content/mu-plugins/faults.php").write_text(FAULTS)
    password = subprocess.check_output(["php", "-r", INSTALL], cwd=site, text=True).split()[-1]
    stack.enter_context(
        running("php", "-S", address, cwd=site, env=os.environ | {"PHP_CLI_SERVER_WORKERS": "3"})
    )
    return f"http://{address}", password


class Trial:
    """Bookgist's command line, and the site's owner, at work on one post."""

    def __init__(self, site: Path, url: str, password: str) -> None:
        self.site, self.url, self.login = site, url, ("author", password)
        self.environ = os.environ | {
            "BOOKGIST_HOME": str(site.with_name("data")),
            "BOOKGIST_WORDPRESS_USER": "author",
            "BOOKGIST_WORDPRESS_PASSWORD": password,
        }
        self.book, self.job = site.with_name("book.md"), ""
        text = SAMPLE.read_text("utf-8").replace("\n## ", f"\n## {AWKWARD_TITLE}: ", 1)
        # The offline engine shows formulas only for a book that has many.
        text += "\n## Optics\n" + "".join(
            f"\nAt {miles} miles, the light of the lamp has faded to:\n\n$$\n{FORMULA}\n$$\n"
            for miles in range(20)
        )
        self.book.write_text(text, "utf-8")

    def run(self, *args: str, exits: int = 0) -> Any:
        command = [*BOOKGIST, *args, "--json"]
        done = subprocess.run(command, env=self.environ, cwd=self.site.parent, capture_output=True)
        assert done.returncode == exits, done.stderr.decode()
        return json.loads(done.stdout)

    def submit(self, style: str) -> Any:
        """Makes a version in this style, and returns its ticket."""
        options = ["--offline", "--format", "md", "--style", style, "--publish", f"wordpress:{self.url}"]
        found = self.run("summarize", str(self.book), *options, exits=4)
        self.job = found["job"]
        return found["ticket"]

    def approve(self, exits: int = 0) -> Any:
        return self.run("review", self.job, "--approve", exits=exits)

    def kill_once_saved_as(self, status: str, *args: str) -> None:
        (self.site / "hold").write_text(status)
        with running(*BOOKGIST, *args, env=self.environ):
            wait_until(lambda: not (self.site / "hold").exists())

    def call(self, method: str, route: str = "", query: Any = None, **fields: object) -> Any:
        params = {"rest_route": f"/wp/v2/posts{route}", "context": "edit", **(query or {})}
        with httpx2.Client(auth=self.login, timeout=60, trust_env=False) as client:
            response = client.request(method, self.url, params=params, json=fields or None)
        return response.raise_for_status().json()

    def only_post(self, status: str) -> Any:
        (post,) = self.call("GET", query={"status": EVERY_STATUS})
        assert post["status"] == status, post["status"]
        return post

    def forget(self) -> None:
        shutil.rmtree(self.environ["BOOKGIST_HOME"])


def state(found: Any) -> str:
    (post,) = found["posts"]
    return str(post["state"])


def try_kills(trial: Trial) -> None:
    trial.submit("executive")
    trial.kill_once_saved_as("draft", "review", trial.job, "--approve")
    trial.only_post("draft")
    assert state(trial.run("status", trial.job)) == "unknown"
    trial.kill_once_saved_as("publish", "resume", trial.job, "--mark-published")
    link, first = trial.run("resume", trial.job)["link"], trial.only_post("publish")
    assert first["link"] == link
    assert first["tags"]
    assert "[<span></span>gallery] &lt;b&gt;and" in first["content"]["rendered"]
    print(f"Killed after the draft and after the post: one post, tagged, its text inert, at {link}")

    assert trial.submit("study")["replaces"] == link
    trial.kill_once_saved_as("publish", "review", trial.job, "--approve")
    assert "publish" in trial.run("resume", trial.job)["ran"]
    second = trial.only_post("publish")
    assert (second["id"], second["content"] != first["content"]) == (first["id"], True)
    print("Killed after a new revision replaced it: the same post")

    trial.forget()
    trial.call("POST", f"/{first['id']}", slug="the-owners-slug")
    assert trial.submit("technical")["replaces"] == link
    trial.approve()
    third = trial.only_post("publish")
    assert (third["id"], third["tags"], third["slug"]) == (first["id"], first["tags"], "the-owners-slug")
    print("From an empty data folder, after its slug was changed: found, with the same tags and slug")
    assert f"<code>{FORMULA}</code>" in third["content"]["rendered"]
    print("An author's formula: whole, as TeX")


def try_lost_updates(trial: Trial) -> None:
    old = trial.only_post("publish")["content"]
    trial.submit("study")
    (trial.site / "lose").write_text("before")
    assert state(trial.approve(exits=3)) == "unknown"
    assert trial.only_post("publish")["content"] == old
    (trial.site / "lose").unlink()
    assert state(trial.run("resume", trial.job, "--mark-published")) == "public"
    assert trial.only_post("publish")["content"] != old
    print("An update that was lost unsaved: unknown, then sent again, although marked as published")

    trial.submit("executive")
    (trial.site / "lose").write_text("after")
    trial.approve(exits=3)
    assert trial.run("resume", trial.job, "--resend", exits=3)["cause"] == "unknown"
    (trial.site / "down").unlink()
    saved = trial.only_post("publish")
    assert state(trial.run("resume", trial.job)) == "public"
    assert trial.only_post("publish") == saved
    print("An update that was saved before the site went down: unknown, then found and not sent again")


def try_owners_changes(trial: Trial) -> None:
    route = f"/{trial.only_post('publish')['id']}"
    for status, style in (("private", "study"), ("draft", "technical")):
        old = trial.call("POST", route, status=status)["content"]
        assert state(trial.run("status", trial.job, "--check-posts")) == status
        assert trial.submit(style)["post_state"] == status
        assert state(trial.approve()) == status
        assert trial.only_post(status)["content"] != old
        print(f"Made {status} on the site: said so, updated, and still {status}")

    trial.submit("study")
    trial.call("DELETE", route)
    assert trial.approve(exits=3)["cause"] == "changed"
    trial.only_post("trash")
    trial.forget()
    assert trial.submit("study")["post_state"] == "trash"
    assert state(trial.approve()) == "public"
    assert trial.only_post("publish")["slug"] == "the-owners-slug"
    print("In the trash: left there, until a ticket that said so was approved")

    trial.call("DELETE", route, {"force": "true"})
    assert state(trial.run("resume", trial.job)) == "missing"
    assert trial.run("review", trial.job, "--reopen", exits=4)["ticket"]["replaces"] is None
    assert trial.approve()["link"] == trial.only_post("publish")["link"]
    print("Deleted for good: missing, and written again after a new approval of the same text")


def try_wrong_login(trial: Trial) -> None:
    trial.submit("executive")
    trial.environ["BOOKGIST_WORDPRESS_PASSWORD"] = "wrong"
    assert "did not accept the login" in trial.approve(exits=3)["message"]
    print("A wrong password: named as the cause")


if __name__ == "__main__":
    with ExitStack() as stack:
        site = Path(stack.enter_context(tempfile.TemporaryDirectory()), "site")
        trial = Trial(site, *start_site(stack, site))
        for part in (try_kills, try_lost_updates, try_owners_changes, try_wrong_login):
            part(trial)
