"""pip install openai-agents

pytest task_suites/neo --agent examples/with_openai_agents.py:run --agent-arg model=MODEL
"""

from agents import Agent, Runner

from pytest_odyssey.agents.adapters import for_openai_agents, prompt


async def run(episode, model="gpt-6.2-sol"):
    tools, options = for_openai_agents(episode)
    agent = Agent("Assistant", instructions="Do the task with your tools.", tools=tools, model=model)
    result = await Runner.run(agent, prompt(episode), **options)
    return result.final_output
