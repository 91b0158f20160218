"""Docutils, turning a reStructuredText manual into HTML."""

import importlib

# Imported by name because Docutils has no type annotations.
core = importlib.import_module("docutils.core")

CHAPTER = """
Chapter {n}
===========

This chapter has *emphasis*, **strong text**, ``literals``, a footnote [#]_ and a link to `Chapter 0`_.

- A first point, which runs
  over two lines.
- A second point:

  1. with a numbered list
  2. inside it

====== =======
Option Meaning
====== =======
-v     verbose
-q     quiet
====== =======

.. note:: Read this before step {n}::

      run --step {n}

.. [#] The footnote of chapter {n}.
"""

manual = ".. contents::\n" + "".join(CHAPTER.format(n=n) for n in range(200))
html = core.publish_parts(manual, writer_name="html5")["body"]
print(len(html), html.count("<li>"))
