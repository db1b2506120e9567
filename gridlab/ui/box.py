"""Rectangles in layout units, and cutting them up."""

from typing import NamedTuple

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, point: Point) -> bool:
        return self.x <= point[0] < self.right and self.y <= point[1] < self.bottom

    def inset(self, across: float, down: float | None = None) -> "Box":
        down = across if down is None else down
        return Box(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)

    def centred(self, width: float, height: float) -> "Box":
        return self.inset((self.width - width) / 2, (self.height - height) / 2)

    def moved(self, across: float, down: float) -> "Box":
        return Box(self.x + across, self.y + down, self.width, self.height)

    def within(self, outer: "Box") -> "Box":
        """Moved as little as needed to lie inside another."""
        x, y = min(self.x, outer.right - self.width), min(self.y, outer.bottom - self.height)
        return Box(max(x, outer.x), max(y, outer.y), self.width, self.height)

    # Each cut gives the piece, and then the rest.

    def cut_left(self, width: float, gap: float = 0) -> tuple["Box", "Box"]:
        x, y, whole, height = self
        return Box(x, y, width, height), Box(x + width + gap, y, whole - width - gap, height)

    def cut_right(self, width: float, gap: float = 0) -> tuple["Box", "Box"]:
        return self.cut_left(self.width - width - gap, gap)[::-1]

    def cut_top(self, height: float, gap: float = 0) -> tuple["Box", "Box"]:
        x, y, width, whole = self
        return Box(x, y, width, height), Box(x, y + height + gap, width, whole - height - gap)

    def cut_bottom(self, height: float, gap: float = 0) -> tuple["Box", "Box"]:
        return self.cut_top(self.height - height - gap, gap)[::-1]

    def columns(self, count: int, gap: float = 0) -> list["Box"]:
        width = (self.width + gap) / count - gap
        return [Box(self.x + index * (width + gap), self.y, width, self.height) for index in range(count)]

    def rows(self, count: int, gap: float = 0) -> list["Box"]:
        return self.lines(count, (self.height + gap) / count - gap, gap)

    def lines(self, count: int, height: float, gap: float = 0) -> list["Box"]:
        """Rows of a fixed height, from the top."""
        return [Box(self.x, self.y + index * (height + gap), self.width, height) for index in range(count)]


def square(centre: Point, side: float) -> Box:
    return Box(centre[0] - side / 2, centre[1] - side / 2, side, side)
