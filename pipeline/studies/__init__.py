"""The built-in studies, and the template for a study of one's own."""

from pathlib import Path

_FOLDER = Path(__file__).parent

TEMPLATE = _FOLDER / "template.toml"
BUILT_IN = {
    **{path.stem: [path] for path in sorted(_FOLDER.glob("*.toml")) if path != TEMPLATE},
    "papers": sorted(_FOLDER.glob("paper-*.toml"), reverse=True),
}
