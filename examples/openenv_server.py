"""Our tasks as an OpenEnv environment: pip install "openenv>=0.10", and then `python openenv_server.py`.

with GenericEnvClient(base_url="http://127.0.0.1:8000").sync() as env:
    start = env.reset(task="neo/travel-refund-1", seed=11)
    env.step({"tool": "files_list"})
    print(env.step({"answer": "Done."}).reward)    # an action with no tool ends the episode
"""

import base64
import sys

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_app

import pytest_odyssey as odyssey

TRAINING_SEED = 10  # seeds 0 to 9 are for evaluation


class Call(Action):
    tool: str | None = None
    arguments: dict = {}  # noqa: RUF012 - pydantic copies a default
    answer: str | None = None


class Seen(Observation):
    text: str
    ok: bool = True
    image: str | None = None
    """A PNG, in base64."""
    tools: list[dict] | None = None
    passed: bool | None = None


def encoded(image):
    return base64.b64encode(image).decode() if image else None


class Odyssey(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True
    episode = None
    steps = 0

    def reset(self, seed=None, episode_id=None, task="neo/travel-refund-1", **conditions):
        self.close()
        episode = self.episode = odyssey.start(task, seed=TRAINING_SEED if seed is None else seed, **conditions)
        self.steps = 0
        text = "\n\n".join(filter(None, [episode.context, episode.instruction, episode.observation.text]))
        return Seen(text=text, image=encoded(episode.observation.image), tools=[vars(tool) for tool in episode.tools])

    def step(self, action, timeout_s=None, **_):
        if self.episode is None:
            raise RuntimeError("No episode is under way: call reset first.")
        seen = Seen(text="")
        if action.tool:
            self.steps += 1
            outcome = self.episode.call(action.tool, **action.arguments)
            seen = Seen(text=outcome.text, ok=outcome.ok, image=encoded(outcome.image), reward=0.0)
            if not outcome.done:
                return seen
        result = self.episode.finish(action.answer)
        self.close()
        return seen.model_copy(update={"done": True, "reward": result.reward, "passed": result.passed})

    @property
    def state(self):
        return State(episode_id=self.episode and self.episode.task_id, step_count=self.steps)

    def close(self):
        if self.episode:
            self.episode.close()
        self.episode = None


app = create_app(Odyssey, Call, Seen, env_name="odyssey", max_concurrent_envs=16)

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]) if sys.argv[1:] else 8000)
