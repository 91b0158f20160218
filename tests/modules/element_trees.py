"""The native Element, TreeBuilder and XMLParser."""
import copy
import io
import pickle
import weakref
import xml.etree.ElementTree as ET

assert ET.Element is not ET._Element_Py
SOURCE = '<a xmlns:n="urn:n" n:k="1">x<b>한&amp;글</b>y<!--c--><n:b/><b id="2"><c>z</c></b></a>'
root = ET.fromstring(SOURCE)
print(root.attrib, [each.tag for each in root.iter()], list(root.itertext()))
print(root.findtext("b"), len(root.findall("b")), root.find("b[@id]/c").text, root.find("missing"))
for twin in copy.deepcopy(root), pickle.loads(pickle.dumps(root)):
    assert twin[0] is not root[0] and ET.tostring(twin) == ET.tostring(root)
root[::2] = root[2], root[0]
root.insert(-1, ET.Element("new", {"p": "q"}, r="s"))
del root[1]
print(ET.tostring(root, "unicode"))
print([event for event, _ in ET.iterparse(io.StringIO(SOURCE), ("start-ns", "comment", "end", "end-ns"))])

for broken in "<a><b></a>", '<!DOCTYPE a SYSTEM "a.dtd"><a>&unknown;</a>':
    try:
        ET.fromstring(broken)
    except ET.ParseError as error:
        print(error, error.code, error.position)

# A tree dies with its last reference, however deep it is.
assert weakref.ref(ET.fromstring("<a>" * 100000 + "</a>" * 100000))() is None
