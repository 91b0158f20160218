// XMLParser: gives a pyexpat parser native handlers, which pass each event on to a target.
#include "modules/elementtree/element.h"
#include "object/exception.h"

namespace imugi::elementtree {
namespace {

// The first six can also be reported to XMLPullParser.
enum Event : uint8_t {
  kStart,
  kEnd,
  kComment,
  kInstruction,
  kStartNamespace,
  kEndNamespace,
  kData,
  kDoctype,
  kClose,
  kEventCount
};
constexpr Literal kTargetMethods[] = {"start",  "end",  "comment", "pi",   "start_ns",
                                      "end_ns", "data", "doctype", "close"};
constexpr std::string_view kReportNames[] = {"start", "end", "comment", "pi", "start-ns", "end-ns"};

struct XmlParser;

// The handlers' way back to the parser. It is no reference, so a finished tree is not kept alive by a cycle.
struct Link : Object {
  static const TypeSpec spec;
  XmlParser* parser = nullptr;
};
constinit const TypeSpec Link::spec = {.name = "_elementtree._link", .layout = layout_of<Link>()};

struct XmlParser : Object {
  Field<> expat, target, report;
  Field<Dict> entities, names;
  Field<> methods[kEventCount];
  Field<> reported[std::size(kReportNames)];
  Ref<Link> link;
  bool handler_failed = false;  // In the latest call of Expat.

