"""The files that an editor has open, and what the compiler makes of them.

Nothing is compiled until it is asked for, and a change discards only the results that read the changed file.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rulewright import model
from rulewright.base.diagnostics import Diagnostic
from rulewright.base.source import Span
from rulewright.editor.services.navigation import Link, links_of
from rulewright.project import Compilation, Workspace, compile_rules
from rulewright.project.homes import home_of
from rulewright.project.workspace import real
from rulewright.syntax import ast


@dataclass(frozen=True, eq=False)
class Analysis:
    compilation: Compilation
    # The draft, filled out from earlier ones, so that a half-typed line does not take its rule's type away.
    known: model.RuleSet | None

    @cached_property
    def links(self) -> list[Link]:
        return links_of(self.compilation)


class Documents:
    def __init__(self) -> None:
        self.workspace = Workspace()
        self._homes: dict[Path, Path | None] = {}  # For each open file. None until it is worked out again.
        self._analyses: dict[Path, Analysis] = {}  # By home.
        self._known: dict[Path, model.RuleSet | None] = {}

    def text(self, path: Path) -> str:
        return self.workspace.unsaved[real(path)]

    def put(self, path: Path, text: str) -> None:
        self.workspace.unsaved[real(path)] = text
        self._homes[path] = None
        self.forget(path)

    def close(self, path: Path) -> None:
        self.workspace.unsaved.pop(real(path), None)
        self._homes.pop(path, None)
        self.forget(path)

    def forget(self, path: Path) -> None:
        """Discards what hung on a file that has changed, appeared or gone."""
        self._homes.update({each: None for each in self._homes if each.parent == path.parent})
        for home, analysis in list(self._analyses.items()):
            read = analysis.compilation
            # A new file can be the base that was missing, or the first file of a folder that is.
            if real(path) in read.files or read.folders & set(real(path).parents[:2]) or read.book is None:
                del self._analyses[home]

    def file(self, path: Path) -> ast.File:
        return self.workspace.parse(path)[0]

    def analysis(self, path: Path) -> Analysis:
        """Of the rule set that a file belongs to."""
        home = self._homes.get(path) or home_of(self.workspace, path)
        if path in self._homes:
            self._homes[path] = home
        if home not in self._analyses:
            compilation = compile_rules(home, workspace=self.workspace)
            self._known[home] = compilation.rules or _filled(compilation.draft, self._known.get(home))
            self._analyses[home] = Analysis(compilation, self._known[home])
        return self._analyses[home]

    def analyses(self) -> list[Analysis]:
        """One for each rule set that has an open file."""
        current = list(dict.fromkeys(map(self.analysis, self._homes)))
        self._analyses = {home: analysis for home, analysis in self._analyses.items() if analysis in current}
        self._known = {home: self._known[home] for home in self._analyses}
        return current

    def diagnostics(self) -> dict[Path, list[Diagnostic]]:
        """Every problem once, by the resolved path of its file. Each open file has an entry."""
        found: dict[Path, dict[object, Diagnostic]] = {real(path): {} for path in self._homes}
        for analysis in self.analyses():
            opened = [real(path) for path in self._homes if self.analysis(path) is analysis]
            book = analysis.compilation.book
            for problem in analysis.compilation.diagnostics:
                # A base's warnings are for whoever opens the base.
                if problem.severity == "error" or not book or problem.span.source in book.layer.sources:
                    path = analysis.compilation.paths.get(problem.span.source)
                    for place in [path] if path else opened:
                        found.setdefault(place, {})[problem.span[1:], problem.code, problem.message] = problem
        return {path: list(problems.values()) for path, problems in found.items()}


def path_of(span: Span) -> Path:
    return real(Path(span.source.name))


def _filled(draft: model.RuleSet | None, earlier: model.RuleSet | None) -> model.RuleSet | None:
    if not draft or not earlier:
        return draft or earlier
    kinds = ("facts", "items", "choices", "records")
    return replace(draft, **{kind: {**getattr(earlier, kind), **getattr(draft, kind)} for kind in kinds})  # type: ignore[arg-type]
