#include "modules/trace/picture.h"

#include <algorithm>

#include "object/exception.h"
#include "object/generator.h"
#include "object/instance.h"
#include "object/iterators.h"
#include "object/module.h"
#include "object/native_function.h"
#include "object/number.h"

namespace imugi::trace {

namespace {

using Mark = Picture::Mark;

constexpr Size kMostItems = 12;
constexpr Size kMostNames = 40;
constexpr Size kLongestText = 40;
constexpr Size kLongestMessage = 200;
constexpr Size kMostDigitsShown = 64;

Text widen(std::string_view ascii) { return {ascii.begin(), ascii.end()}; }
Text number(Size value) { return widen(std::to_string(value)); }
Text name_of(const Field<Str>& name) { return name ? text_of(*name, kLongestText) : Text(); }
Text count_of(Size count) { return count == 0 ? U"empty" : number(count) + (count == 1 ? U" item" : U" items"); }

// Calls the slot itself, because repr() may run signal handlers.
Text native_repr(Thread& t, Object& object, Type& type) {
  Ref<> text = type.slots.repr(t, object).or_null();
  t.clear_error();
  return text ? text_of(text->as<Str>()) : U"…";
}

Text quote(Thread& t, Result<Ref<>> start, bool is_whole) {
  Ref<> object = start.or_null();
  t.clear_error();
  return object ? native_repr(t, *object, *object->type) + (is_whole ? U"" : U"…") : U"…";
}

Text describe_int(Thread& t, Int& value) {
  if (value.digit_count() > kMostDigitsShown) return number(value.digit_count()) + U" digits of 30 bits";
  Text text = native_repr(t, value, *t.types.integer);
  if (std::ssize(text) <= kLongestText) return text;
  return text.substr(0, kLongestText / 2) + U"…" + text.substr(text.size() - kLongestText / 4);
}

bool is_singleton(Thread& t, Object& object) {
  Type* type = object.type;
  return type == t.types.none || type == t.types.boolean || type == t.types.ellipsis || type == t.types.not_implemented;
}

// The value of an object that holds no others, or nothing.
std::optional<Text> describe_atom(Thread& t, Object& object) {
  if (is_singleton(t, object)) return native_repr(t, object, *object.type);
  if (auto* integer = cast_if<Int>(object)) return describe_int(t, *integer);
  if (is<Float>(object)) return native_repr(t, object, *t.types.floating);
  if (is<Complex>(object)) return native_repr(t, object, *t.types.complex);
  if (auto* text = cast_if<Str>(object)) {
    if (text->size <= kLongestText) return native_repr(t, object, *t.types.str);
    return quote(t, Str::substring(t, *text, 0, kLongestText), false);
  }
  if (auto* bytes = cast_if<Bytes>(object)) {
    if (bytes->size <= kLongestText) return native_repr(t, object, *t.types.bytes);
    return quote(t, Bytes::make(t, bytes->view().substr(0, kLongestText)), false);
  }
  return std::nullopt;
}

bool is_cached(Thread& t, Object& object) {
  const Singletons& shared = t.singletons;
  if (auto* integer = cast_if_exact<Int>(object)) {
    return integer->is_compact() && Int::is_cached(integer->compact_value()) &&
           integer == &Int::cached(t, integer->compact_value());
  }
  if (auto* text = cast_if_exact<Str>(object)) {
    return text == shared.empty_str ||
           (text->size == 1 && text->width == 1 && text == shared.latin1_characters[(*text)[0]]);
  }
  if (auto* bytes = cast_if_exact<Bytes>(object))
    return bytes == shared.empty_bytes || (bytes->size == 1 && bytes == shared.single_bytes[bytes->span()[0]]);
  return &object == shared.empty_tuple;
}

Mark mark_of(Thread& t, Object& object) {
  if (is_singleton(t, object)) return Mark::Singleton;
  if (is_cached(t, object)) return Mark::Cached;
  return is<Str>(object) && object.as<Str>().is_interned ? Mark::Interned : Mark::None;
}

// Compares by hand, since a dict's own search could meet a key with a Python __eq__.
bool is_from_program(Type& type) {
  if (!type.is_class() || !type.attributes) return false;
  for (Size i = 0; DictEntry* entry = type.attributes->next(i);) {
    if (is<Str>(*entry->key) && entry->key->as<Str>().equals("__module__"))
      return is<Str>(*entry->value) && entry->value->as<Str>().equals("__main__");
  }
  return false;
}

// Names that the runtime adds to a module or a class, as opposed to special methods.
bool is_bookkeeping(Str& name, Object& value) {
  if (!name.is_ascii || !name.ascii().starts_with("__") || !name.ascii().ends_with("__")) return false;
  return !is<Function>(value);
}

class Artist {
 public:
  Artist(const Admit& admit, Size room) : admit_(admit), room_(room) {}

