// Running code, and what comes back from it: values, output and errors.
#include <map>
#include <set>
#include <unordered_map>

#include "helpers.h"

namespace {

struct Point {
  int x, y;
};

}  // namespace

template <>
struct imugi::Converter<Point> {
  static Value to_python(const Context& context, const Point& point) {
    return context.make(std::pair(point.x, point.y));
  }
  static Point from_python(const Value& value) { return {value[0].as<int>(), value[1].as<int>()}; }
};

namespace {

using imugi::Interpreter;

template <class T>
std::string refusal(Interpreter& python, std::string_view expression) {
  return thrown_by<imugi::ConversionError>([&] { python.eval(expression).as<T>(); }).what();
}

template <class T>
void expect_round_trip(Interpreter& python, const T& value, std::string_view text) {
  EXPECT_EQ(python.make(value).repr(), text);
  EXPECT_TRUE(python.eval(text).as<T>() == value) << text;
}

TEST(Running, GlobalsLastBetweenCalls) {
  Interpreter python;
  python.set_global("base", 40);
  python.run("def add(number, *, scale=1): return (base + number) * scale");
  EXPECT_EQ(python.global("add")(2).as<int>(), 42);
  EXPECT_EQ(python.global("add")(2, imugi::keyword("scale", 0.5)).as<double>(), 21.0);
  EXPECT_EQ(python.eval("  __name__").as<std::string>(), "__main__");
  EXPECT_EQ(python.global("len")("four").as<int>(), 4);
  EXPECT_EQ(thrown_by<imugi::PythonError>([&] { python.global("absent"); }).type(), "NameError");
}

TEST(Running, AScriptIsCompiledOnceAndRunOften) {
  Interpreter python;
  imugi::Script step = python.compile("count += 1"), square = python.compile_expression("count ** 2");
  python.set_global("count", 0);
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(python.run(step).is_none());
  EXPECT_EQ(python.run(square).as<int>(), 25);
}

TEST(Running, AFileRunsAsItWasSaved) {
  TemporaryFolder folder;
  for (const char* source :
       {"word = '\xc3\xa9'\n", "\xef\xbb\xbfif 1:\r\n\tword = '\xc3\xa9'", "# coding: latin-1\nword = '\xe9'"}) {
    Interpreter python;
    python.run_file(folder.write("script.py", source));
    EXPECT_EQ(python.global("word").as<std::string>(), "\xc3\xa9");
  }
  Interpreter python;
  for (const auto& path : {folder.path / "absent.py", folder.path})
    EXPECT_NE(std::string(thrown_by<imugi::Error>([&] { python.run_file(path); }).what()).find(path),
              std::string::npos);
}

TEST(Running, ValuesOfferAttributesAndItems) {
  Interpreter python;
  imugi::Value table = python.eval("{'a': [1, 2]}"), box = python.import("types").attribute("SimpleNamespace")();
  table["a"].set_item(1, "two");
  box.set_attribute("table", table);
  EXPECT_EQ(box.repr(), "namespace(table={'a': [1, 'two']})");
  EXPECT_EQ(table["a"][1].str(), "two");
  EXPECT_EQ(table.size(), 1U);
  EXPECT_EQ(table.type_name(), "dict");
  EXPECT_TRUE(table.truth());
  EXPECT_FALSE(python.eval("[]").truth());
}

TEST(Running, TheImportSystemIsWholeOnceItShows) {
  Interpreter python;
  EXPECT_EQ(python.eval("[finder.__name__ for finder in __import__('sys').meta_path]").repr(),
            "['BuiltinImporter', 'FrozenImporter', 'PathFinder']");
  EXPECT_EQ(python.eval("__loader__.__name__, __builtins__.__spec__.name").repr(), "('BuiltinImporter', 'builtins')");
}

TEST(Conversions, GoBothWays) {
  Interpreter python;
  expect_round_trip(python, true, "True");
  expect_round_trip(python, INT64_MIN, "-9223372036854775808");
  expect_round_trip(python, UINT64_MAX, "18446744073709551615");
  expect_round_trip(python, 0.1, "0.1");
  expect_round_trip(python, std::string("a\0\xf0\x9f\x90\x89", 6), "'a\\x00\xf0\x9f\x90\x89'");
  expect_round_trip(python, imugi::Bytes{std::byte{0}, std::byte{255}}, "b'\\x00\\xff'");
  expect_round_trip(python, std::vector<bool>{true, false}, "[True, False]");
  expect_round_trip(python, std::vector<std::optional<int>>{1, std::nullopt}, "[1, None]");
  expect_round_trip(python, std::array{1, 2}, "[1, 2]");
  expect_round_trip(python, std::set{3}, "{3}");
  expect_round_trip(python, std::tuple(1, std::string("b"), std::pair(2.5, false)), "(1, 'b', (2.5, False))");
  expect_round_trip(python, std::map<std::string, std::vector<int>>{{"a", {1}}, {"b", {}}}, "{'a': [1], 'b': []}");
  expect_round_trip(python, std::unordered_map<int, int>{{1, 2}}, "{1: 2}");
  EXPECT_EQ(python.eval("3").as<double>(), 3.0);
  EXPECT_EQ(python.make(Point{1, 2}).as<Point>().y, 2);
  EXPECT_TRUE(python.make(nullptr).is_none());
}

TEST(Conversions, SayWhatIsWrongAndWhere) {
  Interpreter python;
  EXPECT_EQ(refusal<int>(python, "1.0"), "expected int, got float");
  EXPECT_EQ(refusal<bool>(python, "1"), "expected bool, got int");
  EXPECT_EQ(refusal<int8_t>(python, "128"), "expected an int from -128 to 127");
  EXPECT_EQ(refusal<unsigned>(python, "-1"), "expected an int from 0 to 4294967295");
  EXPECT_EQ(refusal<double>(python, "10 ** 400"), "the int is too large for a float");
  EXPECT_EQ(refusal<std::string>(python, "b'a'"), "expected str, got bytes");
  EXPECT_EQ(refusal<std::string>(python, "'\\ud800'"), "the str has a lone surrogate, which UTF-8 cannot hold");
  EXPECT_EQ(refusal<std::vector<std::string>>(python, "'ab'"), "expected list or tuple, got str");
  EXPECT_EQ((refusal<std::pair<int, int>>(python, "1, 2, 3")), "expected 2 items, got 3");
  using Table = std::map<std::string, std::vector<int>>;
  EXPECT_EQ(refusal<Table>(python, "{'a': [1, None]}"), "value of 'a': item 1: expected int, got NoneType");
  EXPECT_EQ(refusal<Table>(python, "{1: []}"), "key 1: expected str, got int");
  EXPECT_THROW(python.make("\xff"), imugi::ConversionError);
  EXPECT_THROW(python.global("\xff"), imugi::ConversionError);
}

TEST(Output, GoesToTheSinks) {
  std::string output, errors;
  Interpreter python({.output = appending_to(output), .error_output = appending_to(errors)});
  python.run(
      "print('caf\xc3\xa9', 1)\nimport sys, warnings\nwarnings.warn('careful')\nsys.stdout.buffer.write(b'raw')");
  EXPECT_EQ(output, "caf\xc3\xa9 1\nraw");
  EXPECT_EQ(errors, "<string>:3: UserWarning: careful\n");
  EXPECT_EQ(error_of(python, "input()").type(), "EOFError");
}

TEST(Errors, HaveTypeMessageAndTraceback) {
  Interpreter python;
  python.run(python.compile("def look(key):\n    return {}[key]\n", "rules.py"));
  auto error = thrown_by<imugi::PythonError>([&] { python.global("look")("tea"); });
  EXPECT_EQ(error.type(), "KeyError");
  EXPECT_EQ(error.message(), "'tea'");
  EXPECT_STREQ(error.what(), "KeyError: 'tea'");
  EXPECT_EQ(error.traceback(),
            "Traceback (most recent call last):\n  File \"rules.py\", line 2, in look\n    return {}[key]\n"
            "           ~~^^^^^\nKeyError: 'tea'\n");
  EXPECT_EQ(error.exception().attribute("args")[0].as<std::string>(), "tea");
  EXPECT_EQ(error_of(python, "import json; json.loads('')").type(), "json.decoder.JSONDecodeError");
  EXPECT_EQ(error_of(python, "1 +").type(), "SyntaxError");
  EXPECT_EQ(complaint_of(python, "raise SystemExit(4)"), "SystemExit: 4");
  EXPECT_EQ(error_of(python, std::string_view("1\0", 2)).type(), "ValueError");
}

TEST(Modules, ComeFromMemory) {
  Interpreter python;
  python.add_module("shop.tax.rates", "from ..base import BASE\ndef fail(): 1 / 0\nRATE = BASE + 1");
  python.add_module("shop.base", "BASE = 19");
  EXPECT_EQ(python.import("shop.tax.rates").attribute("RATE").as<int>(), 20);
  EXPECT_NE(error_of(python, "from shop.tax import rates; rates.fail()").traceback().find("def fail(): 1 / 0"),
            std::string::npos);
  EXPECT_EQ(
      python.eval("__import__('traceback').linecache.getline('shop/base.py', 1, vars(__import__('shop').base))").str(),
      "BASE = 19\n");
  EXPECT_EQ(error_of(python, "import shop.absent").type(), "ModuleNotFoundError");
}

TEST(Modules, ComeFromTheModulePath) {
  TemporaryFolder folder;
  folder.write("plugin.py", "ANSWER = 42");
  Interpreter python({.module_path = {folder.path}});
  EXPECT_EQ(python.import("plugin").attribute("ANSWER").as<int>(), 42);
  EXPECT_FALSE(std::filesystem::exists(folder.path / "__pycache__"));
}

TEST(Options, NameAFolderThatIsMissing) {
  EXPECT_THROW(Interpreter({.grants = {.read = {"/absent/folder"}}}), imugi::UsageError);
  EXPECT_THROW(Interpreter({.library = "/"}), imugi::UsageError);
}

}  // namespace
