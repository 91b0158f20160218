// _string: str.format()'s own parser, for string.Formatter. It is lazy, so an error surfaces where it is reached.

#include "types/format/fields.h"
#include "types/sequence.h"

namespace imugi {
namespace {

struct TemplateReader : Object {
  Field<Str> text;
  TextRange rest;
  void edges(auto& visit) { visit(text); }
};

Result<Ref<Str>> text_of(Thread& t, TemplateReader& self, TextRange range) {
  return Str::substring(t, *self.text, range.start, range.end);
}

Maybe next_template_piece(Thread& t, TemplateReader& self) {
  if (self.rest.empty()) return nullptr;
  TemplatePiece piece = TRY(take_template_piece(t, *self.text, self.rest));
  Ref<Str> literal = TRY(text_of(t, self, piece.literal)), name, spec, conversion;
  if (piece.has_field) name = TRY(text_of(t, self, piece.name)), spec = TRY(text_of(t, self, piece.spec));
  if (piece.conversion != 0) conversion = TRY(Str::from_character(t, piece.conversion));
  return tuple_of(t, literal, name, spec, conversion);
}

Maybe next_name_part(Thread& t, TemplateReader& self) {
  if (self.rest.empty()) return nullptr;
  NamePart part = TRY(take_next_name_part(t, *self.text, self.rest));
  return tuple_of(t, part.is_attribute, TRY(name_part_object(t, *self.text, part)));
}

constinit const TypeSpec kPieceIteratorSpec = {
    .name = "formatteriterator", .layout = layout_of<TemplateReader>(), .slots = iterator_slots<next_template_piece>};
constinit const TypeSpec kNamePartIteratorSpec = {
    .name = "fieldnameiterator", .layout = layout_of<TemplateReader>(), .slots = iterator_slots<next_name_part>};

Result<Ref<TemplateReader>> make_template_reader(Thread& t, const TypeSpec& spec, Object& text) {
  if (!is<Str>(text)) return t.raise(exc::TypeError, "expected str, got {}", *text.type);
  Ref<TemplateReader> reader = TRY(allocate<TemplateReader>(t, t.type(spec)));
  reader->text = retain(text.as<Str>());
  reader->rest.end = reader->text->size;
  return reader;
}

Result<Ref<TemplateReader>> parse_template(Thread& t, Object& text) {
  return make_template_reader(t, kPieceIteratorSpec, text);
}

Result<Ref<Tuple>> split_field_name(Thread& t, Object& name) {
  Ref<TemplateReader> reader = TRY(make_template_reader(t, kNamePartIteratorSpec, name));
  NamePart first = TRY(take_first_name_part(t, *reader->text, reader->rest));
  return tuple_of(t, TRY(name_part_object(t, *reader->text, first)), reader);
}

constexpr Method kStringFunctions[] = {
    function<parse_template>("formatter_parser($module, template, /)"),
    function<split_field_name>("formatter_field_name_split($module, name, /)"),
};

}  // namespace

extern constinit const ModuleSpec kStringModule = {"_string", kStringFunctions};

}  // namespace imugi
