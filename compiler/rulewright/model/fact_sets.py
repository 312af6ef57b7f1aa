"""Sets of facts as the bits of an integer.

Each item has the set of all the facts that it reads, through its calls too. Along a chain of rules, ordinary sets would
take memory that grows with the square of its length.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet


class FactSet(AbstractSet[str]):
    """Immutable. The sets that are made from one empty set, by `with_names`, share a numbering and combine quickly."""

    __slots__ = ("_bits", "_names", "_numbers")

    def __init__(self, names: list[str], numbers: dict[str, int], bits: int = 0) -> None:
        self._names, self._numbers, self._bits = names, numbers, bits

    @staticmethod
    def empty() -> FactSet:
        return FactSet([], {})

    def with_names(self, names: Iterable[str]) -> FactSet:
        bits = self._bits
        for name in names:
            if name not in self._numbers:
                self._numbers[name] = len(self._names)
                self._names.append(name)
            bits |= 1 << self._numbers[name]
        return self._with_bits(bits)

    def joined(self, other: FactSet) -> FactSet:
        return self._with_bits(self._bits | other._bits)

    def __sub__(self, other: AbstractSet[object]) -> FactSet:
        return self._with_bits(self._bits & ~sum(1 << self._numbers[str(name)] for name in other if name in self))

    def __contains__(self, name: object) -> bool:
        return name in self._numbers and bool(self._bits >> self._numbers[str(name)] & 1)

    def __iter__(self) -> Iterator[str]:
        return (name for name, bit in zip(self._names, reversed(f"{self._bits:b}"), strict=False) if bit == "1")

    def __len__(self) -> int:
        return self._bits.bit_count()

    @classmethod
    def _from_iterable(cls, names: Iterable[str]) -> set[str]:  # type: ignore[override]
        """The operators of the base class give ordinary sets."""
        return set(names)

    def _with_bits(self, bits: int) -> FactSet:
        return self if bits == self._bits else FactSet(self._names, self._numbers, bits)
