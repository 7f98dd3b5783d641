"""A regression on a machine's labels, corrected with people's labels for a random sample of the rows."""

import math
from dataclasses import replace

import numpy as np

from ...dsl.diagnostics import listing
from ..arrays import Floats, Mask
from ..errors import DataError
from ..outcome import Note
from .coefficients import Coefficient, Regression
from .corrected_moments import CorrectedMoment, Solution
from .estimator import Design, Fit, fit, independent_columns, triangle_of
from .families import Family
from .fixed_effects import absorb, absorbed_parameters
from .inference import dependence_notes, freedom_for, sandwich
from .model_matrix import numbers
from .moments import CorrectedMoments
from .sample import Labels, Sample
from .variance import Dependence, small_sample

FEWEST_LABELS = 10
FEWEST_LABELS_A_COEFFICIENT = 5
# Fewer errors than this can't be estimated, and an interval that relied on them would be too short.
FEWEST_DISAGREEMENTS = 10

# In standard deviations. A random draw goes past it once in 15,000.
_LARGEST_CHANCE_SURPLUS = 4
_AMONG_LABELLED = " among the labelled rows"


def correct(sample: Sample, family: Family, labels: Labels, notes: list[Note]) -> Regression:
    assert sample.human is not None
    labelled = labels.labelled[sample.rows]
    probability = _probabilities(labels, sample.rows)
    human = replace(sample.human, weights=sample.human.weights / probability[labelled])
    _require_labels(len(human.outcome), 1)
    dependence = replace(sample.dependence, kind="hetero") if sample.dependence.kind == "iid" else sample.dependence
    dependence.take(labelled).require_enough_groups(_AMONG_LABELLED)
    disagreements = int(_disagree(sample.design.take(labelled), human).sum())

    moment = _moment(sample.design, human, labelled, probability, family)
    _require_labels_as_drawn(labelled, probability, dependence)
    pilot = _fit_labelled(moment.human, family)
    names = [name for name in pilot.names if name in sample.design.names]
    if labels.power is not None:
        powers = np.full(len(names), labels.power)
    elif disagreements < FEWEST_DISAGREEMENTS:
        powers = np.zeros(len(names))
    else:
        powers = moment.best_powers(pilot.coefficients, dependence)[: len(names)]
    solutions: dict[float, Solution] = {}
    naive, alone = _estimates(sample.design, family), _estimates(human, family)

    coefficients, influence, information = [], [], []
    for position, name in enumerate(names):
        power = _solve(moment, pilot, float(powers[position]), labels.power is None, solutions)
        solution = solutions[power]
        factor, freedom = _small_sample(sample.design, moment, dependence, power)
        # The repair of a variance clustered several ways needs all the coefficients together.
        variance = factor * sandwich(solution.influence, dependence, pilot.names, notes)[position]
        own = (float(solution.coefficients[position]), math.sqrt(variance), freedom_for(family, freedom))
        coefficients.append(Coefficient(name, *own, naive.get(name, math.nan), alone.get(name, math.nan), power))
        influence.append(solution.influence[:, position])
        information.append(solution.information[:, position])

    notes += [_summary(labelled, disagreements, labels.power)]
    notes += dependence_notes(dependence.take(labelled), _AMONG_LABELLED)
    if sample.dependence.kind == "iid":
        notes.append(Note('Labelled and unlabelled rows never have one variance, so `vcov` is "hetero" here.'))
    moments = None
    if family.name == "gaussian":
        directions = np.zeros((len(labelled), len(pilot.names) if dependence.groupings else 0))
        directions[labelled] = pilot.weighted_directions[:, : directions.shape[1]]
        moments = CorrectedMoments(
            sample.row_ids, dependence, directions, *map(np.column_stack, (influence, information))
        )
    r2 = math.nan if sample.design.effects else pilot.r2
    return Regression(tuple(coefficients), len(labelled), r2, labels=len(human.outcome), moments=moments)


