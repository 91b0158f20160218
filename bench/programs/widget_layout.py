"""An object graph with polymorphic calls: laying out and hit-testing a tree of widgets."""

from collections.abc import Iterable


class Widget:
    margin = 1

    def __init__(self, name: str, *, visible: bool = True) -> None:
        self.name = name
        self.visible = visible
        self.parent: Widget | None = None
        self.x = self.y = self.width = self.height = 0

    def measure(self, limit: int) -> None:
        self.width += 2 * self.margin
        self.height += 2 * self.margin

    def place(self, x: int, y: int) -> None:
        self.x = x
        self.y = y

    def find(self, x: int, y: int) -> "Widget | None":
        if self.visible and self.x <= x < self.x + self.width and self.y <= y < self.y + self.height:
            return self
        return None

    def depth(self) -> int:
        return 0 if self.parent is None else self.parent.depth() + 1


class Label(Widget):
    def __init__(self, name: str, text: str, visible: bool = True) -> None:
        super().__init__(name, visible=visible)
        self.text = text

    def measure(self, limit: int) -> None:
        self.width = min(len(self.text), limit)
        self.height = 1 + len(self.text) // limit
        super().measure(limit)


class Button(Label):
    margin = 2


class Spacer(Widget):
    def measure(self, limit: int) -> None:
        self.width, self.height = limit // 16, 1


class Box(Widget):
    def __init__(self, name: str, children: Iterable[Widget]) -> None:
        super().__init__(name)
        self.children = list(children)
        for child in self.children:
            child.parent = self

    def find(self, x: int, y: int) -> Widget | None:
        if super().find(x, y) is None:
            return None
        for child in self.children:
            found = child.find(x, y)
            if found is not None:
                return found
        return self


class Row(Box):
    def measure(self, limit: int) -> None:
        self.width = self.height = 0
        for child in self.children:
            child.measure(max(4, limit // len(self.children)))
            self.width += child.width
            if child.height > self.height:
                self.height = child.height
        super().measure(limit)

    def place(self, x: int, y: int) -> None:
        super().place(x, y)
        for child in self.children:
            child.place(x + self.margin, y + self.margin)
            x += child.width


class Column(Box):
    def measure(self, limit: int) -> None:
        for child in self.children:
            child.measure(limit)
        self.width = max(child.width for child in self.children)
        self.height = sum(child.height for child in self.children)
        super().measure(limit)

    def place(self, x: int, y: int) -> None:
        super().place(x, y)
        for child in self.children:
            child.place(x + self.margin, y + self.margin)
            y += child.height


def build(level: int, seed: int) -> Widget:
    if level == 0:
        if seed % 5 == 0:
            return Spacer("gap")
        kind = Button if seed % 3 == 0 else Label
        return kind(f"item{seed}", "word " * (seed % 7 + 1), visible=seed % 11 != 0)
    box = Row if level % 2 else Column
    return box(f"box{seed}", (build(level - 1, seed * 4 + i) for i in range(4)))


def main() -> None:
    total = 0
    for page in range(70):
        root = build(5, page)
        for limit in range(200, 1000, 100):
            root.measure(limit)
            root.place(0, 0)
            for step in range(300):
                hit = root.find(step * 37 % root.width, step * 11 % root.height)
                if hit is not None:
                    total += hit.depth()
    print(total)


main()
