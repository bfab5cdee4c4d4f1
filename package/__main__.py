"""Makes a build into an installation that needs only the C library. `./dev` runs it."""

import argparse
import shutil
import tempfile
from pathlib import Path

from package import archives, tree


def install(staged: Path, prefix: Path) -> None:
    for earlier in (prefix / tree.LIBRARIES).glob("lib*.so*"):
        earlier.unlink()
    for path in tree.files_of(staged):
        target = prefix / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)  # A program that is running cannot be written over.
        shutil.copy(staged / path, target)
    print(f"installed {prefix / tree.PROGRAM}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m package", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="CMake's build folder")
    parser.add_argument("--tools", type=Path, required=True, help="where ./dev installs its tools")
    parser.add_argument("--install", type=Path, metavar="PREFIX")
    parser.add_argument("--archives", type=Path, metavar="FOLDER", help="for a tar.gz and a wheel")
    parser.add_argument("--level", type=int, default=6, help="of their compression, 0 to 9")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="drumlin-package-") as folder:
        staged = Path(folder)
        tree.assemble(arguments.build, arguments.tools.absolute(), staged)
        if arguments.install:
            install(staged, arguments.install)
        if arguments.archives:
            arguments.archives.mkdir(parents=True, exist_ok=True)
            print(archives.write_tar(staged, arguments.archives, arguments.level))
            print(archives.write_wheel(staged, arguments.archives, arguments.level))


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        raise SystemExit(f"package: {error}") from None
