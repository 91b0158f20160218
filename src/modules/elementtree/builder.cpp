// TreeBuilder: turns a parser's events into elements.
#include "modules/elementtree/element.h"

namespace imugi::elementtree {
namespace {

// The pieces need not be strings when a program calls data() itself.
Result<Ref<>> join_pieces(Thread& t, List& pieces) {
  if (pieces.size == 1) return pieces.take(0);
  Ref<List> all = TRY(List::from_items(t, pieces.span()));
  pieces.clear();
  return call_method(t, *t.singletons.empty_str, "join", all);
}

Result<void> flush_text(Thread& t, TreeBuilder& self) {
  if (!self.pieces || self.pieces->empty()) return {};
  Ref<> node = t.or_none(self.latest.get());
  Ref<> text = TRY(join_pieces(t, *retain(self.pieces)));
  if (auto* element = cast_if_exact<Element>(*node)) {
    Field<>& place = self.latest_has_ended ? element->tail : element->text;
    if (!place) {
      place = std::move(text);
      return {};
    }
  }
  Str& name = self.latest_has_ended ? t.name("tail") : t.name("text");
  Ref<> earlier = TRY(get_attribute(t, *node, name));
  if (!t.is_none(*earlier)) text = TRY(binary_operation(t, *earlier, *text, BinaryOp::Add));
  return set_attribute(t, *node, name, text.get());
}

Result<void> append_to_open_element(Thread& t, TreeBuilder& self, Object& node) {
  Ref<> parent = retain(self.open.back());
  if (is_exact<Element>(*parent)) return parent->as<Element>().append(t, node);
  TRY(call_method(t, *parent, "append", node));
  return {};
}

Result<Ref<>> place_leaf(Thread& t, TreeBuilder& self, Ref<> node, bool is_wanted) {
  if (!is_wanted || self.open.empty()) return node;
  TRY(append_to_open_element(t, self, *node));
  self.latest = retain(node);
  self.latest_has_ended = true;
  return node;
}

Result<Ref<>> add_comment(Thread& t, TreeBuilder& self, Object& text) {
  TRY(flush_text(t, self));
  if (!self.comment_factory) return retain(text);
  return place_leaf(t, self, TRY(call(t, *retain(self.comment_factory), text)), self.inserts_comments);
}

Result<Ref<>> add_instruction(Thread& t, TreeBuilder& self, Object& target, Object& text) {
  TRY(flush_text(t, self));
  if (!self.instruction_factory) return tuple_of(t, target, text);
  return place_leaf(t, self, TRY(call(t, *retain(self.instruction_factory), target, text)), self.inserts_instructions);
}

Result<Ref<>> start(Thread& t, TreeBuilder& self, Object& tag, Dict& attributes) {
  return start_element(t, self, tag, retain(attributes));
}
Object* close_builder(Thread&, TreeBuilder& self) { return self.root.get(); }

Result<void> init_builder(Thread& t, TreeBuilder& self, Object& element_factory, Object& comment_factory,
                          Object& instruction_factory, bool inserts_comments, bool inserts_instructions) {
  Shared& shared = t.state<Shared>();
  self.element_factory = t.is_none(element_factory) ? nullptr : retain(element_factory);
  self.comment_factory = t.is_none(comment_factory) ? retain(shared.comment_factory) : retain(comment_factory);
  self.instruction_factory =
      t.is_none(instruction_factory) ? retain(shared.instruction_factory) : retain(instruction_factory);
  self.inserts_comments = inserts_comments;
  self.inserts_instructions = inserts_instructions;
  return {};
}

constexpr Method kBuilderMethods[] = {
    method<start>("start($self, tag, attrs, /)"),
    method<end_element>("end($self, tag, /)"),
    method<add_text>("data($self, data, /)"),
    method<add_comment>("comment($self, comment, /)"),
    method<add_instruction>("pi($self, target, text=None, /)"),
    method<close_builder>("close($self, /)"),
};

}  // namespace

Result<Ref<>> start_element(Thread& t, TreeBuilder& self, Object& tag, Ref<Dict> attributes) {
  TRY(flush_text(t, self));
  Ref<> element;
  if (self.element_factory) {
    if (!attributes) attributes = TRY(Dict::make(t));
    element = TRY(call(t, *retain(self.element_factory), tag, attributes));
  } else {
    element = TRY(Element::make(t, &tag, std::move(attributes)));
  }
  if (!self.open.empty()) {
    TRY(append_to_open_element(t, self, *element));
  } else if (self.root) {
    return t.raise(*t.state<Shared>().parse_error, "multiple elements on top level");
  } else {
    self.root = retain(element);
  }
  TRY(self.open.push(t, retain(element)));
  self.latest = retain(element);
  self.latest_has_ended = false;
  return element;
}

Result<Ref<>> end_element(Thread& t, TreeBuilder& self, Object&) {
  TRY(flush_text(t, self));
  if (self.open.empty()) return t.raise(exc::IndexError, "pop from empty stack");
  Ref<> element = self.open.pop();
  self.latest = retain(element);
  self.latest_has_ended = true;
  return element;
}

Result<void> add_text(Thread& t, TreeBuilder& self, Object& text) {
  if (!self.latest) return {};  // Text before the root belongs nowhere.
  if (!self.pieces) self.pieces = TRY(List::make(t));
  return self.pieces->append(t, retain(text));
}

constinit const TypeSpec TreeBuilder::spec = {
    .name = "xml.etree.ElementTree.TreeBuilder",
    .flags = type_flag::kBaseType,
    .layout = layout_of<TreeBuilder>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<TreeBuilder>;
          s.init = initializer<init_builder,
                               "TreeBuilder(element_factory=None, *, comment_factory=None, pi_factory=None, "
                               "insert_comments=False, insert_pis=False)">;
        },
    .methods = kBuilderMethods,
};

}  // namespace imugi::elementtree
