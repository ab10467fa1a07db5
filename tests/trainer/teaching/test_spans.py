from gramvec_trainer._teaching.spans import FEWEST_WORDS, MOST_WORDS, SpanSampler

PARAGRAPH = " ".join(f"wörd{number}" for number in range(3000))


def sample(blocks, most=1000):
    sampler = SpanSampler(most)
    for block in blocks:
        sampler.add(block)
    return sampler.spans()


def test_short_lines_are_spans_as_they_were_written():
    assert sorted(sample(["Sony TV, 40 in.\r\n\n  \nA\nA\n", "last"])) == [
        "A",
        "Sony TV, 40 in.",
        "last",
    ]


def test_a_long_line_is_cut_between_words():
    spans = sample([PARAGRAPH])
    assert all(f" {span} " in f" {PARAGRAPH} " for span in spans)
    sizes = {len(span.split()) for span in spans if not span.endswith("2999")}
    assert sizes == set(range(FEWEST_WORDS, MOST_WORDS + 1))


def test_text_without_spaces_is_cut_too():
    text = "".join(f"京都の寺院は{number}年に建てられた。" for number in range(100))
    spans = sample([text])
    assert len(spans) > 50
    assert all(span in text and len(span) <= 2 * MOST_WORDS for span in spans)


def test_the_sample_is_even_and_a_smaller_one_is_part_of_it():
    blocks = ["".join(f"{block} {line}\n" for line in range(500)) for block in range(4)]
    spans = sample(blocks, 400)
    assert len(spans) == 400
    assert all(70 < sum(span.startswith(str(block)) for span in spans) < 130 for block in range(4))
    assert sample(blocks, 50) == spans[:50]
