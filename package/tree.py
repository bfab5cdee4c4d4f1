"""The files of an installation: bin/, lib/drumlin/ and share/."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from package import notices

ROOT = Path(__file__).parents[1]
PATCHELF = Path(sys.prefix, "bin/patchelf")
PROGRAM = Path("bin/drumlin")
LIBRARIES = Path("lib/drumlin")
DOCUMENTS = Path("share/doc/drumlin")
COMPLETIONS = {
    "bash": "share/bash-completion/completions/drumlin",
    "zsh": "share/zsh/site-functions/_drumlin",
    "fish": "share/fish/vendor_completions.d/drumlin.fish",
}


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def binutil(name: str) -> str:
    """That of the compiler's environment: the machine may have none."""
    return f"x86_64-conda-linux-gnu-{name}"


def files_of(staged: Path) -> list[Path]:
    return sorted(path.relative_to(staged) for path in staged.rglob("*") if path.is_file())


def binaries_of(staged: Path) -> list[Path]:
    return [staged / PROGRAM, *sorted((staged / LIBRARIES).iterdir())]


def replace_links(folder: Path) -> None:
    """A wheel holds no links, so each library takes the one name by which it is asked for."""
    links = {path: path.resolve() for path in folder.iterdir() if path.is_symlink()}
    for link in links:
        link.unlink()
    for library in set(links.values()):
        library.rename(folder / output_of(PATCHELF, "--print-soname", library).strip())


def forget_prefix(binary: Path, prefix: Path) -> None:
    """Makes the paths that conda wrote into a library start at the root.

    OpenSSL, Kerberos, SASL and DuckDB load settings and plug-ins from those paths. On another
    machine, whoever made a folder of the prefix's name could run code as Drumlin's user.
    """
    old = bytes(prefix)
    content = binary.read_bytes()
    if old in content:
        rest_of_string = re.compile(re.escape(old) + rb"[^\0]*")
        binary.write_bytes(
            rest_of_string.sub(lambda m: m[0].replace(old, b"").ljust(len(m[0]), b"\0"), content)
        )


def assemble(build: Path, tools: Path, staged: Path) -> None:
    product = tools / "product"
    libraries = staged / LIBRARIES
    output_of("cmake", "--install", build, "--prefix", staged)
    replace_links(libraries)
    own = [staged / PROGRAM, libraries / "libproto_module.so"]
    borrowed = [path.name for path in binaries_of(staged) if path not in own]

    # Functions keep their names, for profiles and stack traces.
    output_of(binutil("strip"), "--strip-debug", *binaries_of(staged))
    for binary, place in zip(own, [f"$ORIGIN/../{LIBRARIES}", "$ORIGIN"], strict=True):
        output_of(PATCHELF, "--force-rpath", "--set-rpath", place, binary)
    for binary in binaries_of(staged):
        forget_prefix(binary, product)
    shutil.copy(tools / "snowflake/adbc_driver_snowflake/libadbc_driver_snowflake.so", libraries)

    texts = {
        DOCUMENTS / "LICENSE": (ROOT / "LICENSE").read_text(),
        DOCUMENTS / "NOTICE": (ROOT / "NOTICE").read_text(),
        DOCUMENTS / "THIRD-PARTY-NOTICES.txt": notices.text_for(borrowed, tools),
        DOCUMENTS / "drumlin.service": (ROOT / "deploy/systemd/drumlin.service").read_text(),
    }
    for shell, name in COMPLETIONS.items():
        texts[Path(name)] = output_of(staged / PROGRAM, "completion", shell)
    for path, text in texts.items():
        (staged / path).parent.mkdir(parents=True, exist_ok=True)
        (staged / path).write_text(text)
        (staged / path).chmod(0o644)
    for binary in binaries_of(staged):
        binary.chmod(0o755)
