"""Runs MkDocs on a site's pages in a temporary folder, and gives back the files that a reader's browser needs."""

from __future__ import annotations

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from rulewright.documents.render.fonts import font_files
from rulewright.documents.render.site.pages import Site
from rulewright.project.files import MARK

# The sitemap holds today's date, and it and the 404 page need an address, which we do not know.
_UNNEEDED = re.compile(r"sitemap\.xml.*|404\.html|.*\.map|assets/javascripts/lunr/.*")


def built(site: Site) -> dict[str, bytes]:
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    with TemporaryDirectory(prefix="rulewright-site-") as name:
        folder = Path(name)
        (folder / "docs").mkdir()
        for page in site.pages:
            # Without a title of its own here, the theme would turn the entities in a page's title back into tags.
            text = f'---\ntitle: "{_ascii(page.title)}"\n---\n\n{page.markdown}\n'
            (folder / "docs" / page.file).write_text(text, encoding="utf-8")
        (folder / "mkdocs.yml").write_text(json.dumps(_configuration(site)), encoding="ascii")
        build(load_config(str(folder / "mkdocs.yml")))
        paths = {path.relative_to(folder / "site").as_posix(): path for path in sorted((folder / "site").rglob("*"))}
        files = {
            key: path.read_bytes() for key, path in paths.items() if path.is_file() and not _UNNEEDED.fullmatch(key)
        }
    return files | _search_from_disk(files) | _fonts()


def _configuration(site: Site) -> dict[str, object]:
    return {
        "site_name": _ascii(site.title),
        "copyright": _ascii(site.credit),
        "use_directory_urls": False,
        "theme": {
            "name": "material",
            "custom_dir": str(Path(__file__).with_name("theme")),
            "font": False,
            "palette": {"primary": "custom", "accent": "custom"},
            "icon": {"logo": "material/dice-multiple"},
            "features": ["navigation.footer", "search.highlight", "toc.follow"],
        },
        "extra": {"generator": False, "mark": MARK},
        "extra_css": ["assets/reference.css"],
        "markdown_extensions": ["attr_list", "md_in_html", {"toc": {"permalink": "#", "marker": ""}}],
        "plugins": ["search"],
        "nav": [{_ascii(page.title): page.file} for page in site.pages],
    }


def _search_from_disk(files: dict[str, bytes]) -> dict[str, bytes]:
    """A page opened from the disk may not fetch the index or start a worker from a file, but it may load scripts."""
    worker = next(data for key, data in files.items() if re.fullmatch(r"assets/javascripts/workers/search.*\.js", key))
    source = json.dumps(re.sub(r"//# sourceMappingURL=.*", "", worker.decode()))
    script = f"""window.Worker = class extends Worker {{
  constructor() {{ super(URL.createObjectURL(new Blob([{source}], {{type: "text/javascript"}}))) }}
}}
"""
    return {
        "search/search_index.js": b"var __index = " + files["search/search_index.json"],
        "search/worker.js": script.encode(),
    }


def _fonts() -> dict[str, bytes]:
    """The typeface of the sheets, in which the pictures were measured."""
    faces = font_files("otf")
    return {f"assets/fonts/{path.name}": path.read_bytes() for path in (faces[0].with_name("LICENSE.txt"), *faces)}


def _ascii(html: str) -> str:
    """YAML refuses or misreads some characters that HTML can spell as numbers."""
    return re.sub(r"[^ -~]", lambda found: f"&#{ord(found[0])};", html)
