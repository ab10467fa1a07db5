"""Text in many scripts, and text made to be awkward."""

from hypothesis import strategies as st

SENTENCES = [
    "We’ll use C++, C# and .NET for -35 or 3.5, not web_2.",
    "L’homme qu'il a vu à l’École; die Bundes\u00adregierung in der Straße.",
    "İstanbul'da Işık var. ΟΔΟΣ Αθηνάς. Привет, мир!",
    "من می\u200cخواهم كتـاب كِتَاب را بخوانم",
    "שָׁלוֹם צה״ל ג׳ירפה",
    "हिन्दी भाषा क्\u200dष। 한국어를 2020년에 ㅋㅋ",
    "今天天气很好，我们去图书馆学习中文。",
    "雪舟は室町時代に活躍した水墨画家で、ｶﾞｲﾄﾞとコンピューターサイエンスを学ばなかった。",
    "เขาทำงานที่บ้านและดื่มน้ำทุกวัน ຂ້ອຍມັກພາສາລາວ",
    "ខ្ញុំស្រលាញ់ភាសាខ្មែរ ကျွန်တော်ကျောင်းသွားတယ်",
    "love❤️it 👍🏽 👨\u200d👩\u200d👧 🇯🇵🇫🇷 1️⃣",
]
_CHARACTERS = (
    "aAiI19 \n\t\0\r.,:;'\"’‘-−+#_(/=é\u0301\u0307ΣςİığßẞȺﬁ½²…㍿ｶﾞーか\u3099゛京都の\u1100\u1161가ㅏ"
    "किא״ـَำ\u0e4dาก\u00a0\u00ad\u200b\u200c\u200d\u202f\u2028\ufe0f\u20e3\ufe33😀🏽🇯™𠮷"
)
_FRAGMENTS = st.builds(
    lambda sentence, start, length: sentence[start : start + length],
    st.sampled_from(SENTENCES),
    st.integers(0, 40),
    st.integers(1, 15),
)
AWKWARD_TEXTS = st.lists(
    st.sampled_from(_CHARACTERS) | _FRAGMENTS | st.characters(codec="utf-8"), max_size=12
).map("".join)
