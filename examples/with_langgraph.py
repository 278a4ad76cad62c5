"""pip install langgraph langchain-openai

pytest task_suites/neo --agent examples/with_langgraph.py:run --agent-arg model=MODEL
"""

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from pytest_odyssey.agents.adapters import for_langchain, prompt


def run(episode, model="gpt-6.2-sol"):
    tools, config = for_langchain(episode)
    chat = ChatOpenAI(model=model, use_responses_api=True).bind_tools(tools, strict=True)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [chat.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    return graph.compile().invoke({"messages": [prompt(episode)]}, config)["messages"][-1].text