  void link(Text name, Object* target) {
    if (target == nullptr) return;
    if (is_full()) return void(++picture.omitted);
    picture.links.push_back({std::move(name), admit_(*target)});
  }

  void items(std::span<Object* const> all) {
    picture.text = count_of(std::ssize(all));
    Size shown = std::min(std::ssize(all), room_);
    for (Size i = 0; i < shown; ++i) link(number(i), all[i]);
    picture.omitted += std::ssize(all) - shown;
  }

  void entries(Thread& t, Dict& dict) {
    picture.text = count_of(dict.size);
    Size shown = 0;
    DictEntry* entry = nullptr;
    for (Size i = 0; !is_full() && (entry = dict.next(i)) != nullptr; ++shown) {
      std::optional<Text> key = describe_atom(t, *entry->key);
      if (!key) picture.links.push_back({U"key", admit_(*entry->key)});
      picture.links.push_back({key.value_or(U"its value"), admit_(*entry->value)});
    }
    picture.omitted += dict.size - shown;
  }

  // When there are too many, the latest stay: they follow any `from module import *`.
  void names(Dict& dict) {
    std::vector<DictEntry*> found;
    for (Size i = 0; DictEntry* entry = dict.next(i);) {
      if (is<Str>(*entry->key) && !is_bookkeeping(entry->key->as<Str>(), *entry->value)) found.push_back(entry);
    }
    Size skipped = std::max<Size>(std::ssize(found) - room_, 0);
    picture.omitted += skipped;
    for (DictEntry* entry : std::span(found).subspan(skipped))
      link(text_of(entry->key->as<Str>(), kLongestText), entry->value);
  }

  void variables(Frame& frame) {
    for (int i = 0; i < frame.code->slot_count(); ++i)
      link(text_of((*frame.code->slot_names)[i].as<Str>()), frame.registers[i]);
  }

  void attributes(Object& object) {
    for (Type* type = object.type; type != nullptr; type = type->base.get()) {
      for (uint32_t i = 0; type->member_names && i < type->member_count; ++i) {
        link(text_of((*type->member_names)[i].as<Str>(), kLongestText),
             pointer_at(object, type->first_member_offset + static_cast<ptrdiff_t>(i * sizeof(Object*))));
      }
    }
    if (Dict* dict = existing_dict(object)) return names(*dict);
    if (!object.type->has(type_flag::kInlineAttributes)) return;
    InlineAttributes& own = InlineAttributes::of(object);
    for (size_t i = 0; own.capacity != 0 && i < own.count; ++i)
      link(text_of(*object.type->shape->names[own.order(i)], kLongestText), own.value(own.order(i)));
  }

  // For the native containers that have no picture of their own, such as sets, deques and iterators.
  void edges(Object& object) {
    Visitor visit([](Object& target, void* self) { static_cast<Artist*>(self)->link(U"", &target); }, this);
    object.type->layout.traverse(object, visit);
  }

  void function(Function& function) {
    picture.text = name_of(function.qualified_name);
    for (Size i = 0; function.defaults && i < function.defaults->size; ++i)
      link(U"default", function.defaults->items[i]);
    for (Size i = 0; function.keyword_defaults && i < function.keyword_defaults->entry_limit(); ++i)
      link(U"default", function.keyword_defaults->entry(i).value);
    if (!function.closure || !function.code) return;
    Code& code = *function.code;
    for (Size i = 0; i < std::min<Size>(function.closure->size, code.free_count); ++i)
      link(text_of((*code.slot_names)[code.slot_count() - code.free_count + i].as<Str>()), function.closure->items[i]);
  }

  void generator(Generator& generator) {
    static constexpr const char32_t* kStates[] = {U", not started", U", suspended", U", running", U", finished"};
    picture.text = name_of(generator.name) + kStates[static_cast<int>(generator.state)];
    if (generator.state == Generator::State::Created || generator.state == Generator::State::Suspended)
      variables(generator.frame());
  }

  Picture picture;

 private:
  bool is_full() const { return std::ssize(picture.links) >= room_; }

