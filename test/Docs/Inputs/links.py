"""Check the relative links of the given Markdown pages, with anchors as GitHub makes them."""

import re
import sys
from pathlib import Path


def prose(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"\]\(.*?\)|[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def broken_links(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield f"{page}: no file for {link}"
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield f"{page}: no heading for {link}"


sys.exit("\n".join(line for page in sys.argv[1:] for line in broken_links(Path(page))) or None)
