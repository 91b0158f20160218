"""Allocation and recursion: a self-balancing tree whose updates copy their path."""

from typing import Optional


class Node:
    def __init__(self, left: "Tree", key: int, right: "Tree") -> None:
        self.left = left
        self.key = key
        self.right = right
        self.height: int = max(height(left), height(right)) + 1


Tree = Optional[Node]


def height(tree: Tree) -> int:
    return tree.height if tree else 0


def balanced(left: Tree, key: int, right: Tree) -> Node:
    if left and left.height > height(right) + 1:
        if left.right and left.right.height > height(left.left):
            middle = left.right
            return Node(Node(left.left, left.key, middle.left), middle.key, Node(middle.right, key, right))
        return Node(left.left, left.key, Node(left.right, key, right))
    if right and right.height > height(left) + 1:
        if right.left and right.left.height > height(right.right):
            middle = right.left
            return Node(Node(left, key, middle.left), middle.key, Node(middle.right, right.key, right.right))
        return Node(Node(left, key, right.left), right.key, right.right)
    return Node(left, key, right)


def insert(tree: Tree, key: int) -> Node:
    if tree is None:
        return Node(None, key, None)
    if key < tree.key:
        return balanced(insert(tree.left, key), tree.key, tree.right)
    return balanced(tree.left, tree.key, insert(tree.right, key))


def total(tree: Tree) -> int:
    return total(tree.left) + tree.key + total(tree.right) if tree else 0


def main() -> None:
    root: Tree = None
    for n in range(40_000):
        root = insert(root, n * 7919 % 100_003)
    print(height(root), total(root))


main()
