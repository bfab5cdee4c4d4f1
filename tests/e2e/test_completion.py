"""Tab completion, typed into the real shells."""

import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

import pytest

USERS = Path(os.environ["DRUMLIN_DEV_HOME"], "users/bin")
TYPED = {
    "doc": "doctor",
    "--env status appr": "--env status approve",
    "dead-letters rep": "dead-letters replay",
    "sandbox create cu": "sandbox create customers.jsonl",
    "ingest --unt": "ingest --until-idle",
    "token create x --ware": "token create x --warehouse",
    "token create x --role app": "token create x --role approver",
    "status --output=js": "status --output=json",
    "completion z": "completion zsh",
    "ingest --fail-on-parked cust": "ingest --fail-on-parked customers.jsonl",
    "analyze --schema cust": "analyze --schema customers.jsonl",
}

# Ctrl-T prints the line as it stands, and clears it.
SHELLS = {
    "bash": (
        [shutil.which("bash"), "--norc"],
        """source ./script; bind -x '"\\C-t": echo "$READLINE_LINE" >>lines; READLINE_LINE='""",
    ),
    "zsh": (
        [USERS / "zsh", "--no-rcs"],
        "cp script _drumlin; fpath=($PWD $fpath); autoload compinit; compinit -u -D; "
        'keep() { print -r -- "$BUFFER" >>lines; BUFFER=; }; zle -N keep; bindkey "^T" keep',
    ),
}


def typed_into(shell, folder):
    command, setup = SHELLS[shell]
    keyboard, terminal = pty.openpty()
    lines = folder / "lines"
    env = {**os.environ, "HOME": str(folder), "TERM": "xterm"}
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **streams) as run:
        try:
            keys = [f"{setup}; echo >lines\n", *(f"drumlin {start}\t\x14" for start in TYPED)]
            for done, each in enumerate(keys):
                os.write(keyboard, each.encode())
                for _ in range(3000):
                    if lines.exists() and lines.read_text().count("\n") > done:
                        break
                    if select.select([keyboard], [], [], 0.01)[0]:
                        os.read(keyboard, 1 << 16)
                else:
                    pytest.fail(f"no answer to {each!r}")
        finally:
            run.kill()
            os.close(keyboard)
            os.close(terminal)
    return [line.strip().removeprefix("drumlin ") for line in lines.read_text().splitlines()[1:]]


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_finishes_the_word(drumlin, shell):
    drumlin.write("customers.jsonl", "")
    drumlin.write("script", drumlin("completion", shell).stdout)
    assert typed_into(shell, drumlin.folder) == list(TYPED.values())


def test_fish_offers_the_one_word(drumlin):
    drumlin.write("customers.jsonl", "")
    drumlin.write("script", drumlin("completion", "fish").stdout)
    asks = "".join(f"; complete --do-complete 'drumlin {start}'" for start in TYPED)
    offers = subprocess.check_output(
        [USERS / "fish", "--no-config", "--command", f"source ./script{asks}"],
        cwd=drumlin.folder,
        env={**os.environ, "HOME": str(drumlin.folder)},
        text=True,
    )
    words = [line.split("\t")[0] for line in offers.splitlines()]
    assert words == [line.split()[-1] for line in TYPED.values()]
