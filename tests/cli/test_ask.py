from support.command import Shell


def test_a_conversation_keeps_its_last_chapter_and_can_be_read_again(tmp_path):
    shell = Shell(tmp_path, {"BOOKGIST_HOME": str(tmp_path / "home")})
    job = shell.json("summarize", "valley.md", "--format", "json", "--outputs", "chapters")["job"]
    first = shell.json("ask", job, "Zeppelins?", "--up-to", 2)
    shown = shell.run("ask", job, "Or balloons?", "--continue").stdout
    assert "Searched 2 chapters, from “Chapter 1” to “Chapter 2”, for: balloons, Zeppelins." in shown
    assert "? Or balloons?" in shell.run("conversations", job, first["conversation"]).stdout
    shell.run("conversations", job, first["conversation"], "--delete")
    assert "no conversation" in shell.run("ask", job, "Why?", "--continue", exits=2).stderr
    story = shell.run("recap", job, "--up-to", 2).stdout
    assert "Chapter 2" in story and "Chapter 3" not in story
