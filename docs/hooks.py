"""MkDocs hooks: the navigation follows the folders, and the API page follows the public names."""

import re
import shutil
import tempfile
from pathlib import Path

import griffe
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File

import spreadlab

ROOT = Path(__file__).parents[1]
API_PAGE = "reference/api.md"

# Each folder's title, and the pages that come first in it. The rest follow by name.
SECTIONS = {
    "guides": (
        "Guides",
        [
            "locate",
            "place-observers",
            "pick-spreaders",
            "studies",
            "benchmark-locators",
            "benchmark-rankings",
            "competition",
            "reproduce",
            "slurm",
        ],
    ),
    "reference": ("Reference", ["api", "files", "networks"]),
    "how-it-works": ("How it works", ["architecture"]),
}

_scratch = tempfile.TemporaryDirectory()


class FencedExamples(griffe.Extension):
    """Markdown would take >>> for a quotation, anywhere but under "Examples:"."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:
            text = re.sub(r"(?m)^Example:$", "Examples:", obj.docstring.value)
            obj.docstring.value = re.sub(r"(?m)^>>> .*(\n.+)*", r"```pycon\n\g<0>\n```", text)


@event_priority(100)
def on_config(config):
    """mkdocstrings reads source, so give it the package as a wheel has it, with plain imports."""
    package = Path(_scratch.name, "spreadlab")
    for folder, place in ("pipeline", ""), ("cluster", "cluster"), ("tasks", "tasks"):
        shutil.copytree(ROOT / folder, package / place, dirs_exist_ok=True)
    imports = [f"from spreadlab.{home} import {name}" for name, home in spreadlab._HOMES.items()]
    (package / "__init__.py").write_text("\n".join(imports), encoding="utf-8")
    config.plugins["mkdocstrings"].config.handlers["python"]["paths"] = [_scratch.name]


def on_files(files, config):
    entries = "\n\n".join(f"::: spreadlab.{name}" for name in [*spreadlab._HOMES, "plot"])
    page = f"# Python API\n\nEvery name here comes with `import spreadlab`.\n\n{entries}\n"
    files.append(File.generated(config, API_PAGE, content=page))

    pages = [Path(file.src_uri) for file in files.documentation_pages()]
    config.nav = [{"Getting started": "index.md"}]
    for folder, (title, first) in SECTIONS.items():
        names = sorted(page.stem for page in pages if page.parent.name == folder)
        names = [name for name in dict.fromkeys([*first, *names]) if name in names]
        config.nav.append({title: [f"{folder}/{name}.md" for name in names]})
