// Hangul syllables, whose parts and names are computed rather than listed.
#pragma once

namespace imugi::hangul {

inline constexpr char32_t kFirstSyllable = 0xAC00;
inline constexpr char32_t kFirstLead = 0x1100;
inline constexpr char32_t kFirstVowel = 0x1161;
inline constexpr char32_t kNoTail = 0x11A7;  // One before the first tail.
inline constexpr unsigned kLeads = 19, kVowels = 21, kTails = 28;
inline constexpr unsigned kSyllables = kLeads * kVowels * kTails;

constexpr bool is_syllable(char32_t c) { return c - kFirstSyllable < kSyllables; }
constexpr unsigned lead(char32_t syllable) { return (syllable - kFirstSyllable) / (kVowels * kTails); }
constexpr unsigned vowel(char32_t syllable) { return (syllable - kFirstSyllable) / kTails % kVowels; }
constexpr unsigned tail(char32_t syllable) { return (syllable - kFirstSyllable) % kTails; }

}  // namespace imugi::hangul
