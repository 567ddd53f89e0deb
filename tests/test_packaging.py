"""An installed copy works away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import EXAMPLES, ROOT

PACKAGED = ("id3compile", "templates", "pyproject.toml", "README.md", "LICENSE")


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def wheel(source):
    run(sys.executable, "-m", "build", source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "Snapshot")):
        run(*git, *step)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_builds_and_shows_a_model(package, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    for name in PACKAGED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    run(
        sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, package(source)
    )

    def installed(*arguments):
        return run(
            sys.executable, *arguments, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(site)}
        )

    places = "import id3compile as a, id3compile_templates as b; print(a.__file__, b.__file__)"
    assert installed("-c", places).count(str(site)) == 2
    for folder, copy in (("id3compile", "id3compile"), ("templates", "id3compile_templates")):
        assert _files(ROOT / folder) == _files(site / copy)
    assert "5 leaves" in installed(site / "bin" / "id3compile", "build", EXAMPLES / "weather.csv")
    predict = "import weather; print(weather.predict({'outlook': 'overcast'}))"
    assert installed("-c", predict) == "yes\n"


def _files(folder):
    return {p.relative_to(folder) for p in folder.rglob("*.*") if p.suffix != ".pyc"}
