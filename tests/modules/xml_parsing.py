from xml.dom import minidom
from xml.etree import ElementTree
from xml.parsers import expat

DOCUMENT = """<!DOCTYPE a [<!ENTITY who "한글"><!ELEMENT a (b|c)*>]>
<a xmlns:n="urn:n"><n:b k="v">hi &who;</n:b><!-- note --><?do it?><![CDATA[<raw>]]></a>"""
print(ElementTree.tostring(ElementTree.fromstring(DOCUMENT), encoding="unicode"))
print(minidom.parseString(DOCUMENT).documentElement.toxml())
print(ElementTree.fromstring(b'<?xml version="1.0" encoding="cp1252"?><a>\x80</a>').text)

parser = expat.ParserCreate()
parser.ElementDeclHandler = print
parser.CommentHandler = lambda text: 1 / 0
for action in lambda: parser.Parse(DOCUMENT, True), lambda: ElementTree.fromstring("<a><b></a>"):
    try:
        action()
    except Exception as error:
        print(type(error).__name__, error)
