"""Texts as vectors, from a model on this machine or from a server."""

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
from pytest_odyssey.memory.cache import Cache
from pytest_odyssey.memory.measuring import Spending
from pytest_odyssey.memory.provider import Provider

MINI_LM = "Xenova/all-MiniLM-L6-v2"
Vectors = NDArray[np.float32]

_FLAG = "--odyssey-embedder"
_MODEL_FILE = "onnx/model.onnx"
_BATCH_TEXTS, _BATCH_CHARACTERS = 100, 200_000
"""Gemini takes at most 100 texts in one request, and OpenAI 300,000 tokens."""


class _Model(Protocol):
    identity: tuple[str, ...]
    """All that its vectors depend on, apart from the text."""
    reach: int
    """How many characters it is given at once."""

    def embed(self, texts: list[str], spending: Spending) -> Sequence[Any]: ...


class Embedder:
    def __init__(self, name: str, price: float | None = None) -> None:
        self._model: _Model = _Served(name, price) if name.startswith("openai:") else _Local(name)
        self._cache = Cache("embedding", *self._model.identity)

    def embed(self, texts: Sequence[str], spending: Spending) -> Vectors:
        """A unit vector for each. A model would drop the end of a long text, so that is the mean of its parts."""
        parts = [_parts(text, self._model.reach) for text in texts]
        wanted = {part for each in parts for part in each}
        known = self._cache.read(wanted)
        missing = sorted(wanted - known.keys(), key=lambda part: (len(part), part))  # like lengths need no padding
        size = min(_BATCH_TEXTS, _BATCH_CHARACTERS // max(map(len, missing), default=1))
        for start in range(0, len(missing), size):
            batch = missing[start : start + size]
            made = (_unit(np.asarray(each)).astype("<f4").tobytes() for each in self._model.embed(batch, spending))
            known |= self._cache.keep(dict(zip(batch, made, strict=True)))
        if len(set(map(len, known.values()))) > 1:
            raise OdysseyError(f"{_FLAG}: its vectors are not as long as those cached; delete {cache_folder()}")
        sums = (np.sum([len(part) * np.frombuffer(known[part], "<f4") for part in each], axis=0) for each in parts)
        return np.stack([_unit(each) for each in sums])


class _Local:
    reach = 1000  # MiniLM was trained on up to 256 tokens

    def __init__(self, name: str) -> None:
        try:
            from fastembed import TextEmbedding
            from fastembed.common.model_description import ModelSource, PoolingType
        except ImportError:
            remedy = f"pip install fastembed, or pass {_FLAG} openai:MODEL"
            raise OdysseyError(f"this memory needs an embedding model: {remedy}") from None

        self.identity: tuple[str, ...] = (name,)
        source, folder = name, Path(name).expanduser().resolve()
        listed = {each["model"].lower() for each in TextEmbedding.list_supported_models()}
        settings: dict[str, Any] = {"threads": 1} if "PYTEST_XDIST_WORKER" in os.environ else {}
        if (folder / _MODEL_FILE).is_file():
            file = (folder / _MODEL_FILE).stat()
            source, self.identity = str(folder), (str(folder), str(file.st_size), str(file.st_mtime_ns))
            settings["specific_model_path"] = source
        elif name != MINI_LM and name.lower() not in listed:
            wanted = f"openai:MODEL, {MINI_LM}, a model that fastembed lists, or a folder with {_MODEL_FILE}"
            raise OdysseyError(f"{_FLAG} {name}: wanted {wanted}")
        if source.lower() not in listed:
            TextEmbedding.add_custom_model(source, PoolingType.MEAN, True, ModelSource(hf=source), dim=384)
        models = cache_folder() / "models"
        try:
            models.mkdir(parents=True, exist_ok=True)
            with one_at_a_time(models / "download.lock"):
                self._model = TextEmbedding(source, cache_dir=str(models), **settings)
        except Exception as error:
            raise OdysseyError(f"{_FLAG} {name}: the model could not be downloaded or loaded: {error}") from None

    def embed(self, texts: list[str], spending: Spending) -> Sequence[Any]:
        return list(self._model.embed(texts, batch_size=16))


class _Served:
    reach = 8000  # within OpenAI's 8,192 tokens, even at a token a character

    def __init__(self, name: str, price: float | None) -> None:
        self._provider = Provider(_FLAG, name, None if price is None else (price, 0.0))
        self.identity: tuple[str, ...] = (self._provider.server, self._provider.model)

    def embed(self, texts: list[str], spending: Spending) -> Sequence[Any]:
        def read(response: Json) -> list[Any]:
            # Gemini leaves out an index of 0.
            in_order = sorted(response["data"], key=lambda item: item.get("index") or 0)
            vectors = np.array([item["embedding"] for item in in_order], float)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
                raise ValueError(f"wanted {len(texts)} vectors of finite numbers")
            return list(vectors)

        with self._provider.client(spending) as client:
            return client.post("/embeddings", {"model": self._provider.model, "input": texts}, read)


def _parts(text: str, reach: int) -> list[str]:
    """Cut between lines where it can be, or else between words. None is empty, which a server would refuse."""
    parts, rest = [], text.encode(errors="replace").decode().strip()
    while len(rest) > reach:
        end = next((at for mark in "\n " if (at := rest.rfind(mark, reach // 2, reach)) > 0), reach)
        parts.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*parts, rest or "."]


def _unit(vector: NDArray[Any]) -> Vectors:
    return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)
