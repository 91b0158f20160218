// Walking a tree, and finding children. A path that is more than a tag goes to xml.etree.ElementPath.
#include "modules/elementtree/element.h"
#include "types/sequence.h"

namespace imugi::elementtree {
namespace {

Result<bool> has_tag(Thread& t, Element& element, Object& tag) {
  return item_equals(t, element.tag ? *element.tag : *t.singletons.none, tag);
}

// --- Walking, in document order ---

struct Walk : Object {
  static const TypeSpec spec;
  struct Place {
    Ref<Element> parent;
    Size next_child;
  };
  Field<Element> root;  // Until it is entered.
  Field<> tag;          // Null for any.
  Vector<Place> path;
  bool gives_text = false;

  void traverse(Visitor& visit) {
    visit(root, tag);
    for (Place& place : path) visit(place.parent);
  }
  void clear() {
    Vector<Place> old = std::move(path);
    EdgeClearer()(root, tag);
  }
};

Maybe walk_on(Thread& t, Walk& self) {
  while (self.root || !self.path.empty()) {
    TRY(t.charge());
    Ref<Element> entered = self.root.take();
    Ref<> text;
    if (!entered && !self.path.empty()) {
      Walk::Place& place = self.path.back();
      if (place.next_child < place.parent->children.size()) {
        entered = retain(place.parent->children[place.next_child++]);
      } else if (Walk::Place left = self.path.pop(); self.gives_text && !self.path.empty()) {
        text = retain(left.parent->tail);
      }
    }
    if (entered) {
      TRY(self.path.push(t, {retain(entered), 0}));
      if (self.gives_text) {
        text = retain(entered->text);
      } else if (!self.tag || TRY(has_tag(t, *entered, *self.tag))) {
        return entered;
      }
    }
    if (text && TRY(is_true(t, *text))) return text;
  }
  return nullptr;
}

constinit const TypeSpec Walk::spec = {
    .name = "_elementtree._element_iterator",
    .layout = layout_of<Walk>(),
    .slots =
        [](Slots& s) {
          s.iter = return_self;
          s.next = slot<walk_on>;
        },
};

// --- Finding ---

template <class Char>
bool spells_plain_tag(const Char* text, Size size) {
  if (size >= 3 && text[0] == '{' && (text[1] == '}' || (text[1] == '*' && text[2] == '}'))) return false;
  bool is_in_namespace = false;
  for (Size i = 0; i < size; ++i) {
    char32_t c = text[i];
    if (c == '{' || c == '}') is_in_namespace = c == '{';
    if (!is_in_namespace && (c == '/' || c == '*' || c == '[' || c == '@' || c == '.')) return false;
  }
  return true;
}

bool is_plain_tag(Thread& t, Object& path, Object& namespaces) {
  if (!t.is_none(namespaces)) return false;
  if (Str* text = cast_if<Str>(path))
    return text->with_characters([&](auto* characters) { return spells_plain_tag(characters, text->size); });
  return is<Bytes>(path) && spells_plain_tag(+path.as<Bytes>().data, path.as<Bytes>().size);
}

Result<Ref<>> path_module(Thread& t) {
  struct PathModule {
    Ref<> module;
  };
  Ref<>& module = t.state<PathModule>().module;
  if (!module) module = TRY(import_module(t, "xml.etree.ElementPath"));
  return retain(module);
}

// The next child with this tag from `position` on, or null.
Result<Ref<Element>> next_with_tag(Thread& t, Element& self, Object& tag, Size& position) {
  while (position < self.children.size()) {
    Ref<Element> child = retain(self.children[position++]);
    if (TRY(has_tag(t, *child, tag))) return child;
  }
  return nullptr;
}

}  // namespace

Result<Ref<>> iterate_elements(Thread& t, Element& self, Object& tag) {
  Ref<Walk> walk = TRY(allocate<Walk>(t));
  walk->root = retain(self);
  if (!t.is_none(tag) && !(is<Str>(tag) && tag.as<Str>().equals("*"))) walk->tag = retain(tag);
  return walk;
}

Result<Ref<>> iterate_text(Thread& t, Element& self) {
  Ref<Walk> walk = TRY(allocate<Walk>(t));
  walk->root = retain(self);
  walk->gives_text = true;
  return walk;
}

Result<Ref<>> find_element(Thread& t, Element& self, Object& path, Object& namespaces) {
  if (!is_plain_tag(t, path, namespaces)) return call_method(t, *TRY(path_module(t)), "find", self, path, namespaces);
  Size position = 0;
  return to_object(t, next_with_tag(t, self, path, position));
}

Result<Ref<>> find_text(Thread& t, Element& self, Object& path, Object& fallback, Object& namespaces) {
  if (!is_plain_tag(t, path, namespaces))
    return call_method(t, *TRY(path_module(t)), "findtext", self, path, fallback, namespaces);
  Size position = 0;
  Ref<Element> found = TRY(next_with_tag(t, self, path, position));
  if (!found) return retain(fallback);
  if (!found->text || t.is_none(*found->text)) return retain(t.singletons.empty_str);
  return retain(found->text);
}

Result<Ref<>> find_all(Thread& t, Element& self, Object& path, Object& namespaces) {
  if (!is_plain_tag(t, path, namespaces))
    return call_method(t, *TRY(path_module(t)), "findall", self, path, namespaces);
  Ref<List> all = TRY(List::make(t));
  for (Size position = 0; Ref<Element> found = TRY(next_with_tag(t, self, path, position));)
    TRY(all->append(t, retain(found)));
  return all;
}

Result<Ref<>> find_each(Thread& t, Element& self, Object& path, Object& namespaces) {
  return call_method(t, *TRY(path_module(t)), "iterfind", self, path, namespaces);
}

}  // namespace imugi::elementtree
