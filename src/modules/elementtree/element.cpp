// Element, and the module itself.
#include "modules/elementtree/element.h"

#include <algorithm>

namespace imugi::elementtree {
namespace {

Result<Element*> require_element(Thread& t, Object& object) {
  if (!is<Element>(object)) return t.raise(exc::TypeError, "expected an Element, not \"{}\"", *object.type);
  return &object.as<Element>();
}

// --- Making ---

// From the arguments `attrib` and `**extra`; null if there are none.
Result<Ref<Dict>> collect_attributes(Thread& t, const Args& args, Size position) {
  Object* given = args.count > position ? &args[position] : nullptr;
  if (given != nullptr && !is<Dict>(*given))
    return t.raise(exc::TypeError, "argument {} must be dict, not {}", position + 1, *given->type);
  Ref<Dict> extra = TRY(keywords_as_dict(t, args));
  Ref<> named = given == nullptr && extra ? TRY(extra->pop(t, t.name("attrib"))) : nullptr;
  if (named && !is<Dict>(*named)) return t.raise(exc::TypeError, "attrib must be dict, not {}", *named->type);
  if (named) given = named.get();
  if (given == nullptr) return extra;
  Ref<Dict> all = TRY(Dict::copy(t, given->as<Dict>()));
  if (extra) TRY(all->merge(t, *extra));
  return all;
}

Result<void> init_element(Thread& t, Element& self, const Args& args) {
  TRY(check_argument_count(t, "Element", args.count, 1, 2));
  if (Ref<Dict> attributes = TRY(collect_attributes(t, args, 1))) self.attributes = std::move(attributes);
  self.tag = retain(args[0]);
  EdgeClearer()(self.text, self.tail);
  return {};
}

Result<Ref<Element>> make_subelement(Thread& t, const Args& args) {
  TRY(check_argument_count(t, "SubElement", args.count, 2, 3));
  if (!is<Element>(args[0]))
    return t.raise(exc::TypeError, "SubElement() argument 1 must be xml.etree.ElementTree.Element, not {}",
                   *args[0].type);
  Ref<Element> child = TRY(Element::make(t, &args[1], TRY(collect_attributes(t, args, 2))));
  TRY(args[0].as<Element>().append(t, *child));
  return child;
}

Result<Ref<Element>> make_another(Thread& t, Element&, Object& tag, Dict& attributes) {
  return Element::make(t, &tag, TRY(Dict::copy(t, attributes)));
}

// --- Children ---

Result<Ref<List>> list_children(Thread& t, Element& self) {
  Ref<List> list = TRY(List::make(t, self.children.size()));
  for (Ref<Element>& child : self.children) list->append_reserved(retain(child));
  return list;
}

Result<void> replace_children(Thread& t, Element& self, List& list) {
  Vector<Ref<Element>> children;
  for (Object* child : list) TRY(children.push(t, retain(TRY(require_element(t, *child)))));
  self.children.swap(children);
  return {};
}

Ref<Element> take_child(Element& self, Size index) {
  std::rotate(self.children.begin() + index, self.children.begin() + index + 1, self.children.end());
  return self.children.pop();
}

Size child_count(Thread&, Element& self) { return self.children.size(); }

Result<Size> child_index(Thread& t, Element& self, Object& key, const char* complaint) {
  if (!has_index(key)) return t.raise(exc::TypeError, "element indices must be integers");
  Size index = TRY(to_size(t, key, exc::IndexError));
  if (index < 0) index += self.children.size();
  if (index < 0 || index >= self.children.size()) return t.raise(exc::IndexError, complaint);
  return index;
}

Result<Ref<>> get_children(Thread& t, Element& self, Object& key) {
  if (key.type == t.types.slice) return get_item(t, *TRY(list_children(t, self)), key);
  return retain(self.children[TRY(child_index(t, self, key, "child index out of range"))]);
}

Result<void> set_children(Thread& t, Element& self, Object& key, Object* value) {
  if (key.type == t.types.slice) {
    Ref<List> given = value != nullptr ? TRY(List::from_iterable(t, *value)) : nullptr;
    Ref<List> list = TRY(list_children(t, self));
    TRY(set_item(t, *list, key, given.get()));
    return replace_children(t, self, *list);
  }
  Size index = TRY(child_index(t, self, key, "child assignment index out of range"));
  if (value == nullptr) {
    take_child(self, index);
  } else {
    self.children[index] = retain(TRY(require_element(t, *value)));
  }
  return {};
}

Result<void> append_child(Thread& t, Element& self, Element& child) { return self.append(t, child); }

Result<void> extend_children(Thread& t, Element& self, Object& elements) {
  Ref<Tuple> all = TRY(Tuple::from_iterable(t, elements));
  for (Object* child : *all) TRY(self.append(t, *child));
  return {};
}

Result<void> insert_child(Thread& t, Element& self, Size index, Element& child) {
  Size count = self.children.size();
  index = std::clamp<Size>(index < 0 ? index + count : index, 0, count);
  TRY(self.append(t, child));
  std::rotate(self.children.begin() + index, self.children.end() - 1, self.children.end());
  return {};
}

Result<void> remove_child(Thread& t, Element& self, Element& unwanted) {
  for (Size i = 0; i < self.children.size(); ++i) {  // __eq__ may change the children.
    if (!TRY(same_or_equal(t, *retain(self.children[i]), unwanted))) continue;
    if (i < self.children.size()) take_child(self, i);
    return {};
  }
  return t.raise(exc::ValueError, "list.remove(x): x not in list");
}

void clear_element(Thread&, Element& self) {
  Vector<Ref<Element>> old = std::move(self.children);
  EdgeClearer()(self.attributes, self.text, self.tail);
}

// --- Attributes ---

Result<Ref<Dict>> attributes_of(Thread& t, Element& self) {
  if (!self.attributes) self.attributes = TRY(Dict::make(t));
  return retain(self.attributes);
}

Failure refuse_deletion(Thread& t) { return t.raise(exc::AttributeError, "can't delete element attribute"); }

Result<void> replace_attributes(Thread& t, Element& self, Object* value) {
  if (value == nullptr) return refuse_deletion(t);
  if (!is<Dict>(*value)) return t.raise(exc::TypeError, "attrib must be dict, not {}", *value->type);
  self.attributes = retain(value->as<Dict>());
  return {};
}

Result<Ref<>> get_one(Thread& t, Element& self, Object& key, Object& fallback) {
  Ref<Dict> attributes = retain(self.attributes);
  Object* value = attributes ? TRY(attributes->get(t, key)) : nullptr;
  return retain(value != nullptr ? *value : fallback);
}

Result<void> set_one(Thread& t, Element& self, Object& key, Object& value) {
  return TRY(attributes_of(t, self))->set(t, key, retain(value));
}
Result<Ref<List>> attribute_names(Thread& t, Element& self) {
  return self.attributes ? mapping_keys(t, *retain(self.attributes)) : List::make(t);
}
Result<Ref<List>> attribute_pairs(Thread& t, Element& self) {
  return self.attributes ? mapping_items(t, *retain(self.attributes)) : List::make(t);
}

template <auto Member>
constexpr Accessor lasting_member(const char* name) {
  auto set = [](Thread& t, Object& self, Object* value) -> Result<void> {
    if (value == nullptr) return refuse_deletion(t);
    self.as<Element>().*Member = retain(value);
    return {};
  };
  return {name, member<Member>(name).get, set};
}

// --- Copies and pickles ---

Result<Ref<Element>> copy_element(Thread& t, Element& self) {
  Ref<Element> copy = TRY(Element::make(t, self.tag.get(), retain(self.attributes)));
  copy->text = retain(self.text);
  copy->tail = retain(self.tail);
  for (Ref<Element>& child : self.children) TRY(copy->append(t, *child));
  return copy;
}

Result<Ref<Element>> copy_deeply(Thread& t, Element& self, Dict& memo);

// What nothing else refers to cannot be in the memo, and so needs no help from the copy module.
Result<Ref<>> copy_part(Thread& t, Object* part, Dict& memo) {
  if (part == nullptr || t.is_none(*part) || is_exact<Str>(*part)) return retain(part);
  bool is_unshared = part->refcount == 1;
  Ref<> held = retain(part);
  if (is_unshared && is_exact<Element>(*part)) return copy_deeply(t, part->as<Element>(), memo);
  if (is_unshared && is_exact<Dict>(*part)) {
    bool is_all_text = true;
    for (Size i = 0; DictEntry* entry = part->as<Dict>().next(i);)
      is_all_text = is_all_text && is_exact<Str>(*entry->key) && is_exact<Str>(*entry->value);
    if (is_all_text) return Dict::copy(t, part->as<Dict>());
  }
  return call(t, *TRY(import_attribute(t, "copy", "deepcopy")), held, memo);
}

Result<Ref<Element>> copy_deeply(Thread& t, Element& self, Dict& memo) {
  Recursion level(t);
  TRY(level.check(" while copying an Element"));
  Ref<Element> copy = TRY(Element::make(t, TRY(copy_part(t, self.tag.get(), memo)).get(), nullptr));
  if (Ref<> attributes = TRY(copy_part(t, self.attributes.get(), memo)))
    TRY(replace_attributes(t, *copy, attributes.get()));
  copy->text = TRY(copy_part(t, self.text.get(), memo));
  copy->tail = TRY(copy_part(t, self.tail.get(), memo));
  for (Size i = 0; i < self.children.size(); ++i)
    TRY(copy->append(t, *TRY(copy_part(t, self.children[i].get(), memo))));
  TRY(memo.set(t, *TRY(to_object(t, reveal_address(t, self))), retain(copy)));
  return copy;
}

Result<Ref<Dict>> get_state(Thread& t, Element& self) {
  Ref<Dict> state = TRY(Dict::make(t));
  TRY(state->set(t, "tag", t.or_none(self.tag.get())));
  TRY(state->set(t, "_children", TRY(list_children(t, self))));
  TRY(state->set(t, "attrib", TRY(attributes_of(t, self))));
  TRY(state->set(t, "text", t.or_none(self.text.get())));
  TRY(state->set(t, "tail", t.or_none(self.tail.get())));
  return state;
}

Result<void> set_state(Thread& t, Element& self, Object& given) {
  if (!is_exact<Dict>(given))
    return t.raise(exc::TypeError, "Don't know how to unpickle \"{}\" as an Element", Repr{given});
  auto part = [&](Literal name) { return retain(given.as<Dict>().find(t, name)); };
  if (!part("tag")) return t.raise(exc::TypeError, "tag may not be NULL");
  self.tag = part("tag");
  self.text = part("text");
  self.tail = part("tail");
  if (Ref<> children = part("_children")) {
    if (!is<List>(*children)) return t.raise(exc::TypeError, "'_children' is not a list");
    TRY(replace_children(t, self, children->as<List>()));
  }
  if (Ref<> attributes = part("attrib")) TRY(replace_attributes(t, self, attributes.get()));
  return {};
}

Result<Ref<Str>> repr_element(Thread& t, Element& self) {
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return t.raise(exc::RuntimeError, "reentrant call inside {}.__repr__", *self.type);
  return Str::format(t, "<Element {} at {}>", Repr{*t.or_none(self.tag.get())}, static_cast<const void*>(&self));
}

constexpr Method kElementMethods[] = {
    method<append_child>("append($self, subelement, /)"),
    method<extend_children>("extend($self, elements, /)"),
    method<insert_child>("insert($self, index, subelement, /)"),
    method<remove_child>("remove($self, subelement, /)"),
    method<clear_element>("clear($self, /)"),
    method<get_one>("get($self, /, key, default=None)"),
    method<set_one>("set($self, key, value, /)"),
    method<attribute_names>("keys($self, /)"),
    method<attribute_pairs>("items($self, /)"),
    method<find_element>("find($self, /, path, namespaces=None)"),
    method<find_text>("findtext($self, /, path, default=None, namespaces=None)"),
    method<find_all>("findall($self, /, path, namespaces=None)"),
    method<find_each>("iterfind($self, /, path, namespaces=None)"),
    method<iterate_elements>("iter($self, /, tag=None)"),
    method<iterate_text>("itertext($self, /)"),
    method<make_another>("makeelement($self, tag, attrib, /)"),
    method<copy_element>("__copy__($self, /)"),
    method<copy_deeply>("__deepcopy__($self, memo, /)"),
    method<get_state>("__getstate__($self, /)"),
    method<set_state>("__setstate__($self, state, /)"),
};
constexpr Accessor kElementAccessors[] = {lasting_member<&Element::tag>("tag"), lasting_member<&Element::text>("text"),
                                          lasting_member<&Element::tail>("tail"),
                                          property<attributes_of, replace_attributes>("attrib")};

Result<Ref<Tuple>> set_factories(Thread& t, Object& comment, Object& instruction) {
  if (!t.is_none(comment) && !is_callable(comment))
    return t.raise(exc::TypeError, "Comment factory must be callable, not {}", *comment.type);
  if (!t.is_none(instruction) && !is_callable(instruction))
    return t.raise(exc::TypeError, "PI factory must be callable, not {}", *instruction.type);
  Shared& shared = t.state<Shared>();
  Ref<Tuple> old = TRY(tuple_of(t, shared.comment_factory, shared.instruction_factory));
  shared.comment_factory = t.is_none(comment) ? nullptr : retain(comment);
  shared.instruction_factory = t.is_none(instruction) ? nullptr : retain(instruction);
  return old;
}

constexpr Method kElementTreeFunctions[] = {
    function<make_subelement>("SubElement(parent, tag[, attrib])", "Make an element and append it to its parent."),
    function<set_factories>("_set_factories(comment_factory, pi_factory, /)"),
};

Result<void> set_up_elementtree(Thread& t, Module& module) {
  Ref<Type>& parse_error = t.state<Shared>().parse_error;
  if (!parse_error) parse_error = TRY(make_class(t, "xml.etree.ElementTree.ParseError", t.type(exc::SyntaxError)));
  TRY(module.add(t, "ParseError", parse_error));
  return module.add_types(t, {&Element::spec, &TreeBuilder::spec, &kXmlParserSpec});
}

}  // namespace

Result<Ref<Element>> Element::make(Thread& t, Object* tag, Ref<Dict> attributes) {
  Ref<Element> self = TRY(allocate<Element>(t));
  self->tag = retain(tag);
  self->attributes = std::move(attributes);
  return self;
}

Result<void> Element::append(Thread& t, Object& child) {
  return children.push(t, retain(TRY(require_element(t, child))));
}

constinit const TypeSpec Element::spec = {
    .name = "xml.etree.ElementTree.Element",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Element>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Element>;
          s.init = slot<init_element>;
          s.repr = slot<repr_element>;
          s.length = slot<child_count>;
          s.get_item = slot<get_children>;
          s.set_item = slot<set_children>;
        },
    .methods = kElementMethods,
    .accessors = kElementAccessors,
    .doc = "An XML element: a tag, attributes, text, children and a tail.",
};

}  // namespace imugi::elementtree

namespace imugi {
extern constinit const ModuleSpec kElementTreeModule = {"_elementtree", elementtree::kElementTreeFunctions,
                                                        elementtree::set_up_elementtree};
}
