// Where Python's tables differ from the GNU C library's. tools/compare_codecs.py finds any that remain.
#include "modules/cjk/charset.h"

namespace imugi::cjk {
namespace {

constexpr Correction unused(Code first, Code last) { return {first, kUnmapped, last - first + 1}; }
constexpr Correction unused(Code code) { return unused(code, code); }
constexpr Correction read(Code code, char32_t character, uint32_t count = 1) {
  return {code, character, count, Correction::OnlyDecoding};
}
constexpr Correction written(Code code, char32_t character) { return {code, character, 1, Correction::OnlyEncoding}; }

constexpr Correction kControls[] = {unused(0x80, 0x9F)};
constexpr Correction kEucKr[] = {unused(0xA2E8)};

// A lone consonant may also be spelled as the end of an empty syllable.
constexpr Correction kJohab[] = {unused(0xD9E8),       read(0x8441, 0x3000),   read(0x8442, 0x3131, 2),
                                 read(0x8445, 0x3134), read(0x8448, 0x3137),   read(0x8449, 0x3139),
                                 read(0x8451, 0x3141), read(0x8453, 0x3142),   read(0x8455, 0x3145, 3),
                                 read(0x8458, 0x3148), read(0x8459, 0x314A, 5)};

// The edition of 2000, before these left the private use area.
constexpr Correction kGb18030[] = {
    {0xA6D9, 0xE78D, 7},     {0xA6EC, 0xE794, 2},     {0xA6F3, 0xE796},        {0xA8BC, 0xE7C7},
    {0xFE51, 0xE816, 3},     {0xFE59, 0xE81E},        {0xFE61, 0xE826},        {0xFE66, 0xE82B, 2},
    {0xFE6C, 0xE831, 2},     {0xFE76, 0xE83B},        {0xFE7E, 0xE843},        {0xFE90, 0xE854, 2},
    {0xFEA0, 0xE864},        {0x8135F437, 0x1E3F},    {0x82359037, 0x9FB4, 3}, {0x82359130, 0x9FB7, 5},
    {0x84318236, 0xFE10, 4}, {0x84318330, 0xFE14, 6}, {0x95329031, 0x20087},   {0x95329033, 0x20089},
    {0x95329730, 0x200CC},   {0x9536B937, 0x215D7},   {0x9630BA35, 0x2298F},   {0x9635B630, 0x241FE},
};

// Kana, Cyrillic and circled numbers.
constexpr Correction kBig5Extras[] = {
    unused(0x80),         {0xC6A1, 0x30FE},       {0xC6A2, 0x309D, 2},  {0xC6A4, 0x3005},    {0xC6A5, 0x3041, 83},
    {0xC6F8, 0x30A1, 7},  {0xC740, 0x30A8, 63},   {0xC7A1, 0x30E7, 16}, {0xC7B1, 0x414, 2},  {0xC7B3, 0x401},
    {0xC7B4, 0x416, 7},   {0xC7BB, 0x423, 19},    {0xC7CE, 0x451},      {0xC7CF, 0x436, 26}, {0xC7E9, 0x2460, 10},
    {0xC7F3, 0x2474, 10}, unused(0xC7FD, 0xC8FE),
};
constexpr Correction kBig5[] = {
    {0xA145, 0x2022}, {0xA14E, 0xFF64}, {0xA1C2, 0x203E}, {0xA1E3, 0x223C},  {0xA1F2, 0x2641}, {0xA1F3, 0x2609},
    {0xA241, 0xFF0F}, {0xA242, 0xFF3C}, {0xA244, 0xA5},   {0xA246, 0xA2, 2}, unused(0xA3E1),   unused(0xF9D6, 0xF9FE),
};
constexpr Correction kCp950[] = {written(0xA246, 0xA2),   written(0xA247, 0xA3),   written(0xA244, 0xA5),
                                 written(0xA145, 0x2022), written(0xA1C2, 0x203E), written(0xA1E3, 0x223C),
                                 written(0xA1F3, 0x2609), written(0xA1F2, 0x2641), written(0xA14E, 0xFF64)};
constexpr Correction kHongKong[] = {unused(0x80),         unused(0x877A, 0x87DF), {0xA15A, 0x2574},
                                    {0xA1C3, 0xFFE3},     {0xA1C5, 0x2CD},        read(0xA1FE, 0xFF0F),
                                    read(0xA240, 0xFF3C), read(0xA2CC, 0x5341),   read(0xA2CE, 0x5345)};

constexpr Correction kYenAndOverline[] = {written(0x5C, 0xA5), written(0x7E, 0x203E)};
constexpr Correction kCp932[] = {
    {0x80, 0x80},           {0xA0, 0xF8F0},        {0xFD, 0xF8F1, 3},       written(0x8191, 0xA2),
    written(0x8192, 0xA3),  written(0x81CA, 0xAC), written(0x8161, 0x2016), written(0x817C, 0x2212),
    written(0x8160, 0x301C)};
constexpr Correction kEucJp[] = {unused(0x80, 0x9F), read(0x8FA2B7, '~')};
constexpr Correction kShiftJis2004[] = {{0x5C, 0xA5},   {0x7E, 0x203E}, {0x815C, 0x2015},
                                        {0x815F, '\\'}, {0x81B0, '~'},  {0x81D4, 0x2985, 2}};
constexpr Correction kEucJis2004[] = {{0xA1BD, 0x2015}, {0xA2D6, 0x2985, 2}};
// What the edition of 2004 added or changed.
constexpr Correction kShiftJis2000[] = {unused(0x879F), unused(0x889E),         unused(0x9873),  unused(0x989E),
                                        unused(0xEAA5), unused(0xEFF8, 0xEFFC), {0xFC5A, 0x9B1D}};
constexpr Correction kEucJis2000[] = {unused(0xAEA1), unused(0xAFFE),         unused(0xCFD4),    unused(0xCFFE),
                                      unused(0xF4A7), unused(0xFEFA, 0xFEFE), {0x8FFDBB, 0x9B1D}};

}  // namespace

CharsetSpec describe(CharsetId id) {
  using enum CharsetId;
  switch (id) {
    case EucKr: return {"EUC-KR", kControls, kEucKr};
    case Cp949: return {"CP949"};
    case Johab: return {"JOHAB", kJohab};
    case Gb2312: return {"GB2312"};
    case Gbk: return {"GBK", kControls};
    case Gb18030: return {"GB18030", kGb18030};
    case Big5: return {"BIG5", kBig5Extras, kBig5};
    case Cp950: return {"BIG5", kBig5Extras, kCp950};
    case Big5Hkscs: return {"BIG5-HKSCS", kHongKong};
    case ShiftJis: return {"SHIFT_JIS", kYenAndOverline};
    case Cp932: return {"CP932", kCp932};
    case ShiftJis2004: return {"SHIFT_JISX0213", kShiftJis2004};
    case ShiftJisX0213: return {"SHIFT_JISX0213", kShiftJis2004, kShiftJis2000};
    case EucJp: return {"EUC-JP", kYenAndOverline, kEucJp};
    case EucJis2004: return {"EUC-JISX0213", kEucJis2004};
    case EucJisX0213: return {"EUC-JISX0213", kEucJis2004, kEucJis2000};
    default: return {"ISO-8859-7"};
  }
}

}  // namespace imugi::cjk
