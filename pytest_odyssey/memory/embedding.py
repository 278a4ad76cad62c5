"""This module turns texts into vectors, with a model on this machine or on a server, and caches them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.locks import one_at_a_time
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.resources import cache_folder
from pytest_odyssey.memory.cache import TextCache
from pytest_odyssey.memory.measuring import Spending
from pytest_odyssey.memory.provider import ServedModel

MINI_LM = "Xenova/all-MiniLM-L6-v2"
Vectors = NDArray[np.float32]

_FLAG = "--odyssey-embedder"
_MODEL_FILE = "onnx/model.onnx"
_MINI_LM_DIMENSIONS = 384
_CACHED_TYPE = "<f4"  # little-endian float32, whatever the machine
_MAX_BATCH_TEXTS = 100  # Gemini's limit for one request
_MAX_BATCH_CHARACTERS = 200_000  # within OpenAI's 300,000 tokens for one request


class _EmbeddingModel(Protocol):
    identity: tuple[str, ...]
    """All that its vectors depend on, apart from the text."""
    max_characters: int
    """The longest text that it is given."""

    def embed(self, texts: list[str], spending: Spending) -> Sequence[Any]: ...


class Embedder:
    """An embedder embeds texts of any length with the model that `--odyssey-embedder` names."""

    def __init__(self, name: str, price: float | None = None) -> None:
        self._model: _EmbeddingModel
        if name.startswith("openai:"):
            self._model = _ServedEmbeddings(name, price)
        else:
            self._model = _LocalEmbeddings(name)
        self._cache = TextCache("embedding", *self._model.identity)

    def embed(self, texts: Sequence[str], spending: Spending) -> Vectors:
        """Return a unit vector for each text, as the rows of a matrix.

        A model would drop the end of a long text. So that is split, and its parts are averaged by their length.
        """
        split_texts = [_split(text, self._model.max_characters) for text in texts]
        all_parts: set[str] = set()
        for parts in split_texts:
            all_parts.update(parts)
        vectors = self._vectors_of(all_parts, spending)

        rows = []
        for parts in split_texts:
            weighted = [len(part) * vectors[part] for part in parts]
            rows.append(_normalized(np.sum(weighted, axis=0)))
        return np.stack(rows)

    def _vectors_of(self, parts: set[str], spending: Spending) -> dict[str, Vectors]:
        """Read the parts' vectors from the cache, after adding those that it lacks."""
        cached = self._cache.read(parts)
        for batch in _batches(parts - cached.keys()):
            new = {}
            for part, vector in zip(batch, self._model.embed(batch, spending), strict=True):
                new[part] = _normalized(np.asarray(vector)).astype(_CACHED_TYPE).tobytes()
            cached |= self._cache.store(new)

        sizes = {len(value) for value in cached.values()}
        if len(sizes) > 1:
            raise OdysseyError(f"{_FLAG}: its vectors are not as long as those cached; delete {cache_folder()}")
        return {part: np.frombuffer(value, _CACHED_TYPE) for part, value in cached.items()}


class _LocalEmbeddings:
    """This runs a model with fastembed: one that fastembed lists, MiniLM, or one in a folder."""

    max_characters = 1000  # MiniLM was trained on up to 256 tokens

    def __init__(self, name: str) -> None:
        try:
            from fastembed import TextEmbedding
            from fastembed.common.model_description import ModelSource, PoolingType
        except ImportError:
            remedy = f"pip install fastembed, or pass {_FLAG} openai:MODEL"
            raise OdysseyError(f"this memory needs an embedding model: {remedy}") from None

        listed = {model["model"].lower() for model in TextEmbedding.list_supported_models()}
        settings: dict[str, Any] = {}
        if "PYTEST_XDIST_WORKER" in os.environ:  # the other workers need the other cores
            settings["threads"] = 1

        self.identity: tuple[str, ...] = (name,)
        source = name
        folder = Path(name).expanduser().resolve()
        if (folder / _MODEL_FILE).is_file():
            source = str(folder)
            file_status = (folder / _MODEL_FILE).stat()
            self.identity = (source, str(file_status.st_size), str(file_status.st_mtime_ns))
            settings["specific_model_path"] = source
        elif name != MINI_LM and name.lower() not in listed:
            wanted = f"openai:MODEL, {MINI_LM}, a model that fastembed lists, or a folder with {_MODEL_FILE}"
            raise OdysseyError(f"{_FLAG} {name}: wanted {wanted}")

        if source.lower() not in listed:
            TextEmbedding.add_custom_model(
                source, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=source), dim=_MINI_LM_DIMENSIONS
            )
        downloads = cache_folder() / "models"
        try:
            downloads.mkdir(parents=True, exist_ok=True)
            with one_at_a_time(downloads / "download.lock"):
                self._model = TextEmbedding(source, cache_dir=str(downloads), **settings)
        except Exception as error:
            raise OdysseyError(f"{_FLAG} {name}: the model could not be downloaded or loaded: {error}") from None

    def embed(self, texts: list[str], spending: Spending) -> Sequence[Any]:
        return list(self._model.embed(texts, batch_size=16))


class _ServedEmbeddings:
    """This asks a server that has OpenAI's `/embeddings`."""

    max_characters = 8000  # within OpenAI's 8,192 tokens, even at a token a character

    def __init__(self, name: str, input_price: float | None) -> None:
        price = None if input_price is None else (input_price, 0.0)
        self._model = ServedModel(_FLAG, name, price)
        self.identity: tuple[str, ...] = (self._model.url, self._model.name)

    def embed(self, texts: list[str], spending: Spending) -> Sequence[Any]:
        def read_vectors(response: Json) -> list[Any]:
            items = sorted(response["data"], key=lambda item: item.get("index") or 0)  # Gemini leaves out an index of 0
            vectors = np.array([item["embedding"] for item in items], float)
            has_a_row_per_text = vectors.ndim == 2 and len(vectors) == len(texts) and vectors.size > 0
            if not has_a_row_per_text or not np.isfinite(vectors).all():
                raise ValueError(f"wanted {len(texts)} vectors of finite numbers")
            return list(vectors)

        with self._model.client(spending) as client:
            return client.post("/embeddings", {"model": self._model.name, "input": texts}, read_vectors)


def _batches(texts: set[str]) -> list[list[str]]:
    """Group texts into requests. Those of like length go together, since they need no padding."""
    if not texts:
        return []
    by_length = sorted(texts, key=lambda text: (len(text), text))
    longest = by_length[-1]
    size = min(_MAX_BATCH_TEXTS, _MAX_BATCH_CHARACTERS // len(longest))
    return [by_length[start : start + size] for start in range(0, len(by_length), size)]


def _split(text: str, max_characters: int) -> list[str]:
    """Split a text into parts of at most that length. No part is empty, which a server would refuse."""
    rest = text.encode(errors="replace").decode().strip()  # without lone surrogates
    parts = []
    while len(rest) > max_characters:
        end = _where_to_split(rest, max_characters)
        parts.append(rest[:end])
        rest = rest[end:].lstrip()
    parts.append(rest or ".")
    return parts


def _where_to_split(text: str, max_characters: int) -> int:
    """Prefer the last line break in the second half of what fits, and then the last space."""
    for separator in ("\n", " "):
        position = text.rfind(separator, max_characters // 2, max_characters)
        if position > 0:
            return position
    return max_characters


def _normalized(vector: NDArray[Any]) -> Vectors:
    length = np.linalg.norm(vector) or 1  # a vector of zeros stays as it is
    return np.asarray(vector / length, np.float32)
