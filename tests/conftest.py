import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import kgx

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session")
def extractor():
    return kgx.Extractor()


@pytest.fixture(scope="session")
def kgx_command():
    return str(Path(sys.executable).with_name("kgx"))


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def run_kgx(kgx_command, tmp_path):
    """Run the installed command in a scratch folder, and check its exit status."""

    def run(*arguments, stdin="", status=0, **options):
        command = [kgx_command, *map(str, arguments)]
        result = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, **options)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run
