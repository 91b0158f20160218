#include "database.h"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace imugi::unicode {
namespace {

using Row = std::vector<std::string>;

constexpr double kNewestAge = 14.0;
// Older characters that later versions made lowercase, and later aliases of older characters.
constexpr char32_t kLowercaseLater[] = {0x10FC, 0xA7F2, 0xA7F3, 0xA7F4, 0xAB69};
constexpr const char* kLaterAliases[] = {"EM", "ARABIC SMALL HIGH LIGATURE ALEF WITH YEH BARREE",
                                         "SUNDANESE LETTER ARCHAIC I"};

std::vector<Row> read_rows(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line.substr(0, line.find('#')) + ';');
    Row row;
    for (std::string field; std::getline(fields, field, ';');) {
      field.erase(0, field.find_first_not_of(" \r"));
      row.push_back(field.substr(0, field.find_last_not_of(" \r") + 1));
    }
    if (row.size() > 1) rows.push_back(std::move(row));
  }
  return rows;
}

char32_t parse_code(const std::string& text) { return std::stoul(text, nullptr, 16); }

std::u32string parse_codes(const std::string& text) {
  std::istringstream words(text);
  std::u32string codes;
  for (std::string word; words >> word;) codes += parse_code(word);
  return codes;
}

// `range` is "0041" or "0041..005A".
template <class Visit>
void for_each_code(const std::string& range, Visit visit) {
  char32_t last = parse_code(range.substr(range.rfind('.') + 1));
  for (char32_t c = parse_code(range); c <= last; ++c) visit(c);
}

// Calls visit(character, row) for each kept character that a row of the file covers.
template <class Visit>
void apply_file(Database& database, const std::string& path, Visit visit) {
  for (const Row& row : read_rows(path)) {
    for_each_code(row[0], [&](char32_t c) {
      if (auto found = database.characters.find(c); found != database.characters.end()) visit(found->second, row);
    });
  }
}

Character parse_character(char32_t c, const Row& row) {
  Character character;
  if (row[1][0] != '<') character.name = row[1];
  const std::string& category = character.category = row[2];
  character.combining = std::stoi(row[3]);
  const std::string& direction = character.bidirectional = row[4];
  character.decomposition_tag = row[5].substr(0, row[5].find('>') + 1);
  character.decomposition = parse_codes(row[5].substr(character.decomposition_tag.size()));
  if (!row[7].empty()) character.digit = std::stoi(row[7]);
  character.cases[static_cast<int>(Case::Upper)] = parse_codes(row[12]);
  character.cases[static_cast<int>(Case::Lower)] = parse_codes(row[13]);
  character.cases[static_cast<int>(Case::Title)] = parse_codes(row[14].empty() ? row[12] : row[14]);

  auto flag_if = [&](bool condition, Flag flag) { character.flags |= condition ? flag : 0; };
  flag_if(category[0] == 'L', kAlpha);
  flag_if(category == "Lt", kTitle);
  flag_if(category == "Zs" || direction == "WS" || direction == "B" || direction == "S", kSpace);
  flag_if(category == "Zl" || direction == "B" || c == '\v' || c == '\f', kLineBreak);
  flag_if(c == ' ' || (category[0] != 'C' && category[0] != 'Z'), kPrintable);
  flag_if(!row[6].empty(), kDecimal);
  flag_if(!row[7].empty(), kDigit);
  flag_if(row[9] == "Y", kMirrored);
  return character;
}

void read_characters(Database& database, const std::string& folder) {
  for (const Row& row : read_rows(folder + "/DerivedAge.txt")) {
    double age = std::stod(row[1]);
    if (age <= kNewestAge) for_each_code(row[0], [&](char32_t c) { database.ages[c] = age; });
  }
  char32_t previous = 0;
  for (const Row& row : read_rows(folder + "/UnicodeData.txt")) {
    char32_t last = parse_code(row[0]);
    Character character = parse_character(last, row);
    for (char32_t c = row[1].ends_with("Last>") ? previous : last; c <= last; ++c) {
      if (database.ages.contains(c)) database.characters[c] = character;
    }
    previous = last;
  }
}

void read_properties(Database& database, const std::string& folder) {
  const std::map<std::string, Flag> flags = {{"Lowercase", kLower},    {"Uppercase", kUpper},
                                             {"Cased", kCased},        {"Case_Ignorable", kCaseIgnorable},
                                             {"XID_Start", kXidStart}, {"XID_Continue", kXidContinue}};
  apply_file(database, folder + "/DerivedCoreProperties.txt", [&](Character& character, const Row& row) {
    if (auto found = flags.find(row[1]); found != flags.end()) character.flags |= found->second;
  });
  for (char32_t c : kLowercaseLater) database.characters[c].flags &= ~(kLower | kCased);

  apply_file(database, folder + "/EastAsianWidth.txt",
             [](Character& character, const Row& row) { character.east_asian_width = row[1]; });
  apply_file(database, folder + "/extracted/DerivedNumericValues.txt", [](Character& character, const Row& row) {
    character.numeric = row[3];
    character.flags |= kNumeric;
  });
  apply_file(database, folder + "/DerivedNormalizationProps.txt", [](Character& character, const Row& row) {
    if (row[1] == "Full_Composition_Exclusion") character.composition_excluded = true;
  });
  apply_file(database, folder + "/SpecialCasing.txt", [](Character& character, const Row& row) {
    if (!row[4].empty()) return;  // Depends on language or context.
    character.cases[static_cast<int>(Case::Lower)] = parse_codes(row[1]);
    character.cases[static_cast<int>(Case::Title)] = parse_codes(row[2]);
    character.cases[static_cast<int>(Case::Upper)] = parse_codes(row[3]);
  });
  apply_file(database, folder + "/CaseFolding.txt", [](Character& character, const Row& row) {
    if (row[1] == "C" || row[1] == "F") character.cases[static_cast<int>(Case::Fold)] = parse_codes(row[2]);
  });
}

}  // namespace

Database read_database(const std::string& folder) {
  Database database;
  read_characters(database, folder);
  read_properties(database, folder);
  for (const Row& row : read_rows(folder + "/NameAliases.txt")) {
    if (database.characters.contains(parse_code(row[0]))) database.aliases[row[1]] = parse_code(row[0]);
  }
  for (const char* alias : kLaterAliases) database.aliases.erase(alias);
  for (const Row& row : read_rows(folder + "/NamedSequences.txt")) database.sequences[row[0]] = parse_codes(row[1]);
  return database;
}

}  // namespace imugi::unicode
