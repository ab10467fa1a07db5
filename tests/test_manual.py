"""The manual's commands do what it says, and its links lead somewhere.

Everything is real but the data and the default teacher, whose place a tiny ONNX model takes. It
knows only the words of `TOPIC_OF`, and they stand in for a language's word list too.
"""

import contextlib
import itertools
import json
import os
import re
import shlex
import shutil
from pathlib import Path

import fasttext
import numpy as np
import pandas as pd
import pytest

import gramvec
from tests.app.in_process import run
from tests.app.serving import serving
from tests.core.convert.samples import assert_same_vectors, train_fasttext
from tests.helpers import TOPIC_OF, topic_lines
from tests.programs import find_program, output_of
from tests.teachers import write_onnx_teacher

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # The corpora are tiny.

ROOT = Path(__file__).parents[1]
TASKS = "docs/README.md"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
CODE_BLOCK = re.compile(r"(?s)```(\w*)\n(.*?)```")

TEAMS = {
    "cards": ["card has not arrived", "card is broken", "new card is lost", "card has expired"],
    "logins": ["password is wrong", "login fails", "account is locked", "code is not accepted"],
    "refunds": ["refund is late", "money was taken twice", "bill is too high", "fee is unfair"],
}
QUESTIONS = [
    (f"{start} {problem} {end}".strip(), team)
    for team, problems in TEAMS.items()
    for start, problem, end in itertools.product(["my", "the"], problems, ["", "again", "today"])
]
FILES = {
    "corpus.txt": "\n".join(topic_lines(300)),
    "new.txt": "\n".join(f"{line} ukulele" for line in topic_lines(50)),
    "products.csv": "sku,title,brand,price\n"
    "H-1,Wireless headphones,Sony,80\n"
    "H-2,Studio headphones,Sony,300\n"
    "V-1,Student violin,Yamaha,95\n"
    "P-1,Digital piano,Yamaha,700\n",
    "faq.csv": "question\nWhere is the concert?\nHow can I change the password?\nIs dinner free?\n",
    "questions.csv": "text,team\n" + "".join(f"{text},{team}\n" for text, team in QUESTIONS),
    "labelled.txt": "".join(f"__label__{team} {text}\n" for text, team in QUESTIONS),
    "inbox.csv": "text\nhelp: my password is wrong\nmy refund is very late\n",
    "customers.csv": "name,address\n"
    "Acme Trading Ltd,12 Harbour Road\n"
    "Birch Bakery,7 Mill Lane\n"
    "ACME Trading Limited,12 Harbour Rd\n",
    "sample.csv": "query,id\nstudent violin,V-1\nzzzz,\n",
    "handbook/accounts.md": "# Passwords\nTo reset a password, ask the desk.\n",
    "pairs.tsv": "sushi\tnoodle\t9\nsushi\tsenate\t1\nviolin\tpiano\t8\nwhale\topera\t2\n",
    "typos.tsv": "goverment\tgovernment\n",
}


class Reader(contextlib.ExitStack):
    """Types the manual's commands. A server that they start runs until the reader is closed."""

    def __init__(self):
        super().__init__()
        self.printed, self.variables, self.server = {}, {}, None

    def follow(self, page, heading=None):
        """Run the code under a heading, or in a whole page. Return what its Python defined."""
        text, names = (ROOT / page).read_text("utf-8"), {}
        if heading:
            text = re.split(r"\n##+ ", text.split(f"# {heading}\n")[1])[0]
        blocks = CODE_BLOCK.findall(text)
        assert blocks
        for language, code in blocks:
            if language == "python":
                exec(self._addressed(code), names)
            else:
                for command in code.replace("\\\n", "").splitlines():
                    self.type(command)
        return names

    def type(self, command):
        expanded = re.sub(r"\$(\w+)", lambda name: self.variables[name[1]], command)
        match shlex.split(self._addressed(expanded), comments=True):
            case ["pip" | "python3", *_]:
                pass  # The tests run in such an installation.
            case [assignment]:
                self.variables.update([assignment.split("=", 1)])
            case ["gramvec", "serve", *arguments]:
                self.server = self.enter_context(serving(*arguments))
            case [assignment, "gramvec", "serve", *arguments]:
                env = dict([assignment.split("=", 1)])
                self.server = self.enter_context(serving(*arguments, env=env))
            case ["gramvec", *arguments]:
                status, self.printed[command], messages = run(*arguments)
                assert status == 0, (command, messages)
            case ["curl", *arguments]:
                curl = find_program("curl"), "--fail", "--noproxy", "*"
                self.printed[command] = json.loads(output_of(*curl, *arguments))
            case _:
                pytest.fail(f"cannot run {command}")

    def answer(self, part):
        """What the one command that contains `part` printed."""
        [printed] = [printed for command, printed in self.printed.items() if part in command]
        return printed

    def _addressed(self, code):
        return re.sub("localhost:8000", lambda _: self.server.url.removeprefix("http://"), code)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A user's files, and the model `general` that the first task makes."""
    folder = tmp_path_factory.mktemp("files")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    orders = pd.DataFrame({"item": ["yamaha digtal piano", "garden hose"]})
    orders.to_excel(folder / "orders.xlsx", index=False)
    teacher = os.fspath(write_onnx_teacher(tmp_path_factory.mktemp("teacher")))
    with pytest.MonkeyPatch.context() as patch:
        for name in ("ENGLISH_TEACHER", "MULTILINGUAL_TEACHER"):
            patch.setattr(f"gramvec_trainer._teaching.languages.{name}", teacher)
        patch.setattr("wordfreq.get_frequency_dict", lambda *_: dict.fromkeys(TOPIC_OF, 0.01))
        assert run("teach", "--language", "en", "-o", folder / "general").status == 0
        yield folder


