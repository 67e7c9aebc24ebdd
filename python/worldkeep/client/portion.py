"""Which sections and parts of a column are asked for."""
from typing import Any, Sequence

from worldkeep.proto import worldkeep_pb2 as api

PARTS = [name.removeprefix("PART_").lower() for name in api.Portion.Part.keys()[1:]]
OF_SECTIONS = {"sections", "blocks", "fluids", "light", "ticking"}


class Portion:
    def __init__(self, sections: range | None = None, parts: Sequence[str] | None = None) -> None:
        if sections is not None and (not isinstance(sections, range) or sections.step != 1):
            raise ValueError(f"sections: give a range without a step, not {sections!r}")
        if parts is not None and (not parts or any(each not in PARTS for each in parts)):
            raise ValueError(f"parts: give a list of some of {PARTS}, not {parts!r}")
        self._sections = sections
        self._parts = set(parts or PARTS)
        if self._parts & OF_SECTIONS:
            self._parts.add("sections")
        self.message: Any = api.Portion(parts=[f"PART_{each.upper()}" for each in parts or ()])
        if sections is not None:
            self.message.min_section, self.message.max_section = sections.start, sections.stop - 1

    def require(self, part: str, y: int | None = None) -> None:
        """What was not loaded must not pass for air, or writing it back would erase it."""
        if part not in self._parts:
            raise ValueError(f'the column was loaded without the part "{part}"')
        if y is not None and self._sections is not None and y not in self._sections:
            raise ValueError(f"the column was loaded without section {y}")
