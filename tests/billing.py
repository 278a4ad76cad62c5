"""A provider's books, for the scripted server: it caches prompts as the real ones do, and charges list prices."""

import json
import os
import threading

MODELS = {"completions": "gpt-6-sol", "responses": "gpt-6-sol", "messages": "claude-haiku-4-5"}
PRICES = {"gpt-6-sol": (2, 10, 0.2, 2.5), "claude-haiku-4-5": (1, 5, 0.1, 1.25)}
"""Per million tokens: input, output, cached and cache-written."""
OUTPUT, REASONING = 300, 200


class Bill:
    def __init__(self):
        self.total = 0.0
        self.read = self.cached = 0
        self._cache = [""]
        self._lock = threading.Lock()

    def charge(self, endpoint, request):
        """The usage, in the endpoint's own form."""
        with self._lock:
            read, cached, written = (self._marked if endpoint == "messages" else self._automatic)(request)
            amounts = (read - cached - written, OUTPUT, cached, written)
            self.total += sum(n * price for n, price in zip(amounts, PRICES[request["model"]], strict=True)) / 1e6
            self.read, self.cached = self.read + read, self.cached + cached
        if endpoint == "messages":
            cache = {"cache_read_input_tokens": cached, "cache_creation_input_tokens": written}
            return {"input_tokens": read - cached - written, "output_tokens": OUTPUT} | cache
        ins, outs = ("prompt", "completion") if endpoint == "completions" else ("input", "output")
        return {
            f"{ins}_tokens": read,
            f"{outs}_tokens": OUTPUT,
            "total_tokens": read + OUTPUT,
            f"{ins}_tokens_details": {"cached_tokens": cached, "cache_write_tokens": written},
            f"{outs}_tokens_details": {"reasoning_tokens": REASONING},
        }

    def _automatic(self, request):
        """As OpenAI: any start that it has seen is cached, in blocks of 128 tokens."""
        prompt = json.dumps([request.get(name) for name in ("tools", "instructions", "messages", "input")])
        shared = max(len(os.path.commonprefix([prompt, earlier])) for earlier in self._cache[-3:])  # noqa: RUF071
        self._cache.append(prompt)
        read, cached = len(prompt) // 4, shared // 512 * 128
        return read, cached, read // 128 * 128 - cached

    def _marked(self, request):
        """As Anthropic: only what ends at a mark is written, and it is found up to 20 blocks before a later mark."""
        blocks = list(request.get("tools", ()))
        for content in (request.get("system", []), *(message["content"] for message in request["messages"])):
            blocks += [{"type": "text", "text": content}] if isinstance(content, str) else content
        marks = [index for index, block in enumerate(blocks) if "cache_control" in block]
        marks += [len(blocks) - 1] if "cache_control" in request else []
        assert len(marks) <= 4
        starts, prompt = [], ""
        for block in blocks:
            prompt += json.dumps({name: value for name, value in block.items() if name != "cache_control"})
            starts.append(prompt)
        looked_at = [start for mark in marks for start in starts[max(mark - 20, 0) : mark + 1]]
        cached = max((len(start) for start in looked_at if start in self._cache), default=0) // 4
        self._cache += [starts[mark] for mark in marks]
        return len(prompt) // 4, cached, len(starts[marks[-1]]) // 4 - cached if marks else 0
