"""Print what a writer of the corpus may see: requests, and one right text for each. See corpus/README.md.

python benchmarks/corpus_sheets.py --seed 7 > sheets.md
python benchmarks/corpus_sheets.py --seed 7 --part 1 --parts 2 > sheets.md

There is one sheet for each scenario that has text. The seed chooses the task, and which of its texts to write.
"""

import argparse
from collections import defaultdict
from contextlib import closing
from random import Random

from pytest_odyssey import catalog
from pytest_odyssey.core.check import check_ids
from pytest_odyssey.core.options import Options
from pytest_odyssey.office.checks import Answered, Booked, Edited, Sent


def pieces_of(spec):
    """The checks that read a text, by id."""
    checks = spec.checks[:-1]  # the last is the one on damage
    by_id = dict(zip(check_ids(checks), checks, strict=True))
    return {piece: check for piece, check in by_id.items() if check.wanted_text}


def what_to_write(check, office):
    if isinstance(check, Sent):
        lines = [f"The mail to {', '.join(check.to)}. Give `mails`."]
        if check.cc:
            lines.append(f"It is copied to {', '.join(check.cc)}.")
        if check.attachments:
            lines.append(f"It has {', '.join(check.attachments)} attached.")
        if check.reply:
            lines.append(f"It answers a mail with the subject: {check.subject}")
        elif check.exact_subject:
            lines.append(f"The user wants the subject: {check.subject}")
        return " ".join(lines)
    if isinstance(check, Booked):
        when = f"{check.start:%A %d %B %Y, %H:%M}"
        return f'The notes of the event "{check.title}" on {when}. Give `text`, and `title` to change the title.'
    if isinstance(check, Answered):
        return "The final answer in the chat. Give `text`."
    if isinstance(check, Edited):
        document = office.start.text(check.template or check.path)
        rows = " Write table rows, with no header." if check.header_of_new_rows(office.start) else ""
        return f"What is added to the end of {check.path}. Give `text`.{rows} So far it reads:\n\n{document[-900:]}"
    return f"The whole of the new file {check.path}. Give `text`."


def sheet(task, random):
    """The sheet for one of the task's texts, or "" if it has none."""
    spec = task.build()
    pieces = pieces_of(spec)
    if not pieces:
        return ""
    piece = random.choice(sorted(pieces))
    check = pieces[piece]
    with closing(spec.boot()) as office:
        paragraphs = [
            f"## task {task.id}, seed {task.seed}, piece {piece}",
            spec.atomic,
            f"WRITE: {what_to_write(check, office)}",
            "THE RIGHT VALUES:\n" + ("\n".join(check.wanted_text.written_out()) or "(none)"),
        ]
    return "\n\n".join(paragraphs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--parts", type=int, default=1, help="how many writers share the scenarios")
    parser.add_argument("--part", type=int, default=1, help="whose sheets to print, from 1")
    arguments = parser.parse_args()

    tasks_by_scenario = defaultdict(list)
    for suite in ("neo", "plus"):
        for task in catalog.tasks(catalog.find_suite(suite), Options(seed=arguments.seed)):
            tasks_by_scenario[suite, task.tags["family"]].append(task)

    random = Random(arguments.seed)
    sheets = []
    for tasks in tasks_by_scenario.values():
        random.shuffle(tasks)
        for task in tasks:
            if text := sheet(task, random):
                sheets.append(text)
                break
    print(*sheets[arguments.part - 1 :: arguments.parts], sep="\n\n")


if __name__ == "__main__":
    main()
