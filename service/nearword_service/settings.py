"""What an operator can set: each field is an option of `serve` and a `NEARWORD_` variable."""

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on; 0 takes a free one.")
    workers: int = Field(1, ge=1, description="Processes, one per core. They share the models' memory.")
    default_model: str | None = Field(None, description="Answers requests that name no model.")
    max_body_bytes: int = Field(4 * 2**20, ge=1, description="The largest request body.")
    max_k: int = Field(1000, ge=1, description="The largest `k`.")
    max_batch: int = Field(2048, ge=1, description="The most words, pairs or texts in one request.")
    max_word_length: int = Field(256, ge=1, description="The longest word, in characters.")
    max_results: int = Field(100_000, ge=1, description="The most results in one answer, and words in one filter.")
