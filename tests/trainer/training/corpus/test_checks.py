import warnings

import pytest

from gramvec import InputError
from gramvec._base.progress import silent
from gramvec._text.tokenizers import get_tokenizer
from gramvec_trainer import TrainConfig
from gramvec_trainer._training.corpus.encoding import encode_corpus
from tests.helpers import topic_lines

UNSEGMENTED = {
    "japanese": "京都には古い寺がたくさんあり、春になると多くの人が桜を見に訪れる。",
    "chinese": "今天天气很好，他在图书馆学习中文，晚上回家吃饭。",
    "thai": "เขาทำงานที่บ้านและดื่มน้ำทุกวัน แต่วันนี้ฝนตกหนักมากจนออกไปไม่ได้",
    "khmer": "ខ្ញុំចូលចិត្តអានសៀវភៅនៅផ្ទះរាល់ថ្ងៃ។",
}


@pytest.fixture
def encode(tmp_path):
    def run(lines, tokenizer):
        config = TrainConfig(tokenizer=tokenizer, min_count=1)
        return encode_corpus([f"{line}\n" for line in lines], config, tmp_path, 1, silent)

    return run


@pytest.mark.parametrize("language", UNSEGMENTED)
def test_clauses_are_never_learnt_in_silence(encode, language):
    lines = [UNSEGMENTED[language]] * 9 + ["two words"]
    with pytest.raises(InputError, match="pass `tokenizer='words'`"):
        encode(lines, "unicode")
    with pytest.warns(UserWarning, match="pass `tokenizer='words'`"):
        encode(lines, "whitespace")


@pytest.mark.parametrize("tokenizer", ["sudachi", "sudachi-normalized"])
def test_sudachi_is_refused_thai(encode, tokenizer):
    with pytest.raises(InputError, match="pass `tokenizer='words'`"):
        encode([UNSEGMENTED["thai"]] * 9, tokenizer)


def test_a_corpus_that_is_partly_clauses_gets_a_warning(encode):
    with pytest.warns(UserWarning, match=r"[23]\d% of the corpus"):
        encode([UNSEGMENTED["chinese"]] * 50 + topic_lines(100), "unicode")


@pytest.mark.parametrize("language", UNSEGMENTED)
def test_segmented_text_passes(encode, language):
    tokens = get_tokenizer("words").tokens(UNSEGMENTED[language])
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert set(encode([UNSEGMENTED[language]], "words").vocabulary) == set(tokens)
        for tokenizer in ("unicode", "whitespace"):
            assert encode([" ".join(tokens)], tokenizer).words == len(tokens)
