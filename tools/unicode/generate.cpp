// Writes the tables behind base/unicode.h.  Usage: generate_unicode DATA_FOLDER OUTPUT_FOLDER
//
// Each output is included by the one file of src/base that declares its row types.

#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "database.h"

namespace imugi::unicode {
namespace {

using Rows = std::vector<std::string>;

// Numbers distinct values in order of first appearance.
template <class Value>
struct Pool {
  std::map<Value, size_t> indexes;
  std::vector<Value> values;

  size_t add(const Value& value) {
    auto [position, added] = indexes.try_emplace(value, values.size());
    if (added) values.push_back(value);
    return position->second;
  }
};

std::string spell(const std::string& code) { return code; }
std::string spell(int64_t number) { return std::to_string(number); }
std::string quote(const std::string& text) { return '"' + text + '"'; }

template <class... Fields>
std::string braces(const Fields&... fields) {
  return '{' + ((spell(fields) + ',') + ...) + '}';
}

template <class Items>
std::string braced_list(const Items& items) {
  std::string text = "{";
  for (const auto& item : items) text += spell(item) + ',';
  return text + '}';
}

template <class Items>
void write_table(std::ostream& out, const char* declaration, const Items& items) {
  out << "constexpr " << declaration << " = {\n";
  for (const auto& item : items) out << spell(item) << ",\n";
  out << "};\n";
}

unsigned flags_of(const Character& character) {
  auto is_long = [](const std::u32string& mapping) { return mapping.size() > 1; };
  return character.flags | (std::any_of(character.cases, std::end(character.cases), is_long) ? kSpecialCase : 0);
}

std::string record_row(char32_t c, const Character& character, Pool<std::string>& numerics, Rows& special_cases) {
  std::vector<int64_t> offsets;
  Rows mappings;
  unsigned flags = flags_of(character);
  for (std::u32string mapping : character.cases) {
    if (mapping.empty()) mapping = {c};
    offsets.push_back(int64_t{mapping[0]} - c);
    mappings.push_back(braced_list(mapping));
  }
  if (flags & kSpecialCase) special_cases.push_back(braces(c, braced_list(mappings)));
  size_t numeric = numerics.add(character.numeric.empty() ? "0.0" : character.numeric + ".0");
  return braces(braced_list(offsets), flags, character.digit, numeric, character.combining, quote(character.category),
                quote(character.bidirectional), quote(character.east_asian_width));
}

// Two levels: a block of code points names a run of record numbers, and equal runs are stored once.
void write_properties(std::ostream& out, const Database& database) {
  Pool<std::string> records, numerics;
  Rows special_cases;
  std::vector<size_t> record_of(kMaxCodePoint + 1, records.add(record_row(0, {}, numerics, special_cases)));
  std::vector<unsigned> latin1_flags;
  for (const auto& [c, character] : database.characters) {
    record_of[c] = records.add(record_row(c, character, numerics, special_cases));
    if (c < 256) latin1_flags.push_back(flags_of(character));
  }
  Pool<std::vector<size_t>> runs;
  std::vector<size_t> blocks, indexes;
  constexpr int kBlockSize = 1 << tables::kBlockShift;
  for (auto first = record_of.begin(); first != record_of.end(); first += kBlockSize) {
    blocks.push_back(runs.add({first, first + kBlockSize}));
  }
  for (const auto& run : runs.values) indexes.insert(indexes.end(), run.begin(), run.end());

  std::vector<char32_t> edges;
  for (char32_t c = 0; c <= kMaxCodePoint; ++c) {
    bool old = database.characters.contains(c) && database.ages.at(c) <= 3.2;
    if (old != (edges.size() % 2 == 1)) edges.push_back(c);
  }
  write_table(out, "uint16_t kLatin1Flags[256]", latin1_flags);
  write_table(out, "uint16_t kBlocks[]", blocks);
  write_table(out, "uint16_t kRecordIndexes[]", indexes);
  write_table(out, "Record kRecords[]", records.values);
  write_table(out, "double kNumericValues[]", numerics.values);
  write_table(out, "SpecialCase kSpecialCases[]", special_cases);
  write_table(out, "char32_t kVersion32Edges[]", edges);
}

void write_normalization(std::ostream& out, const Database& database) {
  Pool<std::string> tags;
  tags.add(quote(""));
  Rows decompositions, compositions;
  std::u32string parts;
  std::map<std::u32string, char32_t> composites;
  for (const auto& [c, character] : database.characters) {
    const std::u32string& decomposition = character.decomposition;
    if (decomposition.empty()) continue;
    size_t tag = tags.add(quote(character.decomposition_tag));
    decompositions.push_back(braces(c, parts.size(), decomposition.size(), tag));
    parts += decomposition;
    if (tag == 0 && !character.composition_excluded) composites[decomposition] = c;
  }
  for (const auto& [pair, c] : composites) compositions.push_back(braces(pair[0], pair[1], c));
  write_table(out, "char kDecompositionTags[][12]", tags.values);
  write_table(out, "char32_t kDecompositionParts[]", parts);
  write_table(out, "Decomposition kDecompositions[]", decompositions);
  write_table(out, "Composition kCompositions[]", compositions);
}

// A name is a run of word numbers. Characters come first, in code order, then aliases, then sequences.
void write_names(std::ostream& out, const Database& database) {
  Pool<std::string> words;
  std::vector<size_t> name_words, starts, codes, alphabetical;
  std::map<std::string, size_t> numbers;
  auto add_name = [&](const std::string& name, size_t code) {
    numbers[name] = codes.size();
    codes.push_back(code);
    starts.push_back(name_words.size());
    std::istringstream stream(name);
    for (std::string word; stream >> word;) name_words.push_back(words.add(word));
  };
  for (const auto& [c, character] : database.characters) {
    if (!character.name.empty()) add_name(character.name, c);
  }
  out << "constexpr size_t kCharacterNameCount = " << codes.size() << ";\n";
  for (const auto& [name, c] : database.aliases) add_name(name, c);
  std::u32string sequences;
  for (const auto& [name, sequence] : database.sequences) {
    add_name(name, kMaxCodePoint + 1 + sequences.size());
    sequences += sequence + U'\0';
  }
  starts.push_back(name_words.size());
  for (const auto& entry : numbers) alphabetical.push_back(entry.second);

  std::vector<size_t> word_starts = {0};
  out << "constexpr char kWordText[] =\n";
  for (const std::string& word : words.values) {
    out << quote(word) << '\n';
    word_starts.push_back(word_starts.back() + word.size());
  }
  out << ";\n";
  write_table(out, "uint32_t kWordStarts[]", word_starts);
  write_table(out, "uint16_t kNameWords[]", name_words);
  write_table(out, "uint32_t kNameStarts[]", starts);
  write_table(out, "char32_t kNameCodes[]", codes);
  write_table(out, "uint16_t kAlphabeticalNames[]", alphabetical);
  write_table(out, "char32_t kSequences[]", sequences);
}

void write_file(const std::string& path, void (*write)(std::ostream&, const Database&), const Database& database) {
  std::ofstream out(path);
  out << "// Generated by tools/unicode from the Unicode Character Database, (c) Unicode, Inc.\n";
  write(out, database);
  if (!out.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace
}  // namespace imugi::unicode

int main(int argc, char** argv) try {
  using namespace imugi::unicode;
  if (argc != 3) throw std::runtime_error("usage: generate_unicode DATA_FOLDER OUTPUT_FOLDER");
  Database database = read_database(argv[1]);
  std::string folder = argv[2];
  write_file(folder + "/unicode_properties.inc", write_properties, database);
  write_file(folder + "/unicode_normalization.inc", write_normalization, database);
  write_file(folder + "/unicode_names.inc", write_names, database);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
