"""Sort a story's passages by what they are for: stages, rules, startup code and so on."""

import re
from collections import Counter

from gbdsl.importers.book import About, Book, Prose, Remark
from gbdsl.importers.text import squeezed
from gbdsl.importers.twine import nodes as twine
from gbdsl.importers.twine.archives import Passage
from gbdsl.importers.twine.chapbook import Chapbook
from gbdsl.importers.twine.harlowe import Harlowe
from gbdsl.importers.twine.markup import Markup, TooDeep
from gbdsl.importers.twine.nodes import Constant, Go, Node, all_nodes, bodies, passages_named
from gbdsl.importers.twine.sugarcube import SugarCube

MOST_PASSAGES_IN_A_RULE = 100
MOST_INCLUDES = 200
# What each special name or tag makes of a passage.
TWEE_NAMES = {
    "StoryAuthor": "author",
    "StorySubtitle": "subtitle",
    **dict.fromkeys(["StorySettings", "StoryIncludes"], "setting"),
}
SUGARCUBE_NAMES = {
    **TWEE_NAMES,
    "StoryInit": "startup",
    **dict.fromkeys(["PassageReady", "PassageHeader"], "header"),
    **dict.fromkeys(["PassageFooter", "PassageDone"], "footer"),
    **dict.fromkeys(["StoryBanner", "StoryCaption", "StoryMenu", "StoryShare"], "sidebar"),
    **dict.fromkeys(["StoryDisplayTitle", "StoryInterface"], "setting"),
}
SPECIAL_TAGS = {
    **{tag: tag for tag in ("script", "stylesheet", "startup", "header", "footer", "widget")},
    "init": "startup",
    **dict.fromkeys(["debug-startup", "debug-header", "debug-footer", "Twine.private"], "setting"),
    **dict.fromkeys(["Twine.image", "Twine.audio", "Twine.video", "Twine.vtt"], "setting"),
}
# Tags that are special only in another story format.
ORDINARY_TAGS = {
    Harlowe: ("init",),
    SugarCube: ("startup", "header", "footer"),
    Chapbook: ("init", "startup", "header", "footer"),
}


