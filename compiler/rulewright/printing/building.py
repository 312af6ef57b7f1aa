"""Builds documents from a checked rule set: the whole reference, a sheet, a deck of cards, or only the house rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rulewright import model
from rulewright.diagnostics import whole_file
from rulewright.model import identity
from rulewright.printing.document import Block, Card, Deck, Document, Entry, Mark, Paragraph, Section, Setup, Table
from rulewright.printing.entries import Writer
from rulewright.printing.flowcharts import on_one_page
from rulewright.printing.house import Marker, game_of, only_changes
from rulewright.printing.known import known_values
from rulewright.printing.tables import DASH, as_grid, with_chances
from rulewright.source import Layer, Span
from rulewright.wording import Phrase, title_of, words

_MOST_IN_ONE_COLUMN = 12  # A handout with no more entries than this would leave a second column empty.
_LONGEST_FIELD = 40  # On a card, a column with a longer cell is set as prose.


def default(rules: model.RuleSet) -> Document:
    """The first sheet, or the whole reference if there is none."""
    first = next(iter(rules.sheets.values()), None)
    return sheet(rules, first) if first else reference(rules)


def reference(rules: model.RuleSet) -> Document:
    """Everything, in source order under its section."""
    press = Press(rules, rules.contents)
    return press.document(rules.title, press.whole(), Setup())


def sheet(rules: model.RuleSet, chosen: model.Sheet) -> Document:
    """A `sheet`, closed by whatever else has been added or changed by variants that came after it."""
    parts = [part for section in chosen.sections for part in section.parts]
    shown = {identity(part.subject) for part in parts if part.kind == "item"}
    author = rules.layer_of(chosen.span)
    is_inherited = any(layer not in author.sees for layer in rules.layers)
    others = [found for found in rules.contents if is_inherited and identity(found) not in shown]
    later = [found for found in others if not isinstance(found, model.Section) and _is_later(rules, found, author)]
    notes = [chosen.note, *(section.note for section in chosen.sections)]
    press = Press(rules, [*(part.subject for part in parts), *later], notes, on_sheet=True)
    sections = [Section("", (), notes=press.writer.notes(chosen.note))]
    for section in chosen.sections:
        entries = tuple(map(press.part, section.parts))
        sections.append(Section(section.title, entries, notes=press.writer.notes(section.note)))
    if any(part.kind != "cards" for part in parts):
        sections.append(Section("House rules", tuple(filter(None, map(only_changes, map(press.entry, later))))))
    columns = chosen.columns or (3 if chosen.landscape else 2)
    setup = Setup(chosen.paper or "a4", chosen.landscape, columns, chosen.pages, may_run_over=is_inherited)
    return replace(press.document(title_of(chosen), sections, setup), span=chosen.span)


def single(rules: model.RuleSet, part: model.SheetPart) -> Document:
    """One deck of cards or one flowchart."""
    press = Press(rules, [part.subject], on_sheet=True)
    document = press.document(title_of(part.subject), [Section("", (press.part(part),))], Setup(columns=1))
    return replace(document, span=part.subject.span)


def changes(rules: model.RuleSet) -> Document:
    """Only what the variants change in the game: the handout for players."""
    press = Press(rules, rules.contents, on_sheet=True)
    notes = [note for layer, note in rules.notes.items() if layer.is_variant]
    sections = [Section("", (), notes=tuple(found for note in notes for found in press.writer.notes(note)))]
    for section in press.whole():
        entries = tuple(filter(None, map(only_changes, section.entries)))
        sections.append(replace(section, entries=entries, notes=tuple(note for note in section.notes if note.mark)))
    kept = set(map(identity, rules.contents))
    gone = [found for found in press.game.contents if identity(found) not in kept] if press.game else []
    removals = (press.marker.removed(d, "", title_of(d)) for d in gone if not isinstance(d, model.Section))
    sections.append(Section("No longer used", (), notes=tuple(Paragraph(why, mark=mark) for why, mark in removals)))
    if not any(section.entries or section.notes for section in sections[1:]):
        sections.append(Section("", (), notes=(Paragraph(words("Nothing differs from the game itself.")),)))
    is_brief = sum(len(section.entries) for section in sections) <= _MOST_IN_ONE_COLUMN
    document = press.document(rules.title, sections, Setup(columns=1 if is_brief else 2))
    return replace(document, subtitle=f"House rules for {rules.layers[0].title}")


def _is_later(rules: model.RuleSet, declaration: model.Declaration, author: Layer) -> bool:
    """Whether a declaration has any part that `author` could not have known of."""
    removals = (removal for removal in rules.removals if removal.name == declaration.name)
    members = declaration.members if isinstance(declaration, model.Choice) else ()
    spans = [part.span for part in model.walk(declaration, *removals)] + [member.span for member in members]
    return any(rules.layer_of(span) not in author.sees for span in spans)


class Press:
    """Makes the entries of `subjects`, with house rules marked. `notes` are any others that will be printed."""

    def __init__(
        self,
        rules: model.RuleSet,
        subjects: Sequence[model.Declaration],
        notes: Iterable[model.Text | None] = (),
        on_sheet: bool = False,
    ) -> None:
        self.rules = rules
        self.game = game_of(rules)
        originals = [item for subject in subjects for item in rules.originals.get(subject.name, ())]
        known = known_values(rules, [*subjects, *originals, *notes, *rules.notes.values(), *rules.removals])
        self.writer = Writer(rules, known, on_sheet)
        self.marker = Marker(rules, known)
        wanted = set(map(identity, subjects))
        self._old = {identity(d): d for d in (self.game.contents if self.game else ()) if identity(d) in wanted}
        self._old_writer = self.game and Writer(self.game, known_values(self.game, self._old.values()), on_sheet)

    def entry(self, subject: model.Declaration) -> Entry:
        entry, usual = self._own_and_usual(subject)
        return replace(entry, blocks=(*entry.blocks, *usual))

    def _own_and_usual(self, subject: model.Declaration) -> tuple[Entry, tuple[Block, ...]]:
        usual = tuple(self._usual(subject))
        return self._compared(subject, None if usual else self._old.get(identity(subject))), usual

    def _usual(self, subject: model.Declaration) -> Iterator[Block]:
        """What a replacement reads as `original`, and so is still needed. A formula is written out where it is read."""
        originals = self.rules.originals.get(subject.name, []) if isinstance(subject, model.Callable) else []
        for item in (item for item in reversed(originals) if not isinstance(item, model.Formula)):
            # One that calls itself now calls "the usual" one, which would be taken for a difference.
            is_alike = not self.rules.variant_of(item.span) and self.rules.usage.of_item(item.key).cycle is None
            entry = self._compared(item, self._old.get(identity(item)) if is_alike else None)
            yield Paragraph(words(f"Usual {entry.title}: ", entry.summary), mark=entry.mark)
            yield from entry.blocks

    def _compared(self, subject: model.Declaration, old: model.Declaration | None) -> Entry:
        entry = self.writer.entry(subject)
        if old and self._old_writer:
            entry = self.marker.marked(entry, self._old_writer.entry(old))
        elif self.rules.variant_of(subject.span):
            entry = self.marker.marked(entry, None)
        table = entry.blocks[0] if entry.blocks else None
        if isinstance(subject, model.Table) and isinstance(table, Table):
            table = as_grid(table) if subject.is_grid else table
            table = with_chances(table, subject) if subject.shows_chances and subject.dice else table
            return replace(entry, blocks=(table, *entry.blocks[1:]))
        return entry

    def part(self, part: model.SheetPart) -> Entry:
        if part.kind == "flowchart":
            own, usual = self._own_and_usual(part.subject)
            return replace(own, blocks=(on_one_page(self.writer, own), *usual))
        entry = self.entry(part.subject)
        if part.kind == "cards" and isinstance(part.subject, model.Choice):
            return replace(entry, summary=Phrase(), mark=None, blocks=(Deck(tuple(self._cards(part.subject, entry))),))
        return entry

    def whole(self) -> Iterator[Section]:
        """The sections of the reference. The first holds the opening notes, less the credit that the footer has."""
        opening = [paragraph for note in self.rules.notes.values() for paragraph in self.writer.notes(note)]
        section = Section("", (), notes=tuple(opening[bool(self._credit()) :]))
        entries: list[Entry] = []
        is_game = True
        for subject in self.rules.contents:
            is_added = bool(self.rules.variant_of(subject.span)) and identity(subject) not in self._old
            starts_house_rules = is_game and is_added and not self._is_among_the_game(subject)
            if isinstance(subject, model.Section) or starts_house_rules:
                yield replace(section, entries=tuple(entries))
                section, entries, is_game = Section("House rules", ()), [], is_game and not starts_house_rules
            if isinstance(subject, model.Section):
                notes = tuple(replace(b, is_note=False) for b in self.entry(subject).blocks if isinstance(b, Paragraph))
                section = Section(subject.title, (), subject.page, notes)
            else:
                entries.append(self.entry(subject))
        yield replace(section, entries=tuple(entries))

    def document(self, title: str, sections: Iterable[Section], setup: Setup) -> Document:
        rules = self.rules
        game = rules.layers[0].title
        version = f"version {rules.version}" if rules.version else ""
        names = [name for name in dict.fromkeys([game, rules.title]) if name not in title]
        if len(names) == 2 and game in rules.title:
            del names[0]
        kept = tuple(section for section in sections if section.entries or section.notes)
        files = tuple(Span(source, 0, len(source.text)) for layer in rules.layers for source in layer.sources)
        place = whole_file(files[0].source.name if files else rules.name)
        return Document(title, " · ".join(filter(None, [*names, version])), self._credit(), kept, setup, place, files)

    def _credit(self) -> Phrase:
        opening = self.writer.notes(self.rules.notes.get(self.rules.layers[0]))
        return opening[0].text if opening else Phrase()

    def _is_among_the_game(self, subject: model.Declaration) -> bool:
        """Whether some of the game's own declarations print after this one."""
        contents = self.rules.contents
        after = contents[next(index for index, found in enumerate(contents) if found is subject) :]
        return any(not self.rules.variant_of(found.span) for found in after)

    def _cards(self, choice: model.Choice, entry: Entry) -> Iterator[Card]:
        table = next((block for block in entry.blocks if isinstance(block, Table)), None)
        if table is None:
            for member in choice.members:
                variant = self.rules.variant_of(member.span)
                yield Card(
                    str(words(member.spelling).capitalized()), (), (), Mark(variant, "added") if variant else None
                )
            return
        is_prose = [
            column.type.kind == "text" and max(len(str(row.cells[index])) for row in table.rows) > _LONGEST_FIELD
            for index, column in enumerate(choice.columns, 1)
        ]
        for row in table.rows:
            cells = [pair for pair in zip(table.headings[1:], row.cells[1:], is_prose, strict=True) if pair[1] != DASH]
            fields = tuple((heading, cell) for heading, cell, prose in cells if not prose)
            texts = tuple((heading, cell) for heading, cell, prose in cells if prose)
            yield Card(str(row.cells[0].capitalized()), fields, texts, row.mark or entry.mark)
