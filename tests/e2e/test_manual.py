"""The commands that the README, the tutorial, the other pages and `--help` show."""

import functools
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)


def shell(script, folder):
    """Gives what it printed, and the folder in which it ended."""
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", f"exec 2>&1\n{script}\necho; pwd"],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{script}\n{done.stdout}"
    printed, _, where = done.stdout.rstrip("\n").rpartition("\n")
    return printed, Path(where)


def test_the_readme_runs_from_top_to_bottom(drumlin):
    """But for `./dev`, which has built the program that runs here."""
    usage = subprocess.check_output([ROOT / "dev", "--help"], text=True)
    for language, text in blocks(ROOT / "README.md"):
        if language == "sql":
            drumlin.write("models/dim_customer.sql", text)
        elif language == "toml":
            drumlin.write("drumlin.toml", (drumlin.folder / "drumlin.toml").read_text() + text)
        elif language == "sh":
            for command in re.findall(r"^\./dev (\w+)", text, re.M):
                assert f"\n  {command} " in usage
            _, drumlin.folder = shell(re.sub(r"(?m)^\./dev .*", "", text), drumlin.folder)
    select = "SELECT email FROM analytics.dim_customer WHERE scd_is_active ORDER BY 1"
    assert drumlin.json("query", select)["rows"] == [["it@birch.example"], ["ops@acme.example"]]
    assert [feed["source"] for feed in drumlin.json("feed", "list")["feeds"]] == ["kafka"]


def test_the_tutorial_prints_what_it_shows(drumlin):
    """Its plan's id stands for that of the plan that waits, and … for any text."""
    shown_id, plan_id, printed = "3f9a1c", None, ""
    for language, text in blocks(ROOT / "docs/tutorial.md"):
        if language == "sh":
            if shown_id in text:
                plan_id = plan_id or drumlin.json("status")["plans"][0]["id"]
                text = text.replace(shown_id, plan_id)
            printed, drumlin.folder = shell(text, drumlin.folder)
            continue
        rest = " ".join(printed.split())
        for piece in filter(str.strip, re.split(f"\n|…|{shown_id}", text)):
            _, found, rest = rest.partition(" ".join(piece.split()))
            assert found, f"{piece!r} is not in:\n{printed}"
    assert plan_id


@functools.cache
def offers(*words):
    lines = subprocess.check_output(["drumlin", "__complete", *words], text=True).splitlines()
    return [line.split("\t")[0] for line in lines]


def unknown_words(line):
    """Those commands, actions and options of a command line that the program does not have."""
    words = line.split("#")[0].split()[1:]
    options = [word.split("=")[0] for word in words if word.startswith("--")]
    while words[0].startswith("--") and words[1:]:
        words = words[2:]
    path = []
    while not words[0].startswith("--") and (known := offers(*path, "")):
        if words[0] not in known:
            return words[:1]
        path.append(words[0])
        words = words[1:] or ["--"]
    return [each for each in options if each not in offers(*path, "--")]


def test_every_command_and_action_has_examples_that_it_takes(drumlin):
    commands = [[name] for name in offers("")]
    assert ["ingest"] in commands
    actions = [[*each, name] for each in commands for name in offers(*each, "")]
    for path in commands + actions:
        examples = drumlin(*path, "--help").stdout.split("Examples:\n")[1].strip().splitlines()
        assert f"drumlin {' '.join(path)}" in "\n".join(examples)
        assert [word for line in examples for word in unknown_words(line)] == []


def test_the_pages_show_only_commands_and_options_that_exist():
    assert unknown_words("drumlin --env prod feed stop") == ["stop"]
    assert unknown_words("drumlin run x --now") == ["--now"]
    lines = [
        line
        for page in ROOT.glob("docs/**/*.md")
        for language, text in blocks(page)
        for line in re.findall(r"(?:^|\| )(drumlin .*)", text.replace("\\\n", ""), re.M)
        if language == "sh"
    ]
    assert len(lines) > 50
    assert [line for line in lines if unknown_words(line)] == []
