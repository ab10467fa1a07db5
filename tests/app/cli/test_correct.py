import dataclasses

from tests.app.in_process import run


def test_the_text_goes_to_standard_output_and_the_changes_beside_it(model_path):
    result = run("correct", model_path, "Goverment,", "pianoconcert")
    assert result.stdout == "Government, piano concert\n"
    assert [line.split("(")[0] for line in result.stderr.splitlines()] == [
        "  Goverment -> Government ",
        "  pianoconcert -> piano concert ",
    ]


def test_json_equals_the_answer_in_python(model, model_path):
    answer = run("correct", model_path, "a goverment", "--min-confidence", "0", "--json").json()
    assert answer == dataclasses.asdict(model.correct("a goverment", min_confidence=0))
    assert answer["changes"]


def test_a_collection_corrects_to_its_own_words(catalogue):
    answer = run("correct", catalogue.path, "voilin", "--min-confidence", "0", "--json").json()
    assert answer == dataclasses.asdict(catalogue.correct("voilin", min_confidence=0))
    assert answer["text"] == "violin"


def test_a_bad_threshold_is_named_by_its_flag(model_path):
    error = run("correct", model_path, "a", "--min-confidence", "80").error()
    assert "--min-confidence must be" in error


def test_standard_input_has_a_query_on_each_line(model_path):
    result = run("correct", model_path, "-", stdin=b"goverment\n\nvoilin 3\n")
    assert result.stdout == "government\n\nviolin 3\n"