  const Admit& admit_;
  Size room_;
};

Text module_name(Module& module) {
  DictEntry* first = module.dict && module.dict->entry_limit() != 0 ? &module.dict->entry(0) : nullptr;
  bool is_name = first != nullptr && first->key != nullptr && is<Str>(*first->key) &&
                 first->key->as<Str>().equals("__name__") && is<Str>(*first->value);
  return is_name ? text_of(first->value->as<Str>(), kLongestText) : Text();
}

Text message_of(Thread& t, Exception& exception, Size most) {
  if (!exception.args || exception.args->size != 1) return {};
  Object& argument = (*exception.args)[0];
  if (auto* text = cast_if<Str>(argument)) return text_of(*text, most);
  return describe_atom(t, argument).value_or(U"");
}

// A walk over every edge must stay short, since it is repeated at each step.
bool has_few_edges(Thread& t, Object& object) {
  constexpr Size kMostEdges = 10000;
  Type* type = object.type;
  if (type->layout.traverse == nullptr || type == t.types.frame || type == t.types.traceback) return false;
  return type->kind != Kind::Set || object.as<VarObject>().size <= kMostEdges;
}

void draw_contents(Thread& t, Object& object, Artist& artist) {
  Type* type = object.type;
  Text& text = artist.picture.text;
  if (auto atom = describe_atom(t, object)) {
    text = *atom;
  } else if (auto* list = cast_if<List>(object)) {
    artist.items(list->span());
  } else if (auto* tuple = cast_if<Tuple>(object)) {
    artist.items(tuple->span());
  } else if (auto* dict = cast_if<Dict>(object)) {
    artist.entries(t, *dict);
  } else if (auto* cls = cast_if<Type>(object)) {
    artist.picture.type = U"class";
    text = name_of(cls->name_object);
    if (is_from_program(*cls)) artist.names(*cls->attributes);
  } else if (auto* exception = cast_if<Exception>(object)) {
    text = message_of(t, *exception, kLongestText);
  } else if (auto* module = cast_if<Module>(object)) {
    text = module_name(*module);
  } else if (auto* function = cast_if<Function>(object)) {
    artist.function(*function);
  } else if (auto* native = cast_if<NativeFunction>(object)) {
    artist.picture.type = U"built-in";
    text = widen(native->method->name());
    if (native->self && !is<Module>(*native->self)) artist.link(U"self", native->self.get());
  } else if (type == t.types.method_descriptor) {
    artist.picture.type = U"built-in";
    text = widen(object.as<Descriptor>().method->name());
  } else if (auto* method = cast_if<BoundMethod>(object)) {
    artist.link(U"function", method->function.get());
    artist.link(U"self", method->self.get());
  } else if (auto* cell = cast_if<Cell>(object)) {
    artist.link(U"value", cell->value.get());
  } else if (auto* code = cast_if<Code>(object)) {
    text = name_of(code->name);
  } else if (type == t.types.generator || type == t.types.coroutine || type == t.types.async_generator) {
    artist.generator(object.as<Generator>());
  } else if (type == t.types.range) {
    text = native_repr(t, object, *type).substr(0, 2 * kLongestText);
  } else if (type == t.types.range_iterator) {
    text = number(object.as<RangeIterator>().remaining) + U" to go";
  } else {
    if (type->kind == Kind::Set) text = count_of(object.as<VarObject>().size);
    if (type->layout.dict_offset == 0 && has_few_edges(t, object)) artist.edges(object);
  }
}

}  // namespace

Text text_of(Str& text, Size most) {
  Text result;
  for (Size i = 0; i < std::min(text.size, most); ++i) result += text[i];
  return text.size > most ? result + U"…" : result;
}

Text describe_exception(Thread& t, Exception& exception) {
  Text message = message_of(t, exception, kLongestMessage);
  return name_of(exception.type->name_object) + (message.empty() ? U"" : U": ") + message;
}

Picture draw_object(Thread& t, Object& object, const Admit& admit) {
  Artist artist(admit, kMostItems);
  artist.picture.type = name_of(object.type->name_object);
  artist.picture.mark = mark_of(t, object);
  draw_contents(t, object, artist);
  // The insides of a library's objects would crowd out the program's.
  bool is_open = is_from_program(*object.type) || object.type->name() == "types.SimpleNamespace";
  if (is_open && !is<Type>(object)) artist.attributes(object);
  return std::move(artist.picture);
}

Picture draw_frame(Frame& frame, const Admit& admit) {
  Artist artist(admit, kMostNames);
  bool is_function = (frame.code->flags & code_flag::kOptimized) != 0;
  artist.picture.type = is_function ? U"call" : U"body";
  artist.picture.text = name_of(frame.code->qualified_name);
  artist.variables(frame);
  if (!is_function && frame.locals != nullptr && is<Dict>(*frame.locals)) artist.names(frame.locals->as<Dict>());
  return std::move(artist.picture);
}

Picture draw_globals(Dict& globals, const Admit& admit) {
  Artist artist(admit, kMostNames);
  artist.picture.type = U"globals";
  artist.names(globals);
  return std::move(artist.picture);
}

}  // namespace imugi::trace