def _probabilities(labels: Labels, rows: Mask) -> Floats:
    hint = "it is each row's chance of being drawn for labelling, as `coding_sample()` gives it, also where it was not"
    if not labels.probability.dtype.is_numeric():
        raise DataError("`label_prob` must be numbers in (0, 1]", hint)
    probability, labelled = numbers(labels.probability)[rows], labels.labelled[rows]
    if (outside := ~((probability > 0) & (probability <= 1))).any():
        first = f"{probability[outside][0]:g}".replace("nan", "NA")
        evidence = f"{outside.sum():,} rows are outside, the first with {first}"
        raise DataError("`label_prob` must be in (0, 1] in every row", hint, evidence)
    if certain := ((probability == 1) & ~labelled).sum():
        raise DataError("`label_prob` is 1 in rows that have no human label", hint, f"in {certain:,} rows")
    return probability


def _require_labels_as_drawn(labelled: Mask, probability: Floats, dependence: Dependence) -> None:
    """The machine's errors cancel only if `label_prob` is right. Whole clusters may have been drawn together."""
    surplus = labelled - probability
    spread = math.sqrt(probability @ (1 - probability))
    for grouping in dependence.groupings:
        spread = max(spread, float(np.linalg.norm(grouping.sums((surplus - surplus.mean())[:, None]))))
    if abs(surplus.sum()) > _LARGEST_CHANCE_SURPLUS * spread + 1:
        raise DataError(
            "the number of labels contradicts `label_prob`, which would bias the correction",
            "give each row's real chance of having a label; if whole groups were drawn, cluster by them in `vcov`",
            f"it implies about {probability.sum():,.0f} labelled rows, but there are {labelled.sum():,}",
        )


def _require_labels(labels: int, coefficients: int) -> None:
    if labels < max(FEWEST_LABELS, FEWEST_LABELS_A_COEFFICIENT * coefficients):
        raise DataError(
            f"too few labels: a correction needs {FEWEST_LABELS} labelled rows, and {FEWEST_LABELS_A_COEFFICIENT} for "
            "each coefficient",
            "label more rows, or use fewer terms; in `proxy = c(human = machine)`, people's column comes first",
            f"{labels:,} of the rows that are used have a label",
        )


def _disagree(machine: Design, human: Design) -> Mask:
    return np.asarray((machine.outcome != human.outcome) | (machine.matrix != human.matrix).any(axis=1))


def _moment(machine: Design, human: Design, labelled: Mask, probability: Floats, family: Family) -> CorrectedMoment:
    """The moment, with no fixed effects left and no columns that are collinear in all the rows."""
    if machine.effects and (family.name != "gaussian" or (machine.matrix[labelled] != human.matrix).any()):
        machine, human = _effects_as_columns(machine, human, labelled)
    original = replace(machine, matrix=np.vstack([machine.matrix, human.matrix]))
    if machine.effects:
        # Regressors net of the effects sum to zero in every group, so whatever constant a group's outcomes lose,
        # the moment keeps its expectation. No group needs a label of its own.
        net = absorb(np.column_stack([machine.matrix, machine.outcome]), machine.effects, machine.weights)
        human_outcome = human.outcome - (machine.outcome - net[:, -1])[labelled]
        machine = Design(net[:, -1], net[:, :-1], machine.names, machine.weights)
        human = Design(human_outcome, net[labelled, :-1], human.names, human.weights)
    stacked = np.vstack([machine.matrix, human.matrix])
    kept, _ = independent_columns(original, np.ones(len(stacked)), triangle_of(stacked))
    _require_labels(len(human.outcome), len(kept))
    return CorrectedMoment(machine.with_columns(kept), human.with_columns(kept), labelled, probability, family)


