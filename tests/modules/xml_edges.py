"""Errors of a parser's target, tags that are bytes, and cycles through the parser of an external entity."""
import gc
import pyexpat
import weakref
from xml.etree import ElementTree


def type_of_error(action, *arguments):
    try:
        action(*arguments)
    except Exception as error:
        return type(error)


class NestedParsing:
    def end(self, tag):
        pyexpat.ParserCreate().Parse("<", True)


assert type_of_error(ElementTree.XMLParser(target=NestedParsing()).feed, "<a/>") is pyexpat.ExpatError
assert type_of_error(ElementTree.XMLParser(target=NestedParsing()).feed, "<a></b>") is ElementTree.ParseError
assert type_of_error(pyexpat.ParserCreate, "utf-8\0") is ValueError

root = ElementTree.Element("root")
child = ElementTree.SubElement(root, b"child")
assert root.find(b"child") is child and root.findall(b"other") == []

target = NestedParsing()
parent = pyexpat.ParserCreate()
target.child = parent.ExternalEntityParserCreate(None)
parent.EndElementHandler = target.end
reference = weakref.ref(target)
del target, parent
gc.collect()
assert reference() is None
