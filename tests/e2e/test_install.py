"""The archive, the wheel and `./dev install`, used away from the checkout and its libraries."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = Path(os.environ["DRUMLIN_DEV_HOME"])
BARE = {"PATH": "/usr/bin:/bin"}


def output_of(*command, cwd=None, env=BARE):
    return subprocess.check_output(command, cwd=cwd, env=env, text=True)


def check_libraries(prefix):
    binaries = [prefix / "bin/drumlin", *(prefix / "lib/drumlin").iterdir()]
    libraries = re.findall(r"(\S+) => (\S+)", output_of("ldd", *binaries))
    foreign = {name for name, path in libraries if not path.startswith(str(prefix))}
    assert "libc.so.6" in foreign
    assert all(re.match(r"lib(c|m|dl|rt|pthread|resolv|util)\.so", name) for name in foreign)
    assert [path.name for path in binaries if bytes(TOOLS / "product") in path.read_bytes()] == []
    assert "libprotobuf" not in output_of("ldd", binaries[0])


def check_notices(prefix):
    notices = (prefix / "share/doc/drumlin/THIRD-PARTY-NOTICES.txt").read_text()
    listed = {name for line in re.findall(r"^In: (.+)", notices, re.M) for name in line.split(", ")}
    carried = {path.name for path in (prefix / "lib/drumlin").iterdir()}
    assert listed - {"bin/drumlin"} == carried - {"libproto_module.so"}
    for words in ("Stichting DuckDB Foundation", "GCC RUNTIME LIBRARY EXCEPTION", "Niels Lohmann"):
        assert words in notices


def check_demo(program, folder):
    story = output_of(folder / "examples/demo.sh", program, cwd=folder)
    assert re.search(r"additive +add column +region +VARCHAR", story)
    assert re.search(r"widening +widen column +mrr +BIGINT -> DECIMAL\(38,9\)", story)
    assert re.search(r"breaking +convert column +seats +BIGINT -> VARCHAR", story)
    assert '{"seats":"unlimited"}' in story
    assert "3 adopted" in story
    assert re.search(r"2 +starter +19\.990* +EU +\S+ \S+ +2026-03-04", story)


def check_what_is_loaded_later(program, folder):
    (folder / "s.proto").write_text("message M { optional int32 n = 1; }")
    assert "PROTOBUF" in output_of(program, "registry", "register", "s", "s.proto", cwd=folder)
    (folder / "a.csv").write_bytes("name\n東京\n".encode("shift_jis"))
    output_of(program, "ingest", "a.csv", "--table", "t", "--encoding", "shift_jis", cwd=folder)
    assert "東京" in output_of(program, "query", "SELECT name FROM t", cwd=folder)
    for server in ("GUARDED_POSTGRES", "GUARDED_CLICKHOUSE", "SNOWFLAKE"):
        url = os.environ[f"DRUMLIN_TEST_{server}_URL"]
        assert "42" in output_of(program, "query", "SELECT 6 * 7", "--warehouse", url, cwd=folder)


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    yield tmp_path
    shutil.rmtree(tmp_path)


# One test, so that one worker packages once.
def test_each_way_of_installing_gives_a_program_that_needs_only_the_c_library(folder):
    build = Path(shutil.which("drumlin")).parents[1]
    package = [TOOLS / "packager/bin/python", "-B", "-m", "package", "--build", build]
    package += ["--tools", TOOLS, "--install", folder / "first", "--archives", folder, "--level=0"]
    output_of(*package, cwd=ROOT, env=os.environ)
    (archive,) = folder.glob("*.tar.gz")
    (wheel,) = folder.glob("drumlin-*-py3-none-manylinux_2_34_x86_64.whl")

    installed = (folder / "first").rename(folder / "moved to here")
    output_of("tar", "xf", archive, cwd=folder)
    unpacked = folder / archive.name.removesuffix(".tar.gz")
    output_of("diff", "--recursive", installed, unpacked)
    places = {"PIPX_HOME": "pipx", "PIPX_BIN_DIR": "bin", "PIPX_MAN_DIR": "man"}
    pipx = {name: str(folder / place) for name, place in places.items()}
    # pipx fetches its own pip, so it keeps this machine's settings for that.
    output_of(TOOLS / "users/bin/pipx", "install", wheel, env=os.environ | BARE | pipx)

    check_notices(unpacked)
    check_libraries(unpacked)
    check_libraries(folder / "pipx/venvs/drumlin")
    check_demo(installed / "bin/drumlin", folder)
    check_demo(folder / "bin/drumlin", folder)
    check_what_is_loaded_later(folder / "bin/drumlin", folder)
    version = output_of(unpacked / "bin/drumlin", "--version").split()[1]
    assert f"project(drumlin VERSION {version} " in (ROOT / "CMakeLists.txt").read_text()
