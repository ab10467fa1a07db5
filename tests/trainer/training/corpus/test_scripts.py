import pytest

from gramvec_trainer import TrainConfig, train

pytestmark = pytest.mark.filterwarnings("ignore:the vectors are all alike", "ignore:most vectors")

JAPANESE = "雪舟は室町時代に活躍した水墨画家である。"


@pytest.mark.parametrize(
    ("line", "given", "lengths"),
    [
        (JAPANESE, {}, (1, 3)),
        (JAPANESE, {"maxn": 5}, (1, 5)),
        ("今天天气很好，我们去图书馆学习中文。", {}, (1, 3)),
        ("เขาทำงานที่บ้านและดื่มน้ำทุกวัน", {}, (3, 6)),
        ("The painter Sesshū (雪舟) worked with ink.", {}, (3, 6)),
    ],
)
def test_ngram_lengths_suit_the_script(tmp_path, line, given, lengths):
    config = TrainConfig(dim=24, epochs=1, sample=0, threads=1, **given)
    settings = train([line] * 200, tmp_path / "m", config).info()["settings"]
    assert (settings["minn"], settings["maxn"]) == lengths