def _effects_as_columns(machine: Design, human: Design, labelled: Mask) -> tuple[Design, Design]:
    """Each group's mean of a labelled regressor has an error, and the bias from that grows as groups² / labels."""
    groups, labels = absorbed_parameters(machine.effects), len(human.outcome)
    if groups**2 > labels:
        raise DataError(
            "too few labels for these fixed effects: with a proxy among the regressors, or a family other than "
            '"gaussian", each effect is estimated from its own labels, and noisy effects bias the coefficients',
            "use coarser fixed effects, or label more rows: it takes the square of the number of groups",
            f"there are {groups:,} groups and {labels:,} labelled rows",
        )
    names, columns = list(machine.names), []
    for effect in machine.effects:
        names += [f"{effect.name} = {key}" for key in effect.keys]
        columns.append(effect.codes[:, None] == np.arange(effect.size))
    # A regressor that the effects explain must be the one that goes, though they come after it.
    explained = np.vstack([machine.matrix, human.matrix])
    indicators = np.hstack(columns).astype(np.float64)
    both = np.hstack([np.vstack([indicators, indicators[labelled]]), explained])
    effects_first = Design(np.zeros(0), both, (*names[len(machine.names) :], *machine.names), np.zeros(0))
    kept, _ = independent_columns(effects_first, np.ones(len(both)), triangle_of(both))
    ordered = effects_first.with_columns(sorted(kept, key=lambda column: column < indicators.shape[1]))
    return (
        Design(machine.outcome, ordered.matrix[: len(labelled)], ordered.names, machine.weights),
        Design(human.outcome, ordered.matrix[len(labelled) :], ordered.names, human.weights),
    )


def _fit_labelled(human: Design, family: Family) -> Fit:
    try:
        fitted = fit(human, family)
    except DataError as error:
        raise DataError(f"among the labelled rows, {error.cause}", error.hint, error.evidence) from None
    if lost := [name for name in human.names if name not in fitted.names]:
        raise DataError(
            "too few labels: some terms vary among all the rows, but not among the labelled ones",
            "label rows of every class and group, and code the machine's labels as people's are coded",
            f"they are {listing(lost)}",
        )
    return fitted


def _solve(moment: CorrectedMoment, pilot: Fit, power: float, is_tuned: bool, solved: dict[float, Solution]) -> float:
    """Add the solution at a power to those `solved`, and give the power. Tuning falls back on the labelled rows."""
    try:
        if power not in solved:
            solved[power] = moment.solve(power, pilot.coefficients)
    except DataError:
        if not is_tuned or power == 0:
            raise
        return _solve(moment, pilot, 0.0, is_tuned, solved)
    return power


def _small_sample(design: Design, moment: CorrectedMoment, dependence: Dependence, power: float) -> tuple[float, int]:
    """The machine's errors are known from the labelled rows alone, so those give the degrees of freedom."""
    estimated, labelled = len(moment.human.names), moment.labelled
    factor, freedom = small_sample(dependence.take(labelled), int(labelled.sum()), estimated, ())
    is_absorbed = design.effects and set(moment.human.names) <= set(design.names)
    if power > 0 or is_absorbed:
        factor, _ = small_sample(dependence, len(labelled), estimated, design.effects if is_absorbed else ())
    return factor, freedom


def _estimates(design: Design, family: Family) -> dict[str, float]:
    """Coefficients that are shown for comparison. The corrected ones stand even where these can't be had."""
    try:
        fitted = fit(design, family)
    except DataError:
        return {}
    return dict(zip(fitted.names, fitted.coefficients.tolist(), strict=True))


def _summary(labelled: Mask, disagreements: int, power: float | None) -> Note:
    text = (
        f"Corrected with the labels of {labelled.sum():,} of {len(labelled):,} rows; "
        f"people and the machine disagree on {disagreements:,}."
    )
    if disagreements >= FEWEST_DISAGREEMENTS or power == 0 or labelled.all():
        return Note(text)
    if power is None:
        return Note(f"{text} So few errors can't be estimated, so the estimate rests on the labelled rows alone.")
    return Note(f'{text} With so few errors the intervals may be too short: leave `power` as "tuned".', warning=True)
