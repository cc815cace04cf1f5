import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_bridge_alone_asks_for_the_same_versions_as_the_whole():
    whole, alone = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, ROOT / "bridge")
    )
    assert all(whole[name] == alone[name] for name in ("version", "requires-python"))
    assert set(alone["dependencies"]) < set(whole["dependencies"])
    for extra, needs in alone["optional-dependencies"].items():
        assert needs == whole["optional-dependencies"][extra]