@pytest.fixture
def reader(files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    with Reader() as reader:
        yield reader


def topics_of(words):
    return {TOPIC_OF[word] for word in words}


def test_serve_vectors_and_replace_an_embeddings_api(reader):
    shutil.rmtree("general")
    reader.follow(TASKS, "Serve vectors for every word")
    model = gramvec.load("general")
    unseen, repaired = reader.answer("/v1/vector"), reader.answer("/v1/neighbors")
    assert unseen["status"] == "composed"
    assert TOPIC_OF[model.neighbors(unseen["vector"])[0].word] == "music"
    assert repaired["spelling"] == "government"
    assert topics_of(each["word"] for each in repaired["neighbors"]) == {"state"}
    listed = reader.answer("neighbors taught").splitlines()[1:]
    assert topics_of(line.split()[0] for line in listed) == {"music"}

    reply = reader.follow(TASKS, "Replace an embeddings API")["reply"]
    assert TOPIC_OF[model.neighbors(reply.data[0].embedding)[0].word] == "state"
    titles = pd.read_csv("products.csv")["title"]
    np.testing.assert_array_equal(np.load("titles.npy"), model.embed(titles))

    client = reader.follow("docs/service.md", "OpenAI clients")["embeddings"]
    assert TOPIC_OF[model.neighbors(client.embed_query("fresh sushi"))[0].word] == "food"


def test_search_a_live_catalogue_and_match_spreadsheets(reader):
    reader.follow(TASKS, "Search a live catalogue")
    assert re.findall(r"\w-\d", reader.answer("search products")) == ["H-1"]
    assert reader.answer('{"records"')["added"] == 1
    assert reader.answer("prefix=true")["hits"][0]["id"] == "K-9"
    assert reader.answer("DELETE")["deleted"] == 1
    assert reader.server.client.get("/v1/search?q=piano").status_code == 401
    assert "password" in reader.answer("search faq").splitlines()[1]

    reader.follow(TASKS, "Match or deduplicate spreadsheets")
    matched = pd.read_excel("matched.xlsx", engine="openpyxl", keep_default_na=False)
    assert list(matched["match_id"]) == ["P-1", ""]
    acme, birch, acme_again = pd.read_csv("grouped.csv")["dedupe_group"]
    assert acme == acme_again != birch

    reader.follow("docs/collections.md", "Matching")
    assert reader.answer("--gold").startswith("accuracy 100.0%")


def test_route_questions_by_label(reader):
    reader.follow(TASKS, "Route questions by label")
    assert "cards" in reader.answer("classify router 'my")
    assert list(pd.read_csv("routed.csv")["predicted_label"]) == ["logins", "refunds"]
    card, hello = (each["predictions"][0] for each in reader.answer("/v1/classify")["data"])
    assert card["label"] == "cards"
    assert card["confidence"] > 0.5
    assert hello["confidence"] < 0.1


def test_move_from_fasttext(reader):
    train_fasttext(Path("cc.en.300.bin"))
    model = reader.follow(TASKS, "Move from fastText")["model"]
    for name in ("cc.en.300.bin", "exported.bin"):
        assert_same_vectors(model, fasttext.load_model(name), ["violin", "violinish"])
    assert gramvec.load("skipgram").info()["tokenizer"]["name"] == "whitespace"
    assert "cards" in reader.answer("classify classifier")


def test_the_readmes(reader):
    shutil.rmtree("general")
    reader.follow("README.md")
    assert reader.answer("/v1/neighbors")["spelling"] == "government"
    assert reader.answer("/v1/search")["hits"][0]["record"]["sku"] == "H-1"

    Path("corpus.txt").write_text("京都の古い寺院を訪ねた。\n奈良の神社は静かだ。\n" * 50, "utf-8")
    reader.follow("README.ja.md", "日本語を扱うとき")
    assert reader.answer("neighbors ja").startswith("寺院 (known")


def test_the_reference_pages(reader):
    reader.follow("docs/models.md")
    reader.follow("docs/evaluation.md")
    assert "first 100.0%" in reader.answer("--pairs")

    assert reader.follow("docs/training.md", "Training")["model"].dim == 50
    reader.follow("docs/training.md", "Continuing on new text")
    assert "ukulele" in gramvec.load("my-model-2")

    shop = reader.follow("docs/collections.md", "Collections")
    assert (shop["hit"].id, shop["shop"].get("A1")) == ("A1", None)

    reader.follow("docs/files.md")
    assert "accounts.md#1" in reader.answer("search passages")
    assert len(gramvec.load_collection("passages")) == 0


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def anchors_of(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)$", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_page_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.is_file(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_manual_lists_every_page_and_the_source_names_no_other():
    pages = {page.name for page in ROOT.glob("docs/*.md")}
    assert pages - set(re.findall(r"\]\((\S+\.md)\)", prose_of(ROOT / TASKS))) == {"README.md"}
    for pattern in ("*.toml", "core/**/*.py", "trainer/**/*.py", "app/**/*.py", "deploy/**/*.yaml"):
        for source in ROOT.glob(pattern):
            assert set(re.findall(r"docs/(\S+\.md)", source.read_text("utf-8"))) <= pages, source