  void edges(auto& visit) {
    visit(expat, target, report, entities, names);
    for (Field<>& method : methods) visit(method);
    for (Field<>& name : reported) visit(name);
  }
  void release() {
    if (link) link->parser = nullptr;
    EdgeClearer clearer;
    edges(clearer);
  }
  Ref<TreeBuilder> own_builder() const { return retain(target ? cast_if_exact<TreeBuilder>(*target) : nullptr); }
};

// Expat writes "uri}name" where ElementTree wants "{uri}name".
Result<Ref<>> universal_name(Thread& t, XmlParser& self, Str& name) {
  Ref<Dict> names = retain(self.names);
  if (Object* known = names->find(t, name)) return retain(known);
  Ref<Str> full =
      TRY(name.utf8(t)).find('}') != std::string_view::npos ? TRY(Str::format(t, "{{{}", name)) : retain(name);
  TRY(names->set(t, name, retain(full)));
  return full;
}

Result<void> report(Thread& t, XmlParser& self, Event event, Ref<> subject) {
  if (!self.reported[event] || !self.report) return {};
  Ref<Tuple> pair = TRY(tuple_of(t, self.reported[event], std::move(subject)));
  TRY(call(t, *retain(self.report), pair));
  return {};
}

// Gives None if the target has no such method.
template <class... Values>
Result<Ref<>> tell_target(Thread& t, XmlParser& self, Event event, Values&&... values) {
  if (!self.methods[event]) return t.none();
  return call(t, *retain(self.methods[event]), std::forward<Values>(values)...);
}

Failure raise_parse_error(Thread& t, Object& message, Object& code, Object& line, Object& column) {
  Ref<> error = TRY(call(t, *t.state<Shared>().parse_error, message));
  TRY(set_attribute(t, *error, "code", &code));
  TRY(set_attribute(t, *error, "position", TRY(tuple_of(t, line, column)).get()));
  return t.raise(std::move(error));
}

// --- Handlers ---

Result<void> on_start(Thread& t, XmlParser& self, Str& name, List& flat) {
  Ref<> tag = TRY(universal_name(t, self, name));
  Ref<TreeBuilder> builder = self.own_builder();
  Ref<Dict> attributes = builder && flat.empty() ? nullptr : TRY(Dict::make(t));
  for (Size i = 0; i + 1 < flat.size && is<Str>(flat[i]); i += 2) {
    Ref<> value = retain(flat[i + 1]);
    TRY(attributes->set(t, *TRY(universal_name(t, self, flat[i].as<Str>())), std::move(value)));
  }
  return report(t, self, kStart,
                TRY(builder ? start_element(t, *builder, *tag, std::move(attributes))
                            : tell_target(t, self, kStart, tag, attributes)));
}

Result<void> on_end(Thread& t, XmlParser& self, Str& name) {
  if (Ref<TreeBuilder> builder = self.own_builder()) return report(t, self, kEnd, TRY(end_element(t, *builder, name)));
  return report(t, self, kEnd, TRY(tell_target(t, self, kEnd, TRY(universal_name(t, self, name)))));
}

Result<void> on_data(Thread& t, XmlParser& self, Object& text) {
  if (Ref<TreeBuilder> builder = self.own_builder()) return add_text(t, *builder, text);
  TRY(tell_target(t, self, kData, text));
  return {};
}

Result<void> on_comment(Thread& t, XmlParser& self, Object& text) {
  return report(t, self, kComment, TRY(tell_target(t, self, kComment, text)));
}

Result<void> on_instruction(Thread& t, XmlParser& self, Object& target, Object& text) {
  return report(t, self, kInstruction, TRY(tell_target(t, self, kInstruction, target, text)));
}

Object& or_empty(Thread& t, Object& text) { return t.is_none(text) ? *t.singletons.empty_str : text; }

Result<void> on_start_namespace(Thread& t, XmlParser& self, Object& prefix, Object& uri) {
  Ref<Tuple> pair = TRY(tuple_of(t, or_empty(t, prefix), or_empty(t, uri)));
  if (!self.methods[kStartNamespace]) return report(t, self, kStartNamespace, std::move(pair));
  return report(t, self, kStartNamespace, TRY(tell_target(t, self, kStartNamespace, (*pair)[0], (*pair)[1])));
}

Result<void> on_end_namespace(Thread& t, XmlParser& self, Object& prefix) {
  return report(t, self, kEndNamespace, TRY(tell_target(t, self, kEndNamespace, or_empty(t, prefix))));
}

Result<void> on_doctype(Thread& t, XmlParser& self, Object& name, Object& system_id, Object& public_id, Object&) {
  if (!self.methods[kDoctype] && TRY(find_attribute(t, self, "doctype")))
    return warn(t, exc::RuntimeWarning,
                "The doctype() method of XMLParser is ignored.  Define doctype() method on the TreeBuilder target.");
  TRY(tell_target(t, self, kDoctype, name, public_id, system_id));
  return {};
}

// Of all that Expat has no other handler for, only references to entities that it does not know matter.
Result<void> on_other_text(Thread& t, XmlParser& self, Str& text) {
  constexpr int kUndefinedEntity = 11;
  if (text.size < 2 || text[0] != '&') return {};
  Ref<Str> name = TRY(Str::substring(t, text, 1, text.size - 1));
  if (Ref<> value = retain(retain(self.entities)->find(t, *name))) return on_data(t, self, *value);
  Ref<> line = TRY(get_attribute(t, *self.expat, "ErrorLineNumber")),
        column = TRY(get_attribute(t, *self.expat, "ErrorColumnNumber"));
  Ref<Str> message = TRY(Str::format(t, "undefined entity {}: line {}, column {}", text, Text{*line}, Text{*column}));
  return raise_parse_error(t, *message, Int::cached(t, kUndefinedEntity), *line, *column);
}

template <auto Handle, class = decltype(Handle)>
struct Linked;
template <auto Handle, class... Parameters>
struct Linked<Handle, Result<void> (*)(Thread&, XmlParser&, Parameters...)> {
  static Result<void> run(Thread& t, Link& link, Parameters... values) {
    // A dying parser of a subclass loses its attributes, which runs code, before it cuts the link.
    if (link.parser == nullptr || link.parser->refcount == 0 || !link.parser->expat) return {};
    Ref<XmlParser> parser = retain(link.parser);
    Result<void> outcome = Handle(t, *parser, values...);
    parser->handler_failed = outcome.failed();
    return outcome;
  }
};

constexpr struct {
  Literal attribute;
  Method handler;
} kHandlers[] = {
    {"StartElementHandler", method<Linked<on_start>::run>("start($self, name, attributes, /)")},
    {"EndElementHandler", method<Linked<on_end>::run>("end($self, name, /)")},
    {"CharacterDataHandler", method<Linked<on_data>::run>("data($self, text, /)")},
    {"CommentHandler", method<Linked<on_comment>::run>("comment($self, text, /)")},
    {"ProcessingInstructionHandler", method<Linked<on_instruction>::run>("pi($self, target, text, /)")},
    {"StartNamespaceDeclHandler", method<Linked<on_start_namespace>::run>("start_ns($self, prefix, uri, /)")},
    {"EndNamespaceDeclHandler", method<Linked<on_end_namespace>::run>("end_ns($self, prefix, /)")},
    {"StartDoctypeDeclHandler", method<Linked<on_doctype>::run>("doctype($self, name, system, public, has_subset, /)")},
    {"DefaultHandlerExpand", method<Linked<on_other_text>::run>("default($self, text, /)")},
};

// --- Methods ---

Result<void> init_parser(Thread& t, XmlParser& self, Object& given_target, Str* encoding) {
  Ref<> target = t.is_none(given_target) ? TRY(call(t, t.type(TreeBuilder::spec))) : retain(given_target);
  for (int event = 0; event < kEventCount; ++event)
    self.methods[event] = TRY(find_attribute(t, *target, kTargetMethods[event]));
  self.entities = TRY(Dict::make(t));
  self.names = TRY(Dict::make(t));
  if (!self.link) self.link = TRY(allocate<Link>(t));
  self.link->parser = &self;
  Ref<> expat = TRY(call(t, *TRY(import_attribute(t, "pyexpat", "ParserCreate")), encoding, "}", nullptr));
  TRY(set_attribute(t, *expat, "ordered_attributes", t.boolean(true).get()));
  TRY(set_attribute(t, *expat, "buffer_text", t.boolean(is_exact<TreeBuilder>(*target)).get()));
  for (const auto& row : kHandlers)
    TRY(set_attribute(t, *expat, row.attribute, TRY(NativeFunction::make(t, row.handler, self.link.get())).get()));
  self.target = std::move(target);
  self.expat = std::move(expat);
  return {};
}

Result<void> require_init(Thread& t, XmlParser& self) {
  if (!self.expat) return t.raise(exc::ValueError, "XMLParser.__init__() wasn't called");
  return {};
}

Result<void> parse(Thread& t, XmlParser& self, Object& data, bool is_last) {
  TRY(require_init(t, self));
  self.handler_failed = false;
  if (call_method(t, *retain(self.expat), "Parse", data, is_last).or_null()) return {};
  if (self.handler_failed || !t.has_error() || t.error()->type->name() != "ExpatError") return Failure{};
  Ref<Exception> error = t.take_error();
  Ref<> code = TRY(get_attribute(t, *error, "code")), line = TRY(get_attribute(t, *error, "lineno")),
        column = TRY(get_attribute(t, *error, "offset"));
  return raise_parse_error(t, *TRY(str(t, *error)), *code, *line, *column);
}

Result<void> feed(Thread& t, XmlParser& self, Object& data) { return parse(t, self, data, false); }

Result<Ref<>> close_parser(Thread& t, XmlParser& self) {
  TRY(parse(t, self, *t.singletons.empty_bytes, true));
  return tell_target(t, self, kClose);
}

Result<Ref<>> parse_whole(Thread& t, XmlParser& self, Object& file) {
  constexpr int kChunkSize = 64 * 1024;
  TRY(require_init(t, self));
  while (true) {
    Ref<> chunk = TRY(call_method(t, file, "read", kChunkSize));
    if ((!is<Str>(*chunk) && !is<Bytes>(*chunk)) || chunk->as<VarObject>().size == 0) break;
    TRY(feed(t, self, *chunk));
  }
  TRY(parse(t, self, *t.singletons.empty_bytes, true));
  Ref<TreeBuilder> builder = self.own_builder();
  return t.or_none(builder ? builder->root.get() : nullptr);
}

Result<void> set_events(Thread& t, XmlParser& self, Object& queue, Object& wanted) {
  TRY(require_init(t, self));
  self.report = TRY(get_attribute(t, queue, "append"));
  for (Field<>& name : self.reported) name = nullptr;
  Ref<Tuple> names = TRY(t.is_none(wanted) ? tuple_of(t, "end") : Tuple::from_iterable(t, wanted));
  for (Object* name : *names) {
    if (!is<Str>(*name) && !is<Bytes>(*name)) return t.raise(exc::ValueError, "invalid events sequence");
    std::string_view text = is<Str>(*name) ? TRY(name->as<Str>().utf8(t)) : name->as<Bytes>().view();
    size_t event = 0;
    while (event < std::size(kReportNames) && kReportNames[event] != text) ++event;
    if (event == std::size(kReportNames)) return t.raise(exc::ValueError, "unknown event '{}'", text);
    self.reported[event] = retain(name);
  }
  return {};
}

Result<Ref<Str>> expat_version(Thread& t, XmlParser&) {
  Ref<> version = TRY(call_method(t, *TRY(import_attribute(t, "pyexpat", "EXPAT_VERSION")), "removeprefix", "expat_"));
  return Str::format(t, "Expat {}", Text{*version});
}

constexpr Method kXmlParserMethods[] = {
    method<feed>("feed($self, data, /)"),
    method<close_parser>("close($self, /)"),
    method<parse_whole>("_parse_whole($self, file, /)"),
    method<set_events>("_setevents($self, events_queue, events_to_report=None, /)"),
};
constexpr Accessor kXmlParserAccessors[] = {member<&XmlParser::entities>("entity"),
                                            member<&XmlParser::target>("target"), getter<expat_version>("version")};

}  // namespace

constinit const TypeSpec kXmlParserSpec = {
    .name = "xml.etree.ElementTree.XMLParser",
    .flags = type_flag::kBaseType,
    .layout = layout_of<XmlParser>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<XmlParser>;
          s.init = initializer<init_parser, "XMLParser(*, target=None, encoding=None)">;
        },
    .methods = kXmlParserMethods,
    .accessors = kXmlParserAccessors,
};

}  // namespace imugi::elementtree
