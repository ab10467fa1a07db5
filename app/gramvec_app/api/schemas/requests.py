"""The shapes of requests: the one definition behind validation and the OpenAPI document."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    model_validator,
)
from pydantic_core import PydanticCustomError

import gramvec
from gramvec_app.api.transport.context import current_context


def limit_exceeded(problem: str, name: str) -> PydanticCustomError:
    """Make the error of a field that is past the limit `name`."""
    detail = f"{problem}, but {current_context.get().limits.describe(name)}"
    return PydanticCustomError("limit_exceeded", "{detail}", {"detail": detail})


def limit(name: str, kind: type[str | int | list[Any]]) -> tuple[Any, Any]:
    """Make the annotations that hold a string, list or number to the limit `name`.

    Limits are settings, so they are looked up only when a request, or its schema, is asked for.
    """
    keyword, problem = {
        str: ("maxLength", "has {:,} characters"),
        list: ("maxItems", "has {:,} items"),
        int: ("maximum", "is {:,}"),
    }[kind]

    def check(value: Any) -> Any:
        if type(value) is kind:
            size = value if isinstance(value, int) else len(value)
            if size > getattr(current_context.get().limits, name):
                raise limit_exceeded(problem.format(size), name)
        return value

    def describe(schema: dict[str, Any]) -> None:
        schema[keyword] = getattr(current_context.get().limits, name)

    # A list is measured before its items are looked at, so that a huge one is refused quickly.
    validator = BeforeValidator(check) if kind is list else AfterValidator(check)
    return Field(json_schema_extra=describe), validator


def _listed_texts(value: Any) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], (int, list)):
        raise PydanticCustomError(
            "token_ids_not_supported",
            "must be text, not token ids, because the model has its own tokeniser; in LangChain, "
            "use OpenAIEmbeddings(check_embedding_ctx_length=False)",
        )
    return [value] if isinstance(value, str) else value


FIRST_ERROR_ONLY = Field(fail_fast=True)

Word = Annotated[str, *limit("max_word_length", str)]
Text = Annotated[str, *limit("max_text_length", str)]
Words = Annotated[list[Word], FIRST_ERROR_ONLY, *limit("max_batch", list)]
Texts = Annotated[list[Text], Field(min_length=1, fail_fast=True), *limit("max_batch", list)]
FilterWords = Annotated[list[Word], FIRST_ERROR_ONLY, *limit("max_filter_words", list)]
K = Annotated[int, Field(ge=1, description="How many words to return."), *limit("max_k", int)]
Exact = Annotated[bool, Field(description="Scan every word instead of using the index.")]
Encoding = Annotated[
    Literal["float", "base64"], Field(description="`base64` is of little-endian float32.")
]
Pooling = Annotated[
    gramvec.Pooling | None,
    Field(
        description="For texts. `sif` weighs frequent words down, `centered` also subtracts what "
        "all words share, and `weighted` weighs each by its vector's length. The default is the "
        "model's own."
    ),
]


def json_body(**example: Any) -> ConfigDict:
    """Configure the model of a request's body, with an example for the OpenAPI document."""
    return ConfigDict(strict=True, extra="forbid", json_schema_extra={"examples": [example]})


class ModelRequest(BaseModel):
    model: str | None = Field(None, description="May be left out when one model is served.")


class WordOptions(ModelRequest):
    repair: bool = Field(False, description="Let an unknown word draw on a close spelling.")


class WordRequest(WordOptions):
    word: Word = Field(examples=["goverment"])


class VectorOptions(WordOptions):
    normalize: bool = Field(False, description="Scale to unit length.")
    encoding_format: Encoding = "float"


class VectorRequest(VectorOptions, WordRequest):
    pass


class VectorsRequest(VectorOptions):
    model_config = json_body(words=["king", "kingg"])

    words: Words


class SearchOptions(WordOptions):
    k: K = 10
    exact: Exact = False
    min_score: FiniteFloat | None = Field(None, description="Leave out words that score lower.")
    min_count: int | None = Field(None, ge=0, le=2**53, description="Leave out rarer words.")
    among: FilterWords | None = Field(None, description="Search these words only.")
    exclude: FilterWords | None = Field(None, description="Never return these words.")
    lookalikes: bool = Field(True, description="If false, leave out words spelt much like `word`.")


class NeighborsRequest(SearchOptions, WordRequest):
    pass


class Query(BaseModel):
    """One of: `word`, `text`, `vector`, or `positive` and `negative` (one of them will do)."""

    model_config = ConfigDict(strict=True, extra="forbid")

    word: Word | None = None
    text: Text | None = None
    vector: Annotated[list[FiniteFloat], FIRST_ERROR_ONLY] | None = None
    positive: Words | None = None
    negative: Words | None = None

    @model_validator(mode="after")
    def _check_one_kind(self) -> Self:
        kinds = [self.word, self.text, self.vector, self.positive or self.negative or None]
        if kinds.count(None) != len(kinds) - 1:
            raise ValueError(
                "must hold exactly one of word, text, vector, or positive and negative"
            )
        return self


class BatchNeighborsRequest(SearchOptions):
    model_config = json_body(
        queries=[{"word": "goverment"}, {"positive": ["king", "woman"], "negative": ["man"]}], k=5
    )

    queries: Annotated[list[Query], FIRST_ERROR_ONLY, *limit("max_batch", list)]
    pooling: Pooling = None


class SimilarityRequest(WordOptions):
    a: Word = Field(examples=["king"])
    b: Word = Field(examples=["queen"])


class AnalogyRequest(WordOptions):
    a: Word = Field(examples=["man"])
    b: Word = Field(examples=["king"])
    c: Word = Field(examples=["woman"])
    k: K = 10
    exact: Exact = False


class ContextsRequest(WordRequest):
    k: K = 10


class TokensRequest(ModelRequest):
    text: Text = Field(examples=["New York's cafés"])


class PostedTokensRequest(TokensRequest):
    model_config = json_body(text="New York's cafés")


class TextSimilarityRequest(WordOptions):
    model_config = json_body(a="The vote was close.", b="A narrow election")

    a: Text
    b: Text


class EmbeddingsRequest(WordOptions):
    model_config = json_body(input=["The vote was close.", "Fresh sushi"])

    input: Annotated[Texts, BeforeValidator(_listed_texts, json_schema_input_type=Text | Texts)]
    encoding_format: Encoding | None = "float"
    dimensions: int | None = Field(None, description="If given, the model's own dimension.")
    pooling: Pooling = None
    normalize: bool = Field(True, description="Scale to unit length, as OpenAI does.")
    user: str | None = Field(None, description="Ignored. OpenAI's clients may send it.")