class Passages:
    def __init__(self, passages: list[Passage], markup: type[Markup], book: Book) -> None:
        self.markup = markup
        self.ordinary: list[tuple[Passage, list[Node]]] = []
        # What runs before the first passage, and above and below each.
        self.special: dict[str, list[Node]] = {"startup": [], "header": [], "footer": []}
        # Scripts and sidebars, which run at times that cannot be told.
        self.aside: list[list[Node]] = []
        # All that can be included. Of two with one name, the first.
        self.by_name: dict[str, list[Node]] = {}
        for passage in passages:
            self._sort(passage, book)

        self.linked: set[str] = set()
        self.included: set[str] = set()
        for nodes in self.in_play():
            self._call_widgets(nodes)
        for nodes in [*self.in_play(), *self.aside]:
            self._note_targets(nodes)

        # A footer or a sidebar can be linked to, or included, like any other passage.
        listed = {passage.name for passage, _ in self.ordinary}
        special = [passage for passage in passages if passage.name not in listed]
        while wanted := [each for each in special if self._is_wanted(each.name)]:
            for passage in wanted:
                special.remove(passage)
                nodes = self.by_name.setdefault(passage.name, self._parsed(passage))
                self.ordinary.append((passage, nodes))
                self._note_targets(nodes)

    def _note_targets(self, nodes: list[Node]) -> None:
        for go in (node for node in all_nodes(nodes) if isinstance(node, Go)):
            (self.linked if go.how == "go" else self.included).update(passages_named(go.target))

    def _is_wanted(self, name: str) -> bool:
        return name in self.linked or (name in self.included and name not in self.by_name)

    def in_play(self) -> list[list[Node]]:
        repeats = [nodes for each, nodes in self.ordinary if self.by_name[each.name] is not nodes]
        return [*self.special.values(), *self.by_name.values(), *repeats]

    def reach(self, nodes: list[Node]) -> tuple[list[Node], set[str]]:
        """These nodes with those of every passage that they include, and the names of those."""
        found = list(all_nodes(nodes))
        seen: set[str] = set()
        for node in found:
            if isinstance(node, Go) and node.how == "include":
                for name in passages_named(node.target):
                    found += all_nodes(self.by_name.get(name, [])) if name not in seen else []
                    seen.add(name)
        return found, seen

    def fragments(self, start: str) -> list[str]:
        """The passages that are only ever included, and lead nowhere. Each can be a rule."""
        counts = Counter(passage.name for passage, _ in self.ordinary)
        candidates = self.included - self.linked - {start}
        return [
            name
            for name in self.by_name
            if name in candidates and counts[name] < 2 and self._is_fragment(name)
        ]

    def _is_fragment(self, name: str) -> bool:
        nodes, included = self.reach(self.by_name[name])
        if name in included or len(included) > MOST_PASSAGES_IN_A_RULE:
            return False
        return not any(
            (isinstance(node, Go) and node.how == "go")
            or (isinstance(node, twine.Link) and self.acts(node))
            for node in nodes
        )

    def leads_on(self, nodes: list[Node]) -> bool:
        return any(isinstance(node, Go) and node.how == "go" for node in self.reach(nodes)[0])

    def acts(self, link: twine.Link) -> bool:
        """A click does more than show text."""
        return any(
            isinstance(node, twine.Set)
            or (isinstance(node, Go) and (node.how == "go" or not passages_named(node.target)))
            for node in self.reach(link.body)[0]
        )

    def _sort(self, passage: Passage, book: Book) -> None:
        tags = [tag for tag in passage.tags if tag not in ORDINARY_TAGS.get(self.markup, ())]
        by_tag = next((SPECIAL_TAGS[tag] for tag in tags if tag in SPECIAL_TAGS), "")
        names = TWEE_NAMES if self.markup in (Harlowe, Chapbook) else SUGARCUBE_NAMES
        role = by_tag or names.get(passage.name, "")
        if role == "widget" and self.markup is SugarCube:
            # Kept whole, since one that takes arguments is not translated where it is called.
            message = f"{passage.name}, of which only widgets without arguments are used"
            book.appendix.append(Remark(passage.header, "untranslated", message, passage.text))
            self._parsed(passage)
        elif role == "startup":
            self.special["startup"] += [*self._parsed(passage), twine.Text("\n\n")]
        elif role in ("header", "footer") and passage.name not in self.by_name:
            self.by_name[passage.name] = self._parsed(passage)
            include = Go(passage.name, passage.header, Constant(passage.name), "include")
            self.special[role] += [include, twine.Text("\n\n")]
        elif role in ("", "widget", "header", "footer"):
            self.ordinary.append((passage, self._parsed(passage)))
            self.by_name.setdefault(passage.name, self.ordinary[-1][1])
        elif passage.text.strip():
            self._set_aside(passage, role, book)

    def _set_aside(self, passage: Passage, role: str, book: Book) -> None:
        if role == "author":
            book.author = re.sub(r"(?i)^by\s+", "", squeezed(passage.text))
        elif role == "subtitle":
            book.about.append(About("Subtitle", [Prose([passage.text])]))
        else:
            message = f"{passage.name}, which is {'never run' if role == 'script' else 'not used'}"
            book.appendix.append(Remark(passage.header, "untranslated", message, passage.text))
        if role == "sidebar":
            self.aside.append(self._parsed(passage))
        elif role == "script":
            self.aside.append([twine.Unknown(passage.text, passage.place)])

    def _parsed(self, passage: Passage) -> list[Node]:
        reader = self.markup(passage)
        try:
            nodes = reader.read()
        except TooDeep:
            what = "code that is nested too deeply, which stays in the text"
            return [twine.Unknown(passage.text, passage.place, what=what), *Markup(passage).read()]
        if isinstance(reader, SugarCube):
            self.by_name |= {f"<<{name}>>": body for name, body in reader.widgets}
        return nodes

    def _call_widgets(self, nodes: list[Node]) -> None:
        """`<<heal>>` shows the widget's body, as an include does."""
        for index, node in enumerate(nodes):
            if isinstance(node, twine.Unknown) and node.source in self.by_name and not node.body:
                nodes[index] = Go(node.source, node.place, Constant(node.source), "include")
            elif isinstance(node, twine.Unknown) and node.source.startswith("<<"):
                widget = self.by_name.get(f"{node.source.split()[0]}>>")
                self.aside += [widget] if widget else []
            for body in bodies(node):
                self._call_widgets(body)
