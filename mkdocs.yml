# pip install ".[docs]" && mkdocs serve
site_name: spreadlab
site_description: Locate the source of a spread and benchmark influence rankings
strict: true
use_directory_urls: false
exclude_docs: /hooks.py
# It writes the navigation and the page of the Python API.
hooks: [docs/hooks.py]
watch: [cluster, pipeline, tasks]

validation:
  absolute_links: warn
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

theme:
  name: material
  font: false # They would load from Google.
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette: { primary: blue grey }
extra_css: [style.css]
extra:
  generator: false

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
              warn_missing_types: false
            docstring_section_style: list
            extensions: [docs/hooks.py:FencedExamples]
            members_order: source
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_source: false
            filters: ["!^_"]
