"""Code that a parser or an encoder runs cannot crash it. CPython 3.11 crashes on some of these."""
import _csv
import _json
import ast
import csv
import gc
import io
import json
import pickle
import pyexpat
import struct
import sys
import types
import weakref
from xml.etree import ElementTree


def error_of(kind, action):
    try:
        action()
    except kind as error:
        return str(error)
    raise AssertionError(action)


def recent_objects(kind):
    return [each for each in gc.get_objects(0) if type(each) is kind]


def node_class_renamed_by_its_constructor():
    class Node(ast.AST):
        _fields = ("a",)

        def __setattr__(self, name, value):
            Node.__name__ = "Renamed"

    Node.__name__ = "".join(["long"] * 200)
    assert error_of(TypeError, lambda: Node(1, a=2)) == "Renamed got multiple values for argument 'a'"


def refused_dialect_kept_by_its_finaliser():
    class Kept(_csv.Dialect):
        def __del__(self):
            csv.writer(file, self).writerow(["a"])

    file = io.StringIO()
    error_of(TypeError, lambda: Kept(delimiter=1))
    error_of(TypeError, lambda: Kept(quotechar=None, quoting=csv.QUOTE_ALL))
    assert file.getvalue() == "a\r\na\r\n"


def unfinished_json_scanner():
    class Context:
        def __getattr__(self, name):
            assert recent_objects(_json.make_scanner) == []

    gc.collect(0)
    assert gc.is_tracked(_json.make_scanner(Context()))


def json_keys_sought_by_a_hook():
    def forget_keys(pairs):
        for each in recent_objects(dict):
            assert each.get("shared key") != "shared key"

    assert json.loads('[{"shared key": 1}, {"shared key": 2}]', object_pairs_hook=forget_keys) == [None, None]


def pickled_path_changed_while_it_is_followed():
    class Meddler:
        def __getattr__(self, name):
            for each in recent_objects(list):
                if len(each) == 3 and each[1] == "second":
                    each[2] = 1.5
            return self if name != "third" else name

    sys.modules["meddling"] = types.SimpleNamespace(first=Meddler())
    assert pickle.loads(b"\x80\x04cmeddling\nfirst.second.third\n.") == "third"
    del sys.modules["meddling"]


def struct_cache_changed():
    struct.calcsize("<3h2q")
    for each in gc.get_objects():
        if type(each) is dict and "<3h2q" in each:
            each["<3h2q"] = 1.5
    assert struct.unpack("<3h2q", bytes(22)) == (0,) * 5


def expat_handler_removed_in_a_long_text():
    def remove(text):
        parser.DefaultHandler = None
        parser.DefaultHandler = None
        parser.DefaultHandlerExpand = None

    parser = pyexpat.ParserCreate("iso-8859-1")
    parser.DefaultHandler = remove
    assert parser.Parse(b"<!--" + b"\xe9" * 5000 + b"--><a/>", True) == 1


def handler_of_a_dying_tree_parser():
    class Parser(ElementTree.XMLParser):
        pass

    class Feeder:
        def __del__(self):
            expat.Parse("<a>")

    builder = ElementTree.TreeBuilder()
    parser = Parser(target=builder)
    [expat] = [each for each in gc.get_referents(parser) if type(each) is pyexpat.XMLParserType]
    parser.feeder = Feeder()
    del parser
    assert builder.close() is None


def dying_weak_reference_listed():
    class Reference(weakref.ref):
        pass

    class Lister:
        def __del__(self):
            seen.extend([weakref.getweakrefs(target), target.__weakref__])

    seen, target = [], type("Target", (), {})()
    reference = Reference(target)
    reference.lister = Lister()
    del reference
    assert seen == [[], None]


gc.disable()
node_class_renamed_by_its_constructor()
refused_dialect_kept_by_its_finaliser()
unfinished_json_scanner()
json_keys_sought_by_a_hook()
pickled_path_changed_while_it_is_followed()
struct_cache_changed()
expat_handler_removed_in_a_long_text()
handler_of_a_dying_tree_parser()
dying_weak_reference_listed()
gc.enable()
