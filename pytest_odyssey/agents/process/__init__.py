"""The process in which an agent runs, and the means to start it, talk to it and end it.

    pytest worker           `handle` holds the pipes, and `agents.hosted.Hosted` keeps a pool of handles
      supervisor            `supervisor` hides the tasks' answers from its child, and kills what the child leaves behind
        agent's process     `episode_loop` loads the agent and plays one episode after another

The worker and the agent's process talk in JSON (`messages`). When many episodes run at once on Linux, one
process imports the agent (`preloading`) and forks a supervisor and an agent's process for each (`fork_server`).
"""
