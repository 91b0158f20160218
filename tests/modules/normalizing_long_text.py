"""Long text is normalised in stretches, and no cut between them changes the result."""
import unicodedata

# In each, the last character or what it decomposes to joins or passes what is before it.
CLUSTERS = ["e\u0301", "\u1100\u1161", "\u1100\u1161\u11a8", "\uac00\u11c2", "\u09c7\u09be", "\uff76\uff9e",
            "\u3131\u314f", "\u0f40\u0f74\u0f73", "q\u0307\u0323", "\U00011131\U00011127", "\u0221\u0301\U0002f868"]

for database in unicodedata, unicodedata.ucd_3_2_0:
    for form in "NFC", "NFD", "NFKC", "NFKD":
        for cluster in CLUSTERS:
            for padding in "\u4e00" * 1022, "\u4e00" * 1023:
                assert database.normalize(form, padding + cluster) == padding + database.normalize(form, cluster)

assert unicodedata.normalize("NFC", "q" + "\u0307\u0323" * 1500) == "q" + "\u0323" * 1500 + "\u0307" * 1500
