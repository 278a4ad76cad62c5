"""pip install 'pydantic-ai-slim[openai]'

pytest task_suites/neo --agent examples/with_pydantic_ai.py:run --agent-arg model=openai:MODEL
"""

from pydantic_ai import Agent

from pytest_odyssey.agents.adapters import for_pydantic_ai, prompt


async def run(episode, model="openai:gpt-6.2-sol"):
    tools, options = for_pydantic_ai(episode)
    agent = Agent(model, instructions="Do the task with your tools.", tools=tools)
    result = await agent.run(prompt(episode), **options)
    return result.output
