"""Dictionaries in YAML: keys, nested to any depth, over lists of words or over words with their weights.

The document is walked as a tree of nodes and never constructed, so `no`, `off` and `null` stay words and no tag runs.
"""

from pathlib import Path

import yaml

from ...errors import DataError
from .read_lines import MAX_KEY_DEPTH, Entry, Parsed, as_weight, malformed

# An alias counts each time it is used.
MAX_YAML_NODES = 2_000_000
_HINT = 'write each key with its words, as in `hawkish: [tighten*, "rate hike"]`; quote a word that starts with `*`'


def parse_yaml(text: str, path: Path) -> Parsed:
    if path.suffix.lower() == ".json":
        # JSON may be indented with tabs, which PyYAML refuses.
        text = text.replace("\t", " ")
    walker = _Walker(text, path)
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as fault:
        raise walker.error(fault.problem_mark.line if fault.problem_mark else 0, "is not valid YAML") from None
    except yaml.reader.ReaderError as fault:
        raise walker.error(text.count("\n", 0, fault.position), "has a control character") from None
    except (RecursionError, ValueError, OverflowError):
        raise DataError(f"{path.name} is nested too deeply, or has an escape that is no character", _HINT) from None
    if root is not None:
        walker.walk(root, (), 0)
    parsed = walker.parsed
    if any(entry.key for entry in parsed.entries) and (loose := [e.term for e in parsed.entries if not e.key]):
        raise DataError(f"{path.name} has keys, and also an entry under no key", _HINT, f"It is {loose[0][:80]!r}.")
    return parsed


class _Walker:
    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path
        self.parsed = Parsed()
        self.nodes = 0

    def error(self, line: int, problem: str) -> DataError:
        lines = self.text.split("\n")
        return malformed(self.path, line + 1, lines[min(line, len(lines) - 1)], problem, _HINT)

    def walk(self, node: yaml.Node, key: tuple[str, ...], depth: int) -> None:
        self.nodes += 1
        if self.nodes > MAX_YAML_NODES or depth > MAX_KEY_DEPTH:
            raise DataError(
                f"{self.path.name} has over {MAX_YAML_NODES:,} entries, or over {MAX_KEY_DEPTH} levels",
                "look for an alias that repeats other aliases, or refers to itself",
            )
        if isinstance(node, yaml.MappingNode):
            self._walk_mapping(node, key, depth)
        elif isinstance(node, yaml.SequenceNode):
            for child in node.value:
                self.walk(child, key, depth + 1)
        elif "\n" in node.value.strip() or (not node.style and node.end_mark.line > node.start_mark.line):  # type: ignore[attr-defined]
            raise self.error(node.start_mark.line, "starts words that run over several lines, and are not a list")
        elif term := self._word(node):
            self.parsed.entries.append(Entry(term, key))

    def _walk_mapping(self, node: yaml.MappingNode, key: tuple[str, ...], depth: int) -> None:
        seen = set()
        scalars = [child for _, child in node.value if isinstance(child, yaml.ScalarNode)]
        if 0 < len(words := [child for child in scalars if as_weight(child.value) is None]) < len(scalars):
            raise self.error(words[0].start_mark.line, "has no number for a weight, like the entries beside it")
        for name_node, child in node.value:
            name = self._word(name_node) if isinstance(name_node, yaml.ScalarNode) else ""
            if not name or name in seen:
                raise self.error(name_node.start_mark.line, "has a key that is empty, repeated or not a word")
            seen.add(name)
            weight = as_weight(child.value) if isinstance(child, yaml.ScalarNode) else None
            if weight is None:
                self.walk(child, key if name == "<<" else (*key, name), depth + 1)
            else:
                self.nodes += 1
                self.parsed.entries.append(Entry(name, key, weight))

    def _word(self, node: yaml.Node) -> str:
        try:
            # JSON spells a character beyond the first 65,536 as two escapes.
            return str(node.value.strip().encode("utf-16", "surrogatepass").decode("utf-16"))
        except UnicodeError:
            raise self.error(node.start_mark.line, "has an escape that is no character") from None
