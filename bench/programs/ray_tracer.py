"""Small objects and operator methods: shiny spheres under one light."""

import math
from typing import Optional


class Vector:
    __slots__ = ("x", "y", "z")

    def __init__(self, x: float, y: float, z: float) -> None:
        self.x, self.y, self.z = x, y, z

    def __add__(self, other: "Vector") -> "Vector":
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vector":
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other: "Vector") -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    @property
    def unit(self) -> "Vector":
        return self * (1 / math.sqrt(self.dot(self)))


class Sphere:
    def __init__(self, centre: Vector, radius: float) -> None:
        self.centre = centre
        self.radius = radius

    def distance(self, origin: Vector, direction: Vector) -> Optional[float]:
        offset = self.centre - origin
        along = offset.dot(direction)
        inside = self.radius * self.radius - offset.dot(offset) + along * along
        return along - math.sqrt(inside) if inside > 0 and along > 0 else None


SCENE = [Sphere(Vector(n - 2.0, n % 2 - 0.5, 4.0 + n % 3), 0.7) for n in range(5)] + [Sphere(Vector(0, -101, 4), 100)]
LIGHT = Vector(1, 2, -1).unit


def brightness(origin: Vector, direction: Vector, bounces: int) -> float:
    nearest, hit = math.inf, None
    for sphere in SCENE:
        distance = sphere.distance(origin, direction)
        if distance is not None and distance < nearest:
            nearest, hit = distance, sphere
    if hit is None:
        return 0.1
    point = origin + direction * nearest
    normal = (point - hit.centre).unit
    shade = max(normal.dot(LIGHT), 0.0)
    if bounces:
        shade += 0.5 * brightness(point, direction - normal * (2 * direction.dot(normal)), bounces - 1)
    return shade


SIZE = 220


def main() -> None:
    print(round(sum(brightness(Vector(0, 0, 0), Vector(x / SIZE - 0.5, 0.5 - y / SIZE, 0.8).unit, 3)
                    for y in range(SIZE) for x in range(SIZE)), 6))


main()
