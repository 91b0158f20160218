"""Floats in attributes: bodies that attract each other."""

import math


class Body:
    def __init__(self, mass: float, radius: float, angle: float) -> None:
        self.mass = mass
        self.x, self.y = radius * math.cos(angle), radius * math.sin(angle)
        speed = 1 / math.sqrt(radius) if radius else 0.0
        self.vx, self.vy = -speed * math.sin(angle), speed * math.cos(angle)


def advance(bodies: list[Body], step: float) -> None:
    for index, a in enumerate(bodies):
        for b in bodies[index + 1:]:
            dx, dy = b.x - a.x, b.y - a.y
            squared = dx * dx + dy * dy
            pull = step / (squared * math.sqrt(squared))
            a.vx += dx * b.mass * pull
            a.vy += dy * b.mass * pull
            b.vx -= dx * a.mass * pull
            b.vy -= dy * a.mass * pull
    for body in bodies:
        body.x += body.vx * step
        body.y += body.vy * step


def main() -> None:
    system = [Body(1.0, 0.0, 0.0)] + [Body(1e-4 * n, n * 1.3, n * 2.1) for n in range(1, 8)]
    for _ in range(40_000):
        advance(system, 0.002)
    print([round(body.x, 9) for body in system])


main()
