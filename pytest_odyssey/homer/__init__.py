"""Implements `odyssey generate`, in which models write memory tasks and only those that hold up are kept.

A memory task's request cannot be met without facts that are hidden in earlier chats.

The method follows OdysseyBench's HomerAgents, and has two forms. `plus` hides tasks that the user already has in days
of chat. `neo` explores a folder of files, and invents the tasks too. A task goes through these modules:

1. `sources` reads what `--from` names.
2. For `neo`, `exploration` finds ideas in the folder, and `task_writer` makes a task of each.
3. `certification` has a model try to solve the draft, and has `dialogue` write its chat. Models then judge the
   result, and it is audited as by `odyssey audit`.
4. `suite_folder` writes it as a task file.

`generation` drives these steps, and is the place to start reading.
"""
