"""What is checked against the files before any heavy work: every column name, and the seal."""

from ...dsl.diagnostics import StudyError
from ...dsl.seal import other_readers, reads_held_out_file
from ...dsl.shape import Shape
from ...dsl.spec import Node, TableNode
from .functions import peeks
from .run import Run


class _Shapes:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.known: dict[Node, Shape] = {}

    def of(self, table: TableNode) -> Shape:
        return self.known[table]

    def peek(self, node: Node) -> tuple[str, ...]:
        with self.run.blaming(node):
            return tuple(self.run.shared("peek", node, lambda: self.run.reading(node, peeks.of(node))))


def preflight(run: Run) -> None:
    ready = [node for node in run.plan.nodes if node not in run.waiting]
    shapes = _Shapes(run)
    for node in ready:
        # In this order, working out a key never recurses far.
        run.key(node)
        with run.blaming(node):
            node.check_columns(shapes)
            if isinstance(node, TableNode):
                shapes.known[node] = node.shape(shapes)
    for holdout in run.seal.holdouts:
        _check_no_copy_is_read(run, holdout)


def _check_no_copy_is_read(run: Run, holdout: Node) -> None:
    """`check` compares paths. A link, a folder or a copy under another name takes the contents to find."""
    for source, reader in other_readers(holdout, run.plan):
        if source in run.waiting or reader in run.waiting:
            continue
        sealed = {digest for path in source.files() for digest in run.files.digests(path).values()}
        for path in reader.files():
            # Two folders may well share a boilerplate or empty document by chance.
            read = set(run.files.digests(path).values())
            if len(read & sealed) > min(len(read), len(sealed)) / 2:
                raise StudyError(reads_held_out_file(reader, path))
