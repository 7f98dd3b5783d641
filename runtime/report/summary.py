"""The summary that a run prints."""

from ..runner import Completed


def print_summary(completed: Completed) -> None:
    if completed.standing.sealed and completed.run.seal:
        print("This is a draft. `textspec register` or `--unblind` opens what is sealed.")
    for result in completed.findings.results:
        for note in result.notes:
            print(result.step, note.text)
    for result, figure in completed.findings.figures():
        print(result.cell.label, result.step, figure.sample, figure.group_text, figure.metric, figure.value)
