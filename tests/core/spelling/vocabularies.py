"""Models with chosen counts, whose words' vectors follow their topics."""

import numpy as np

from gramvec._model.manifest import Description, Settings
from gramvec._model.writer import describe_tokenizer, draft_model
from gramvec._tables.ngram_index import build_ngram_index
from gramvec._tables.subwords import Subwords
from gramvec._tables.vocabulary import Vocabulary
from gramvec._text.tokenizers import get_tokenizer
from tests.helpers import syllable_words


def counted(words, count):
    return dict.fromkeys(words.split(), count)


TOPICS = ["new york times london", "saddle horse rider", "garden house window"]
STEMS = syllable_words(400)
COUNTS = {
    **counted("the of a in is to s t", 40_000),
    **counted(" ".join(TOPICS), 3000),
    **counted("government network football foot ball does café straße homme", 1000),
    **counted("ipad iphone ddr charger facet boil boils toil tools правительство", 200),
    **counted("ワイヤレス マウス ヨーロッパ コンピューター ゲーム 東京 金閣寺 route66", 500),
    **{stem + ending: 5 for stem in STEMS for ending in ("l", "ls")},
}


def write_model(path, counts, tokenizer="words", as_written=False, topics=TOPICS):
    words = sorted(counts, key=counts.get, reverse=True)
    chance = np.random.default_rng(0)
    vectors = chance.standard_normal((len(words), 64), np.float32)
    for topic in topics:
        members = [row for row, word in enumerate(words) if word.lower() in topic.split()]
        vectors[members] += chance.standard_normal(64, np.float32)
    vocabulary = Vocabulary.build(
        [word.encode() for word in words], np.array([counts[word] for word in words])
    )
    no_rows = np.empty(0, np.int32)
    with draft_model(path) as draft:
        draft.write_vocabulary(vocabulary)
        draft.write_ngram_index(build_ngram_index(vocabulary.strings, Subwords(0, 0, 0), no_rows))
        draft.write_table("vectors", 64, [vectors])
        draft.write_table("ngram_vectors", 64, [vectors[:0]])
        tokenizer_info = describe_tokenizer(get_tokenizer(tokenizer, as_written))
        draft.publish(Description(settings=Settings(dim=64), tokenizer=tokenizer_info))
    return path
