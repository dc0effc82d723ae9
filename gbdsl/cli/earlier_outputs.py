"""Tell a file that gbdsl wrote, in this release or an earlier one, from an author's own."""

import re
from pathlib import Path

# An output of each kind holds all of these patterns. Those of earlier releases must stay.
SIGNATURES = {
    "module": [rb'\A"""A game compiled by gbdsl\.'],
    "any page": [rb'<meta name="generator" content="gbdsl"'],
    "any other file": [rb"(<!--|//|%%) Made by gbdsl"],
    "Word file": [rb"\APK", rb"Made by gbdsl\Z"],
    "rulebook page": [rb'<body class="(game|rule)book">\s*<header class="title-page">'],
    "Markdown book": [rb'\n## <a id="sections"></a>', rb'\n### <a id="section-'],
    "PDF": [rb"\A%PDF", rb"/Creator ?\(Typst", rb"\(D:19700101000000", rb"\(sections\)"],
    "e-book": [rb"\APK\x03\x04.{6}\x00\x00\x21\x00", rb"book/package\.opf", rb"book/title\.xhtml"],
    "report": [rb": balance report</title>", rb'<link rel="icon" href="data:,">'],
    "SVG map": [rb"\A<svg ", rb"\.noted text:last-of-type"],
    "Graphviz map": [rb"\Adigraph stages \{", rb"labeljust=l"],
    "Mermaid map": [rb"\Aflowchart ", rb"classDef startBox fill:"],
}


def may_be_replaced(path: Path) -> bool:
    """True if there is nothing to lose: no file, an empty one, or an earlier output."""
    try:
        content = path.read_bytes() if path.is_file() else b""
    except OSError:
        return False
    return not content or any(
        all(re.search(pattern, content, re.DOTALL) for pattern in patterns)
        for patterns in SIGNATURES.values()
    )
