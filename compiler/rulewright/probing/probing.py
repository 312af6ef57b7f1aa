"""One probe, from a rule set to its report."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack

from rulewright import model
from rulewright.base.stack import deep_recursion
from rulewright.model.usage import Part
from rulewright.play import find_target
from rulewright.probing.bench import Bench, Outcome, bench_for, parameters_of
from rulewright.probing.commands import source_words
from rulewright.probing.findings import Findings
from rulewright.probing.report import Probe, spot_at
from rulewright.probing.search import Search
from rulewright.probing.sites import Mark
from rulewright.probing.values import Values
from rulewright.probing.variants import Base
from rulewright.project import Compilation
from rulewright.runtime.graphs import components

_MOST_WORK = 24_000_000  # In the units of a bench, which stand in for time.
_FEWEST_TRIES, _TRIES_PER_SITE = 10_000, 200


def probe(
    rules: Compilation | model.RuleSet,
    name: str | None = None,
    seed: int = 0,
    tries: int | None = None,
    progress: Callable[[str], object] | None = None,
    source: Sequence[str] = (),
) -> Probe:
    """Probes every rule, table, modifier and condition, or the one named. The same arguments give the same result.

    Without `tries`, their number depends on the size of the rules. `progress` is told the news now and then. `source`
    is SOURCE and any `--with` for the commands in the report, which otherwise name the files.
    Raises CompileError for rules with mistakes, and InputError for an unknown name.
    """
    if tries is not None and tries < 1:
        raise ValueError("A probe needs at least 1 try.")
    with deep_recursion(), ExitStack() as stack:
        if isinstance(rules, Compilation):
            older, rules = rules.base.rules if rules.base else None, rules.require()
        else:
            older = rules.game()
        offered = [item for item in rules.contents if isinstance(item, model.Callable)]
        items = [find_target(rules, name).item] if name else [i for i in offered if i.span not in rules.unreached]
        used, called = _used_by(rules, items)
        # A table is a helper even if no rule calls it, since its own message says what it covers.
        helpers = set() if name else called | {item.key for item in items if isinstance(item, model.Table)}
        bench, values = stack.enter_context(bench_for(rules)), Values(rules)
        base = Base(stack.enter_context(bench_for(older)), bench, used if name else _all(rules)) if older else None
        findings = Findings(bench, values, base, helpers, source or source_words(rules))
        most_tries = tries or _FEWEST_TRIES + _TRIES_PER_SITE * len(bench.sites.nodes)
        say = progress or (lambda _: None)

        def share_spent() -> float:
            return (bench.work + (base.bench.work if base else 0)) / max(_MOST_WORK, 500 * (tries or 0))

        def tell(outcome: Outcome) -> None:
            findings.tell(outcome)
            if base:
                base.tell(outcome)
            if search.tries % 100 == 1:
                say(f"{max(share_spent(), search.tries / most_tries):.0%}, {search.tries:,} tries")

        search = Search(bench, values, items, seed, tell)
        search.run(most_tries, share_spent)
        holes = sorted(
            findings.holes(lambda done, count: say(f"simplifying failure {done + 1} of {count}")),
            key=lambda hole: (not hole.is_new, hole.file, hole.span.start, hole.message),
        )
        unreached = _unreached(bench, search, used, called - {item.key for item in items if name})
        return Probe(
            rules.title,
            seed,
            search.tries,
            holes=tuple(hole for hole in holes if not hole.parameters),
            alone=tuple(hole for hole in holes if hole.parameters),
            unreached=tuple(spot_at(m.kind, m.label, m.owner, m.node.span) for m in _outermost(unreached.values())),
            no_effect=tuple(base.idle(unreached)) if base else (),
            base=older.title if older else None,
        )


def _all(rules: model.RuleSet) -> set[str]:
    return {*rules.items, *rules.facts}


def _used_by(rules: model.RuleSet, items: Sequence[model.Callable]) -> tuple[set[str], set[str]]:
    """The items and facts that some items lead to, with themselves; and those that are used from outside themselves."""
    usage = rules.usage
    starts = [Part("item", item.key) for item in items]
    groups = list(components(starts, lambda part: [used for used, _ in usage[part].uses]))
    called = {p.name for group in groups for part in group for p, _ in usage[part].uses if p not in group}
    return {part.name for group in groups for part in group}, called


def _unreached(bench: Bench, search: Search, used: Collection[str], called: Collection[str]) -> dict[int, Mark]:
    """Any row can be looked up by hand, so those of a table that the rules call count only when they do."""
    marks = bench.sites.marks

    def counts(item: model.Callable, mark: Mark) -> bool:
        return not (mark.kind == "row" and mark.owner is item and item.key in called and parameters_of(item))

    reached = {site for item, site in search.seen() if site in marks and counts(item, marks[site])}
    # What a variant has replaced is rightly cut off from the cases that it now answers itself.
    return {
        site: mark
        for site, mark in marks.items()
        if site not in reached and mark.owner.name in used and not getattr(mark.owner, "is_original", False)
    }


def _outermost(marks: Collection[Mark]) -> list[Mark]:
    """In the order written, without those that lie inside another."""
    inner = {id(node) for mark in marks for node in model.walk(*model.parts(mark.node))}
    kept = (mark for mark in marks if id(mark.node) not in inner)
    return sorted(kept, key=lambda mark: (mark.node.span.source.name, mark.node.span.start))
