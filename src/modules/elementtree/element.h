// The layouts of _elementtree, and what its files share.
#pragma once

#include "bind/bind.h"
#include "object/vector.h"

namespace imugi::elementtree {

struct Element : Object {
  static const TypeSpec spec;
  Field<> tag, text, tail;  // Null reads as None.
  Field<Dict> attributes;   // Null until there is one.
  Vector<Ref<Element>> children;
  WeakList weak_references;

  void traverse(Visitor& visit) {
    visit(tag, text, tail, attributes);
    for (Ref<Element>& child : children) visit(child);
  }
  void clear() {
    Vector<Ref<Element>> old = std::move(children);
    EdgeClearer()(tag, text, tail, attributes);
  }
  static Result<Ref<Element>> make(Thread& t, Object* tag, Ref<Dict> attributes);
  Result<void> append(Thread& t, Object& child);
};

struct TreeBuilder : Object {
  static const TypeSpec spec;
  Field<> element_factory, comment_factory, instruction_factory;
  bool inserts_comments = false, inserts_instructions = false;
  Field<> root;
  Vector<Ref<>> open;  // The elements that have begun and not ended.
  // Text goes into the latest node: into its tail if it has ended.
  Field<> latest;
  bool latest_has_ended = false;
  Field<List> pieces;

  void traverse(Visitor& visit) {
    visit(element_factory, comment_factory, instruction_factory, root, latest, pieces);
    for (Ref<>& element : open) visit(element);
  }
  void clear() {
    Vector<Ref<>> old = std::move(open);
    EdgeClearer()(element_factory, comment_factory, instruction_factory, root, latest, pieces);
  }
};
// These are its methods, but for start(), which here takes over a dict that may be null.
Result<Ref<>> start_element(Thread& t, TreeBuilder& self, Object& tag, Ref<Dict> attributes);
Result<Ref<>> end_element(Thread& t, TreeBuilder& self, Object& tag);
Result<void> add_text(Thread& t, TreeBuilder& self, Object& text);

extern const TypeSpec kXmlParserSpec;

struct Shared {
  Ref<Type> parse_error;
  Ref<> comment_factory, instruction_factory;
};

Result<Ref<>> iterate_elements(Thread& t, Element& self, Object& tag);
Result<Ref<>> iterate_text(Thread& t, Element& self);
Result<Ref<>> find_element(Thread& t, Element& self, Object& path, Object& namespaces);
Result<Ref<>> find_text(Thread& t, Element& self, Object& path, Object& fallback, Object& namespaces);
Result<Ref<>> find_all(Thread& t, Element& self, Object& path, Object& namespaces);
Result<Ref<>> find_each(Thread& t, Element& self, Object& path, Object& namespaces);

}  // namespace imugi::elementtree
