"""`check` beside slangc, as whole processes: each file, then each project."""

from concurrent.futures import ThreadPoolExecutor

import generated
from measuring import Table, compared, describe, milliseconds, run_once, time_command

COLUMNS = ["slanglens", "`slangc`", "ratio"]


def check_project(options, folder):
    files = sorted(folder.rglob("*.slang"))
    # A project may hold files that are only ever included, which both tools reject alone.
    ours = time_command(options.repeats, options.slanglens, "check", *options.flags, folder, statuses=(0, 1))

    def slangc(file):
        run_once(options.slangc, *options.flags, file, statuses=(0, 255))

    with ThreadPoolExecutor(2) as pool:
        theirs = milliseconds(lambda: list(pool.map(slangc, files)))
    return compared(f"`{folder.name}`, {len(files):,} files", ours, theirs)


def measure(options):
    table = Table("`check` of one file, ms", COLUMNS)
    for file in options.files:
        ours = time_command(options.repeats, options.slanglens, "check", *options.flags, file)
        theirs = time_command(options.repeats, options.slangc, *options.flags, file)
        table.rows.append(compared(describe(file), ours, theirs))
    yield table
    projects = options.project or [generated.write_workspace(options.scratch, 50)]
    yield Table("`check` of a project, ms", COLUMNS, [check_project(options, folder) for folder in projects])
